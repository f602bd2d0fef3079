"""What the benchmarks share: front ends that make modules, and LLVM's way from a module to PTX."""

import os
from collections.abc import Iterator
from pathlib import Path

from timing import LLVM, Command, run

CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
CLANG = "-x cuda --cuda-device-only --cuda-feature=+ptx80 -nocudainc -nocudalib -std=c++20 -w -S -emit-llvm".split()


def from_clang(source: Path, chip: str, level: int, module: Path) -> Path:
    flags = [f"--cuda-gpu-arch={chip}", f"-O{level}", "-Xclang", "-disable-O0-optnone"]
    run([LLVM / "clang", *CLANG, *flags, source, "-o", module])
    return module


def peer_compile(module: Path, chip: str, ptx: Path) -> Iterator[Command]:
    """The commands, which leave their scratch files beside `ptx`."""
    source, machine = module, ["-mtriple=nvptx64-nvidia-cuda", f"-mcpu={chip}", "-mattr=+ptx80"]
    if module.suffix == ".mlir":
        yield [LLVM / "mlir-translate", "--mlir-to-llvmir", module, "-o", source := ptx.with_suffix(".exported.ll")]
    if "@__nv_" in module.read_text():
        link: Command = [LLVM / "llvm-link", "--suppress-warnings", "--only-needed", "--internalize"]
        yield [*link, source, CUDA / "nvvm/libdevice/libdevice.10.bc", "-o", source := ptx.with_suffix(".linked.bc")]
    yield [LLVM / "opt", "-O3", *machine, source, "-o", source := ptx.with_suffix(".optimised.bc")]
    yield [LLVM / "llc", "-O3", *machine, source, "-o", ptx]
