"""The jobs that train.py watches. Their inputs come from bench/quality and the tests, so bench/kernels stays unseen."""

from pathlib import Path
from typing import NamedTuple

from producers import from_opencl
from quality import make_modules
from timing import GLSLANG, LLVM, ROOT, SKERRY, Command, run


class Kind(NamedTuple):
    jobs: list[Command]  # Each is the program's arguments.
    shares: int = 1  # Of the profile, however long the jobs are.


def made_by(tool: Command, sources: list[Path], folder: Path, suffix: str) -> list[Path]:
    outputs = [folder / f"{source.name}{suffix}" for source in sources]
    for source, output in zip(sources, outputs, strict=True):
        run([*tool, source, "-o", output])
    return outputs


def kinds_of_job(folder: Path) -> list[Kind]:
    """The most common first."""
    for chip in ("sm_80", "sm_90"):
        make_modules(chip, folder)
    mlir, llvm = (sorted(folder.glob(f"*{suffix}")) for suffix in (".mlir", ".ll"))
    imported = made_by([LLVM / "mlir-translate", "--import-llvm"], llvm, folder, ".mlir")
    bytecode = made_by([LLVM / "mlir-opt", "--emit-bytecode"], imported, folder, "bc")
    bitcode = made_by([LLVM / "llvm-as"], llvm, folder, ".bc")
    glsl = sorted((ROOT / "tests/spirv-to-llvm/Inputs/shaders").glob("*.comp"))
    shaders = made_by([GLSLANG, "--target-env", "vulkan1.3"], glsl, folder, ".spv")
    shader_texts = made_by([SKERRY, "translate", "--deserialize-spirv"], shaders, folder, ".mlir")
    opencl, r600 = (
        from_opencl(ROOT / "tests/r600/Inputs/kernels.cl", triple, folder / f"{triple}.ll")
        for triple in ("spir64", "r600")
    )

    def each(inputs: list[Path], words: str) -> list[Command]:
        return [[*words.split(), path, "-o", folder / "output"] for path in inputs]

    return [
        Kind([["--version"]], shares=0),
        Kind(each(mlir, "compile --target sm_90"), shares=3),
        Kind(each(llvm, "compile --target sm_90"), shares=3),
        Kind(each(mlir + imported, "opt")),
        Kind(each(shaders, "translate --deserialize-spirv")),
        Kind(each([opencl, *llvm], "compile --target opencl") + each([opencl, *llvm], "compile --target vulkan")),
        Kind(each([r600], "compile --target cypress")),
        Kind(each(imported, "opt --inline --sroa --mem2reg --canonicalize --cse")),
        Kind(each(bytecode, "opt --emit-bytecode")),
        Kind(each(mlir + imported, "translate --mlir-to-llvmir")),
        Kind(each(llvm + bitcode, "translate --import-llvm")),
        Kind(each(shaders, "compile --target sm_90") + each(shader_texts, "compile --target vulkan")),
    ]
