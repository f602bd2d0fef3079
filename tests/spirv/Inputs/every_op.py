"""every_op.py DIALECTS_FOLDER: tries each spirv op on a few types, and round-trips those uses that verify.

Each must read back from its own text and bytecode. Where mlir-opt has the op, both must print it alike, and read each
other's bytecode.
"""

import re
import subprocess
import sys
from pathlib import Path

from tablegen.model import AttrField, Op, load

# The types of the operands, and of the result.
TYPES = [("i32", "i32"), ("vector<3xf32>", "vector<3xf32>"), ("i1", "i1"), ("i32", "i1"), ("f32", "i1")]
TYPES += [("f32", "i32"), ("i32", "f32"), ("vector<3xf32>", "f32")]
PLAIN_VALUES = {"Integer": "1 : i32", "String": '"text"', "Symbol": "@symbol", "Type": "f32", "Array": "[1 : i32]"}
SKERRY, MLIR = ["skerry", "opt"], ["mlir-opt"]
LEAST_OPS, LEAST_SHARED = 1000, 190


def value_of(attr: AttrField) -> str:
    if not attr.shape.enum or not attr.shape.node:
        return PLAIN_VALUES.get(attr.shape.form, "unit")
    case = "Subgroup" if attr.shape.enum.row.name == "Scope" else attr.shape.enum.cases[0].spelling
    return f"#{attr.shape.node.name}<{case}>"


def use_of(op: Op, operand: str, result: str) -> str:
    count = sum(group.arity == "One" for group in op.operands)
    needed = [
        attr for attr in op.attrs if attr.presence == "Required" or "dynamic" in op.row.columns.get("operands", "")
    ]
    attrs = ", ".join(f"{attr.name} = {value_of(attr)}" for attr in needed)
    signature = f"({', '.join([operand] * count)}) -> ({result * bool(op.results)})"
    call = f'"{op.name}"({", ".join(["%x"] * count)}) {{{attrs}}} : {signature}'
    return f"func.func @op{op.code}(%x: {operand}) {{ {call} return }}"


def run(tool: list[str], source: bytes, *flags: str) -> bytes:
    done = subprocess.run([*tool, *flags], input=source, capture_output=True, check=False)
    if done.returncode and "--split-input-file" not in flags or done.returncode not in (0, 1):
        sys.exit(f"{tool[0]} {' '.join(flags)} failed:\n{done.stderr.decode()[:2000]}")
    return done.stdout


def accepted(tool: list[str], uses: list[str]) -> dict[str, str]:
    """The printed text of each op's first valid use, by its function's name."""
    text = run(tool, "\n// -----\n".join(uses).encode(), "--split-input-file").decode()
    found = re.finditer(r"func\.func @(\w+)\(.*\n.*\n +return\n +\}", text)
    return {match[1]: match[0] for match in reversed(list(found))}


def expect_same(what: str, got: bytes, wanted: bytes) -> None:
    for ours, theirs in zip(got.splitlines(), wanted.splitlines(), strict=True):
        if ours != theirs:
            sys.exit(f"{what}:\n  {ours.decode()}\nis not\n  {theirs.decode()}")


def main() -> None:
    ops = [
        op for op in load(Path(sys.argv[1])).ops if op.row.dialect == "spirv" and not op.regions and not op.successors
    ]
    valid: dict[str, str] = {}
    for types in TYPES:
        valid |= accepted(SKERRY, [use_of(op, *types) for op in ops if f"op{op.code}" not in valid])
    text = run(SKERRY, "\n".join(valid.values()).encode())
    expect_same("text", run(SKERRY, text), text)
    expect_same("generic form", run(SKERRY, run(SKERRY, text, "--mlir-print-op-generic")), text)
    expect_same("bytecode", run(SKERRY, run(SKERRY, text, "--emit-bytecode")), text)

    shared = accepted(MLIR, list(valid.values()))
    text = run(MLIR, "\n".join(shared.values()).encode())
    for flags in [], ["--mlir-print-op-generic"]:
        expect_same("MLIR's text", run(SKERRY, text, *flags), run(MLIR, text, *flags))
    for writer, reader in (SKERRY, MLIR), (MLIR, SKERRY):
        expect_same(f"bytecode from {writer[0]}", run(reader, run(writer, text, "--emit-bytecode")), text)
    print(f"{len(valid)} of {len(ops)} ops, {len(shared)} of them in MLIR")
    sys.exit(len(valid) < LEAST_OPS or len(shared) < LEAST_SHARED)


main()
