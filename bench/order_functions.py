#!/usr/bin/env python3
"""Rewrites cmake/function-order.txt, which lays the functions that small jobs run side by side in the program.

Run it after ./check when much code has changed; it needs valgrind. An old list costs some speed and nothing else.
"""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from producers import from_opencl
from quality import make_modules
from timing import GLSLANG, LLVM, ROOT, SKERRY, Command, run

MODULES_OF_EACH_KIND = 6


def functions_run(program: Path, job: Command) -> set[str]:
    trace = program.with_name("trace")
    tracer = ["valgrind", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={trace}"]
    subprocess.run([*tracer, program, *job], capture_output=True, check=False)  # Some kernels suit no other target.
    return set(re.findall(r"(?m)^c?fn=\(\d+\) ([A-Za-z_][^\s']*)", trace.read_text()))


def kinds_of_job(folder: Path) -> list[list[Command]]:
    """The most common first."""
    make_modules("sm_90", folder)
    mlir, llvm = (sorted(folder.glob(f"*{suffix}"))[:MODULES_OF_EACH_KIND] for suffix in (".mlir", ".ll"))
    opencl, r600 = (
        from_opencl(ROOT / "tests/r600/Inputs/kernels.cl", triple, folder / f"{triple}.ll")
        for triple in ("spir64", "r600")
    )
    shaders = []
    for source in sorted((ROOT / "tests/spirv-to-llvm/Inputs/shaders").glob("*.comp"))[:MODULES_OF_EACH_KIND]:
        shaders.append(shader := folder / f"{source.stem}.spv")
        run([GLSLANG, "--target-env", "vulkan1.3", source, "-o", shader])

    def each(inputs: list[Path], words: str) -> list[Command]:
        return [[*words.split(), path, "-o", folder / "output"] for path in inputs]

    return [
        [["--version"]],
        each(mlir, "compile --target sm_90"),
        each(llvm, "compile --target sm_90"),
        each(mlir, "opt"),
        each(shaders, "translate --deserialize-spirv"),
        each([opencl, *llvm], "compile --target opencl") + each([opencl, *llvm], "compile --target vulkan"),
        each([r600], "compile --target cypress"),
        each(mlir, "opt --inline --sroa --mem2reg --canonicalize --cse --emit-bytecode"),
        each(mlir, "translate --mlir-to-llvmir"),
        each(llvm, "translate --import-llvm"),
    ]


def main() -> None:
    with TemporaryDirectory() as scratch:
        program = Path(scratch, "skerry")
        run([LLVM / "llvm-strip", "--strip-debug", SKERRY, "-o", program])  # valgrind cannot read LLVM's DWARF.
        used = [set().union(*(functions_run(program, job) for job in jobs)) for jobs in kinds_of_job(Path(scratch))]
    names = {name for names in used for name in names if ".llvm." not in name}
    ordered = sorted(names, key=lambda name: ([name not in names for names in used], name))
    (ROOT / "cmake/function-order.txt").write_text("\n".join(["# Written by bench/order_functions.py.", *ordered, ""]))


if __name__ == "__main__":
    main()
