"""`kernels.py FOLDER CHIP:LEVEL...`: kernels.cl on the simulator, against its spir64 form on the CPU executor.

LEVEL is clang's. The executor has built-in functions of its own, so it shares neither libclc nor any expansion.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_name("kernels.cl")
folder = Path(sys.argv[1])


def clang(target: str, level: str) -> Path:
    module = folder / f"{target}{level}.ll"
    flags = ["-cl-std=CL1.2", f"--target={target}", f"-{level}", "-w", "-S", "-emit-llvm"]
    subprocess.run(["clang", *flags, *["-mcpu=cypress"] * (target == "r600"), SOURCE, "-o", module], check=True)
    return module


def results(program: Path, kernel: str, where: str) -> np.ndarray:
    np.save(folder / "out.npy", np.zeros(16 * 128, np.uint32))
    arguments = [f"in:{folder}/in.npy", f"inout:{folder}/out.npy"]
    if kernel == "by_value":
        arguments += ["i8:-3", f"i64:{3 << 40}", f"{'value@8:' * (where == 'r600')}in:{folder}/record.npy"]
    launch = ["--kernel", kernel, "--grid", "2", "--block", "64", "--on", where]
    subprocess.run(["skerry", "run", program, *launch, *arguments], check=True)
    return np.asarray(np.load(folder / "out.npy"))


def main() -> None:
    folder.mkdir(exist_ok=True)
    words = np.random.default_rng(1).integers(0, 1 << 32, 1024, np.uint32)
    np.save(folder / "in.npy", words)
    np.save(folder / "record.npy", words[:304])
    kernels = re.findall(r"^(?:KERNEL\(|kernel void )(\w+)", SOURCE.read_text(), re.MULTILINE)
    reference = clang("spir64", "O1")
    expected = {kernel: results(reference, kernel, "cpu") for kernel in kernels}
    for chip, level in (argument.split(":") for argument in sys.argv[2:]):
        code = folder / f"{chip}{level}.o"
        subprocess.run(["skerry", "compile", clang("r600", level), "--target", chip, "-o", code], check=True)
        for kernel, wanted in expected.items():
            got, name = results(code, kernel, "r600"), f"{kernel} on {chip} at {level}"
            if kernel.startswith("near"):
                np.testing.assert_allclose(got.view(np.float32), wanted.view(np.float32), 1e-5, 1e-5, err_msg=name)
            else:
                np.testing.assert_array_equal(got, wanted, name)


main()
