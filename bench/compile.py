#!/usr/bin/env python3
"""Times Skerry beside MLIR and LLVM 22 on the kernels in bench/kernels, and prints a Markdown table.

A time is the least of several runs of the whole process. The last column takes each program's start-up out first.
Run it on a quiet machine, after ./check has installed the peers. The PTX rows need CUDA's libdevice.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from producers import from_clang, peer_compile
from timing import LLVM, ROOT, SKERRY, Command, least_seconds, run, start_up_seconds

COPIES = 400  # Of each kernel, in the large module.


class Job(NamedTuple):
    name: str
    ours: list[Command]
    theirs: list[Command]


def front_end(folder: Path, level: int) -> list[Path]:
    """Each kernel as clang leaves it at that level, in LLVM IR, with the same in MLIR beside it."""
    modules = []
    for source in sorted((ROOT / "bench/kernels").glob("*.cu")):
        modules.append(module := from_clang(source, "sm_90", level, folder / f"{source.stem}.O{level}.ll"))
        run([LLVM / "mlir-translate", "--import-llvm", module, "-o", module.with_suffix(".mlir")])
    return modules


def to_ptx(name: str, modules: list[Path], folder: Path) -> Job:
    ours: list[Command] = [
        [SKERRY, "compile", each, "--target", "sm_90", "-o", folder / "ours.ptx"] for each in modules
    ]
    return Job(
        name, ours, [step for module in modules for step in peer_compile(module, "sm_90", folder / "theirs.ptx")]
    )


def same_flags(name: str, tool: str, flags: Command, folder: Path) -> Job:
    output = ["-o", str(folder / "output")]
    return Job(name, [[SKERRY, tool, *flags, *output]], [[LLVM / f"mlir-{tool}", *flags, *output]])


def large_module(modules: list[Path], folder: Path) -> Path:
    """Many copies of the kernels under different names, as bitcode, with text and bytecode beside it."""
    copies = []
    for number in range(COPIES):
        for module in modules:
            kernel = module.name.partition(".")[0]
            copies.append(copy := folder / f"{kernel}{number}.ll")
            copy.write_text(module.read_text().replace(f"@{kernel}(", f"@{kernel}{number}("))
    run([LLVM / "llvm-link", *copies, "-o", large := folder / "large.bc"])
    run([LLVM / "mlir-translate", "--import-llvm", large, "-o", text := large.with_suffix(".mlir")])
    run([LLVM / "mlir-opt", "--emit-bytecode", text, "-o", large.with_suffix(".mlirbc")])
    return large


def jobs(folder: Path) -> Iterator[Job]:
    plain, optimised = front_end(folder, 0), front_end(folder, 2)
    yield to_ptx("LLVM IR (clang -O0) to PTX", plain, folder)
    yield to_ptx("LLVM IR (clang -O2) to PTX", optimised, folder)
    yield to_ptx("MLIR to PTX", [module.with_suffix(".mlir") for module in optimised], folder)
    large = large_module(optimised, folder)
    text = large.with_suffix(".mlir")
    yield same_flags(f"text to text ({text.stat().st_size / 1e6:.0f} MB)", "opt", [text], folder)
    yield same_flags("bytecode to bytecode", "opt", [large.with_suffix(".mlirbc"), "--emit-bytecode"], folder)
    yield same_flags("export to LLVM IR", "translate", ["--mlir-to-llvmir", text], folder)
    yield same_flags("import from bitcode", "translate", ["--import-llvm", large], folder)


def seconds(commands: list[Command], repeats: int) -> tuple[float, float]:
    """With start-up, and without."""
    whole = sum(least_seconds(command, repeats) for command in commands)
    return whole, whole - sum(start_up_seconds(command[0]) for command in commands)


def main() -> None:
    print("| job | Skerry | MLIR and LLVM | ratio | without start-up |\n|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for job in jobs(Path(folder)):
            (ours, ours_net), (theirs, theirs_net) = seconds(job.ours, 10), seconds(job.theirs, 3)
            ratios = f"{theirs / ours:.1f}x | {theirs_net / ours_net:.1f}x"
            print(f"| {job.name} | {ours * 1e3:.1f} ms | {theirs * 1e3:.0f} ms | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
