"""Each feature as a job, in the words of each interface and of its peer."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import c_library
import numpy as np
import skerry
from inputs import KERNELS, Inputs
from producers import from_opencl, peer_compile
from timing import LLVM, ROOT, SKERRY, Command


@dataclass
class Job:
    command: Command
    in_c: Callable[[], object]
    in_python: Callable[[], object]
    peer: list[Command] = field(default_factory=list)
    peer_prints_seconds: bool = False
    runs_pass: bool = False


def convert(source: Path, tool: str, flags: list[str], form: str, passes: str = "") -> Job:
    """With the same flags for MLIR's tool."""
    data, words = source.read_bytes(), [*flags, str(source), "-o", str(source.with_name("output"))]

    def in_python() -> bytes:
        module = skerry.parse(data)
        return (module.run_passes(passes) if passes else module).write(form)

    in_c = partial(c_library.convert, data, passes, form)
    return Job([SKERRY, tool, *words], in_c, in_python, [[LLVM / f"mlir-{tool}", *words]], runs_pass=bool(passes))


def run_pass(name: str, source: Path, anchor: str = "") -> Job:
    pipeline = f"builtin.module({anchor}({name}))" if anchor else f"builtin.module({name})"
    return convert(source, "opt", [f"--pass-pipeline={pipeline}"], "mlir", pipeline)


def compile_for(target: str, source: Path, peer_target: str = "") -> Job:
    data, output = source.read_bytes(), source.with_name("output")
    peer = [] if source.suffix == ".spv" else list(peer_compile(source, peer_target or target, output))
    command: Command = [SKERRY, "compile", source, "--target", target, "-o", output]
    return Job(command, partial(c_library.compile, data, target), partial(skerry.compile, data, target), peer)


def write_spirv(inputs: Inputs) -> Job:
    """Only the command line writes a module unchecked, so C and Python do more."""
    job = convert(inputs.shader_text, "translate", ["--no-implicit-module", "--serialize-spirv"], "")
    data = inputs.shader_text.read_bytes()
    job.in_c, job.in_python = partial(c_library.compile, data, "vulkan"), partial(skerry.compile, data, "vulkan")
    return job


def launch_on(executor: str, inputs: Inputs) -> Job:
    triple, flags = ("r600", ["-mcpu=cypress"]) if executor == "r600" else ("spir64", [])
    source = from_opencl(KERNELS / "settle.cl", triple, inputs.folder / "launched.ll", *flags)
    data, groups, rounds = source.read_bytes(), inputs.copies, 20
    row = np.random.default_rng(1).integers(-1000, 1000, 64 * groups, np.int32)
    np.save(array := inputs.folder / "row.npy", row)
    words, values = [f"in:{array}", f"inout:{array}.out.npy", f"i32:{rounds}"], (row, row.copy(), rounds)
    np.save(f"{array}.out.npy", row)
    host: Command = [sys.executable, ROOT / "bench/opencl_host.py", KERNELS / "settle.cl", "settle"]
    return Job(
        [SKERRY, "run", source, "--on", executor, "--grid", str(groups), "--block", "64", *words],
        partial(c_library.run, data, values, {"on": executor, "grid": groups, "block": 64}),
        partial(skerry.run, data, *values, on=executor, grid=groups, block=64),
        [["oclgrind", "--data-races", *host, f"{groups},1,1", "64,1,1", *words]] if executor in ("cpu", "r600") else [],
        peer_prints_seconds=True,
    )


Maker = Callable[[Inputs], Job]
IMPORT, EXPORT = ["--import-llvm"], ["--mlir-to-llvmir"]
PASSES = """inline sroa mem2reg canonicalize cse sccp symbol-dce loop-invariant-code-motion reconcile-unrealized-casts
    strip-debuginfo ensure-debug-info-scope-on-llvm-func llvm-legalize-for-export llvm-add-comdats
    llvm-use-default-visibility llvm-optimize-for-nvvm-target convert-nvvm-to-llvm"""
SPIRV_PASSES = """spirv.module/spirv-update-vce spirv.module/spirv-lower-abi-attrs spirv.module/spirv-rewrite-inserts
    spirv.module/spirv-unify-aliased-resource spirv.module/spirv-webgpu-prepare spirv.module/spirv-canonicalize-gl
    spirv.module/spirv-promote-to-replicated-constants decorate-spirv-composite-type-layout"""


def with_target_env(inputs: Inputs) -> Path:
    text = inputs.shader_text.read_text()
    target = re.findall(r"#spirv\.vce<.*?>", text)[0]
    attribute = f"spirv.target_env = #spirv.target_env<{target}, #spirv.resource_limits<>>"
    return inputs.written("targeted.mlir", f"module attributes {{{attribute}}} {{\n{text}}}")


def pass_makers(names: str, source_of: Callable[[Inputs], Path]) -> dict[str, Maker]:
    def make(anchor: str, name: str, inputs: Inputs) -> Job:
        return run_pass(name, source_of(inputs), anchor)

    parts = (word.rpartition("/") for word in names.split())
    return {f"`{name}`": partial(make, anchor, name) for anchor, _, name in parts}


FORMATS: dict[str, Maker] = {
    "text to text": lambda inputs: convert(inputs.text, "opt", [], "mlir"),
    "text to bytecode": lambda inputs: convert(inputs.text, "opt", ["--emit-bytecode"], "bytecode"),
    "bytecode to text": lambda inputs: convert(inputs.bytecode, "opt", [], "mlir"),
    "bytecode to bytecode": lambda inputs: convert(inputs.bytecode, "opt", ["--emit-bytecode"], "bytecode"),
    "import LLVM IR": lambda inputs: convert(inputs.llvm, "translate", IMPORT, "mlir"),
    "import bitcode": lambda inputs: convert(inputs.bitcode, "translate", IMPORT, "mlir"),
    "export": lambda inputs: convert(inputs.text, "translate", EXPORT, "llvm"),
    "import a constant": lambda inputs: convert(inputs.constant_bitcode, "translate", IMPORT, "mlir"),
    "export a constant": lambda inputs: convert(inputs.constant, "translate", EXPORT, "llvm"),
    "export a pointer table": lambda inputs: convert(inputs.pointer_table, "translate", EXPORT, "llvm"),
    "read SPIR-V": lambda inputs: convert(inputs.shader, "translate", ["--deserialize-spirv"], "mlir"),
    "write SPIR-V": write_spirv,
}
TARGETS: dict[str, Maker] = {
    "MLIR to PTX": lambda inputs: compile_for("sm_90", inputs.text),
    "clang -O2 to PTX": lambda inputs: compile_for("sm_90", inputs.llvm),
    "clang -O0 to PTX": lambda inputs: compile_for("sm_90", inputs.plain_llvm),
    "SPIR-V to PTX": lambda inputs: compile_for("sm_90", inputs.shader),
    "to OpenCL's SPIR-V": lambda inputs: compile_for("opencl", inputs.opencl("spir64")),
    "to Vulkan's SPIR-V": lambda inputs: compile_for("vulkan", inputs.opencl("spir64"), "opencl"),
    "to R600": lambda inputs: compile_for("cypress", inputs.opencl("r600", "-mcpu=cypress")),
    "to AMDGCN": lambda inputs: compile_for("gfx942", inputs.opencl("amdgcn-amd-amdhsa", "-mcpu=gfx942")),
    "to RISC-V": lambda inputs: compile_for("riscv64", inputs.portable),
    "to the host": lambda inputs: compile_for("host", inputs.portable),
}
EXECUTORS: dict[str, Maker] = {
    f"run on {name}": partial(launch_on, name) for name in ("cpu", "r600", "vulkan", "opencl")
}

# Each group, with the copies in its large inputs.
GROUPS: list[tuple[dict[str, Maker], int]] = [
    (FORMATS, 400),
    (pass_makers(PASSES, lambda inputs: inputs.plain_text) | pass_makers(SPIRV_PASSES, with_target_env), 100),
    (TARGETS, 50),
    (EXECUTORS, 100),
]
