"""The inputs of features.py, in every format. They are made from bench/kernels, which nothing is tuned or trained on."""

import re
from functools import cached_property
from pathlib import Path

import numpy as np
from producers import from_clang, from_opencl
from timing import GLSLANG, LLVM, ROOT, run

KERNELS = ROOT / "bench/kernels"


class Inputs:
    """Each module holds `copies` of its kernels, under different names. Each is made when it is first asked for."""

    def __init__(self, copies: int, folder: Path) -> None:
        self.copies, self.folder = copies, folder
        folder.mkdir(parents=True, exist_ok=True)

    def converted(self, source: Path, suffix: str, tool: str, *flags: str) -> Path:
        run([LLVM / tool, *flags, source, "-o", result := source.with_suffix(suffix)])
        return result

    def written(self, name: str, text: str) -> Path:
        (path := self.folder / name).write_text(text)
        return path

    def repeated(self, path: Path, name: str) -> str:
        return "".join(re.sub(rf"\b{name}\(", f"{name}{copy}(", path.read_text()) for copy in range(self.copies))

    def cuda(self, level: int) -> Path:
        copies = []
        for source in sorted(KERNELS.glob("*.cu")):
            text = from_clang(source, "sm_90", level, self.folder / "one.ll").read_text().replace(" noinline ", " ")
            for copy in range(self.copies):
                name = f"{source.stem}{copy}"
                copies.append(self.written(f"{name}.ll", text.replace(f"@{source.stem}(", f"@{name}(")))
        run([LLVM / "llvm-link", "-S", *copies, "-o", linked := self.folder / f"cuda-O{level}.ll"])
        return linked

    def opencl(self, triple: str, *flags: str) -> Path:
        source = self.written("settle.cl", self.repeated(KERNELS / "settle.cl", "settle"))
        return from_opencl(source, triple, self.folder / f"{triple}.ll", *flags)

    @cached_property
    def plain_llvm(self) -> Path:
        return self.cuda(0)

    @cached_property
    def llvm(self) -> Path:
        return self.cuda(2)

    @cached_property
    def bitcode(self) -> Path:
        return self.converted(self.llvm, ".bc", "llvm-as")

    @cached_property
    def plain_text(self) -> Path:
        return self.converted(self.plain_llvm, ".mlir", "mlir-translate", "--import-llvm")

    @cached_property
    def text(self) -> Path:
        return self.converted(self.llvm, ".mlir", "mlir-translate", "--import-llvm")

    @cached_property
    def bytecode(self) -> Path:
        return self.converted(self.text, ".mlirbc", "mlir-opt", "--emit-bytecode")

    @cached_property
    def portable(self) -> Path:
        """A function with no thread ids, for the targets that have none."""
        source = self.written("checksum.cl", self.repeated(KERNELS / "checksum.cl", "checksum"))
        text = from_opencl(source, "spir64", self.folder / "checksum.ll").read_text()
        return self.written("checksum.ll", re.sub(r"(?m)^target .*|spir_func | addrspace\(1\)", "", text))

    @cached_property
    def shader(self) -> Path:
        def repeat(marked: re.Match[str]) -> str:
            return "".join(marked[1].replace("step_0", f"step_{copy}") for copy in range(4 * self.copies))

        text = re.sub(r"(?s)// <<<(.*?)// >>>", repeat, (KERNELS / "fluid.comp").read_text())
        run(
            [
                GLSLANG,
                "--target-env",
                "vulkan1.1",
                self.written("fluid.comp", text),
                "-o",
                binary := self.folder / "fluid.spv",
            ]
        )
        return binary

    @cached_property
    def shader_text(self) -> Path:
        return self.converted(self.shader, ".mlir", "mlir-translate", "--deserialize-spirv")

    @cached_property
    def constant(self) -> Path:
        """160 kB for each copy."""
        words = np.random.default_rng(1).integers(0, 1 << 32, count := 40_000 * self.copies, np.uint32)
        value = f'dense<"0x{words.tobytes().hex()}"> : tensor<{count}xi32>'
        return self.written("constant.mlir", f"llvm.mlir.global constant @table({value}) : !llvm.array<{count} x i32>")

    @cached_property
    def constant_bitcode(self) -> Path:
        words = np.random.default_rng(1).integers(0, 1 << 31, count := 40_000 * self.copies)
        text = f"@table = constant [{count} x i32] [i32 {', i32 '.join(map(str, words.tolist()))}]"
        return self.converted(self.written("constant.ll", text), ".bc", "llvm-as")

    @cached_property
    def pointer_table(self) -> Path:
        array = f"!llvm.array<{(count := 50 * self.copies)} x ptr>"
        functions = "".join(f"llvm.func @handler{i}()\n" for i in range(count))
        entries = "".join(
            f"%f{i} = llvm.mlir.addressof @handler{i} : !llvm.ptr\n"
            f"%t{i + 1} = llvm.insertvalue %f{i}, %t{i}[{i}] : {array}\n"
            for i in range(count)
        )
        body = f"%t0 = llvm.mlir.poison : {array}\n{entries}llvm.return %t{count} : {array}"
        return self.written("table.mlir", f"{functions}llvm.mlir.global constant @handlers() : {array} {{\n{body}\n}}")
