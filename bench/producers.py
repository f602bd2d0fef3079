"""What the benchmarks share: front ends that make modules, and LLVM's way from a module to code."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from timing import LLVM, Command, run

CUDA = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
CLANG = "-x cuda --cuda-device-only --cuda-feature=+ptx80 -nocudainc -nocudalib -std=c++20 -w -S -emit-llvm".split()
CLANG_FOR_OPENCL = "-x cl -cl-std=CL1.2 -O2 -w -S -emit-llvm -nogpulib".split()
# For each target: llc's flags, and the library that its modules call.
MACHINES: dict[str, tuple[str, Path | None]] = {
    "gfx942": ("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942", None),
    "cypress": ("-mtriple=r600 -mcpu=cypress", Path("/usr/lib/clc/cypress-r600--.bc")),
    "riscv64": ("-mtriple=riscv64-unknown-linux-gnu -mattr=+m,+a,+f,+d,+c,+v", None),
    "host": (f"-mtriple={platform.machine()}-unknown-linux-gnu -mcpu=native", None),
}


def from_clang(source: Path, chip: str, level: int, module: Path) -> Path:
    flags = [f"--cuda-gpu-arch={chip}", f"-O{level}", "-Xclang", "-disable-O0-optnone"]
    run([LLVM / "clang", *CLANG, *flags, source, "-o", module])
    return module


def from_opencl(source: Path, triple: str, module: Path, *flags: str) -> Path:
    run([LLVM / "clang", *CLANG_FOR_OPENCL, "-target", triple, *flags, source, "-o", module])
    return module


def peer_compile(module: Path, target: str, output: Path) -> Iterator[Command]:
    """The commands, which leave their scratch files beside `output`."""
    source, text = module, module.read_text()
    if module.suffix == ".mlir":
        yield [LLVM / "mlir-translate", "--mlir-to-llvmir", module, "-o", source := output.with_suffix(".exported.ll")]
    if target == "opencl":
        yield [LLVM / "llc", "-O2", "-mtriple=spirv64", "-filetype=obj", source, "-o", output]
        return
    if is_nvidia := target.startswith("sm_"):
        libdevice = CUDA / "nvvm/libdevice/libdevice.10.bc" if "@__nv_" in text else None
        flags, library = f"-mtriple=nvptx64-nvidia-cuda -mcpu={target} -mattr=+ptx80", libdevice
    else:
        flags, library = MACHINES[target]
    if library and re.search(r"@(__nv_|_Z)", text):
        link: Command = [LLVM / "llvm-link", "--suppress-warnings", "--only-needed", "--internalize"]
        yield [*link, source, library, "-o", source := output.with_suffix(".linked.bc")]
    passes = ["-O3"]
    if target == "cypress":  # llc fails on a function that is no kernel.
        kernels = ",".join(re.findall(r"amdgpu_kernel void @(\w+)", text))
        passes = ["-passes=internalize,default<O3>", f"-internalize-public-api-list={kernels}"]
    yield [LLVM / "opt", *passes, *flags.split(), source, "-o", source := output.with_suffix(".optimised.bc")]
    yield [LLVM / "llc", "-O3", *flags.split(), f"-filetype={'asm' if is_nvidia else 'obj'}", source, "-o", output]
