"""Holds the direct reader of libdevice against LLVM's: LIBDEVICE SCRATCH STEP, for every STEP-th function.

LLVM rewrites the library in today's bitcode, which the direct reader leaves alone. Each function is then run on the CPU
from both files, in each floating-point mode, and must give the same bits.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

LANES = 64
SIGNATURE = re.compile(r"^define (float|double|i32|i64) @(__nv_\w+)\(([^)]*)\)", re.MULTILINE)
NUMPY_TYPES = {"float": np.float32, "double": np.float64, "i32": np.int32, "i64": np.int64}


def kernel(result: str, name: str, parameters: list[str], flushes: int) -> str:
    """Each thread calls the function on its own inputs. A pointer gets a slot in the output."""
    lines = [
        "%lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()",
        "%slot = getelementptr [4 x i64], ptr %out, i32 %lane",
    ]
    for i, kind in enumerate(parameters):
        if kind == "ptr":
            lines += [f"%x{i} = getelementptr i64, ptr %slot, i32 {i}"]
        else:
            lines += [f"%at{i} = getelementptr {kind}, ptr %in{i}, i32 %lane", f"%x{i} = load {kind}, ptr %at{i}"]
    arguments = ", ".join(f"{kind} %x{i}" for i, kind in enumerate(parameters))
    lines += [f"%y = call {result} @{name}({arguments})", f"store {result} %y, ptr %slot", "ret void"]
    inputs = "".join(f", ptr %in{i}" for i, kind in enumerate(parameters) if kind != "ptr")
    return "\n".join([
        f"define ptx_kernel void @k(ptr %out{inputs}) {{", *lines, "}", f"declare {result} @{name}({', '.join(parameters)})",
        "!llvm.module.flags = !{!0}", f'!0 = !{{i32 4, !"nvvm-reflect-ftz", i32 {flushes}}}',
    ])  # fmt: skip


def inputs(kind: str, generator: np.random.Generator) -> np.ndarray:
    if kind.startswith("i"):
        return generator.integers(-9, 40, LANES).astype(NUMPY_TYPES[kind])
    values = generator.standard_normal(LANES) * 10.0 ** generator.choice([0, 0, 0, 1, 2, 7, 20, -3, -39], LANES)
    values[:4] = [0, np.inf, np.nan, -1]
    return np.asarray(values, NUMPY_TYPES[kind])


def main(library: str, scratch_folder: str, step: str) -> int:
    scratch, generator = Path(scratch_folder), np.random.default_rng(1)
    scratch.mkdir(exist_ok=True)
    subprocess.run(["opt", library, "-o", scratch / "rewritten.bc"], check=True)
    text = subprocess.run(["llvm-dis", library, "-o", "-"], check=True, capture_output=True, text=True).stdout
    compared, indirect, failures = 0, [], []
    for number, (result, name, declared) in enumerate(SIGNATURE.findall(text)[:: int(step)]):
        parameters = [parameter.split()[0] for parameter in declared.split(",") if parameter]
        if not set(parameters) <= {"ptr", *NUMPY_TYPES}:
            continue
        (scratch / "k.ll").write_text(kernel(result, name, parameters, number % 2))
        arguments = [f"out:{scratch}/out.npy:i64:{4 * LANES}"]
        for i, kind in enumerate(parameters):
            if kind != "ptr":
                np.save(scratch / f"{i}.npy", inputs(kind, generator))
                arguments.append(f"in:{scratch}/{i}.npy")
        outcomes = []
        for file in (library, f"{scratch}/rewritten.bc"):
            command = ["skerry", "run", f"{scratch}/k.ll", "--grid", "1", "--block", str(LANES), "--libdevice", file]
            done = subprocess.run([*command, "--time-passes", *arguments], capture_output=True, text=True, check=False)
            outcomes.append((scratch / "out.npy").read_bytes() if done.returncode == 0 else done.stderr.splitlines()[0])
            if file == library and "link through LLVM" in done.stderr:
                indirect.append(name)
        compared += isinstance(outcomes[0], bytes)
        if outcomes[0] != outcomes[1]:
            failures.append(name)
        if isinstance(outcomes[0], str):
            print(f"{name} cannot run: {outcomes[0]}")
    print(f"{compared} compared; through LLVM: {indirect}; different: {failures}")
    return int(bool(failures) or len(indirect) > 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
