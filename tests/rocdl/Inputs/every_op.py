"""every_op.py ROOT: holds the rocdl tables against MLIR's and LLVM's tools."""

import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
sys.path.append(str(root / "tools"))
from tablegen.model import Op, ValueField, load  # noqa: E402

EXAMPLES = {
    "ll::Compatible": "i32",
    "ll::FloatLike": "f32",
    "ll::Pointer": "ptr<1>",
    "float": "f32",
    "WordPair": "!llvm.struct<(i32, i32)>",
    "Integers": "vector<16xi32>",
    "F16s": "vector<16xf16>",
    "Bf16s": "vector<16xbf16>",
    "F32s": "vector<8xf32>",
}
# Their rows do not give the types or the immediate operands that their intrinsics need.
NEEDS_MORE = re.compile(r"mfma|buffer|ds_swizzle|\.tr\d*\.|\.dim\.|rocdl\.(exp|barrier)$")


def example_type(op: Op, group: ValueField) -> str:
    if group.tied_to:
        return example_type(op, next(other for other in op.operands + op.results if other.name == group.tied_to))
    return re.sub(r"^ptr", "!llvm.ptr", EXAMPLES.get(group.text, group.text))


def example(op: Op) -> str:
    """A function with one use of the op. Neighbouring attributes have different values, so a swap would show."""
    types = [example_type(op, group) for group in op.operands]
    numbers = [attr for attr in op.attrs if attr.shape.is_number]
    attrs = [f"{a.name} = {i % 2 if a.shape.form == 'Bool' else i % 3} : {a.shape.type}" for i, a in enumerate(numbers)]
    names = [f"%a{i}" for i in range(len(types))]
    return (
        f"llvm.func @{op.row.cpp}({', '.join(f'{name}: {each}' for name, each in zip(names, types, strict=True))}) {{\n"
        f'"{op.name}"({", ".join(names)}) {{{", ".join([*attrs, "extra"])}}} : ({", ".join(types)}) -> '
        f"({', '.join(example_type(op, group) for group in op.results)})\nllvm.return\n}}\n"
    )


def same_output(tool: str, flags: list[str], text: str) -> str:
    ours, theirs = (
        subprocess.run([*command, *flags], input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
        for command in (["skerry", tool], [f"mlir-{tool}"])
    )
    for our_line, their_line in zip(ours.splitlines(), theirs.splitlines(), strict=True):
        assert our_line == their_line, f"\n{our_line}\n{their_line}"
    return ours


def wrong_traits(op: Op, module: str) -> bool:
    callee = re.findall(rf"@{op.row.cpp}\(.*\n.*call .*?(@[\w.]+)", module)[0]
    attributes = re.findall(rf"; Function Attrs: (.*)\ndeclare .*{re.escape(callee)}\(", module)[0]
    if ("convergent" in attributes) != ("convergent" in op.traits):
        return True
    return "writes" not in op.traits and not re.search(r"memory\((none|(argmem: )?read)\)", attributes)


ops = [op for op in load(root / "src/dialects").ops if op.row.dialect == "rocdl" and "internal" not in op.traits]
custom = same_output("opt", [], "".join(map(example, ops)))
assert '"rocdl.' not in custom, "mlir-opt does not know an op"
same_output("opt", ["--mlir-print-op-generic"], custom)

callable_ops = [op for op in ops if not NEEDS_MORE.search(op.name)]
exported = same_output("translate", ["--mlir-to-llvmir"], "".join(map(example, callable_ops)))
wrong = [op.name for op in callable_ops if wrong_traits(op, exported)]
assert not wrong, "\n".join(wrong)
