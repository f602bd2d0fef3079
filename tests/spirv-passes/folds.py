"""folds.py FLAG...: compares `skerry opt` with mlir-opt on each foldable op, with every pair of telling operands."""

import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import product

compare = import_module("mlir-passes.compare").compare

ARITHMETIC = "IAdd ISub IMul SDiv UDiv SMod SRem UMod BitwiseAnd BitwiseOr BitwiseXor GL.SMax".split()
SHIFTS = "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic".split()
COMPARISONS = ["IEqual", "INotEqual", *map("".join, product("SU", ["Less", "Greater"], ["Than", "ThanEqual"]))]
EXTENDED = "IAddCarry ISubBorrow SMulExtended UMulExtended".split()
LOGICAL = "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual".split()
# "x" is an argument.
OPERANDS = {
    "i32": ["x", "0", "1", "-1", "-7", "3", "32", "-2147483648"],
    "i8": ["x", "-128", "-1", "100"],
    "i64": ["1", "-9223372036854775808", "-5", "63"],
    "si16": ["x", "-3", "2"],
    "vector<2xi32>": ["x", "0", "1", "-1", "[-7, 5]", "[3, 0]"],
    "i1": ["x", "true", "false"],
    "vector<2xi1>": ["x", "true", "false", "[true, false]"],
}


def function(kind: str, result: str, operands: tuple[str, ...], *lines: str) -> str:
    """`{0}` and `{1}` in the lines are the operands, and the last line defines %r."""
    names = ["%x" if text == "x" else f"%c{i}" for i, text in enumerate(operands)]
    constants = [
        f"{name} = spirv.Constant "
        + (f"dense<{text}> : {kind}" if "<" in kind else text + f" : {kind}" * (kind != "i1"))
        for name, text in zip(names, operands, strict=True)
        if text != "x"
    ]
    body = "\n".join([*constants, *(line.format(*names) for line in lines)])
    return f"func.func @f(%x: {kind}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"


def cases() -> Iterator[tuple[str, str]]:
    for kind, values in OPERANDS.items():
        truth = "vector<2xi1>" if "<" in kind else "i1"
        pair = f"!spirv.struct<({kind}, {kind})>"
        # Each op, the type that it is written with, and its result's.
        ops = [(op, kind, kind) for op in (LOGICAL if kind == truth else ARITHMETIC)]
        if kind != truth:
            ops += [(op, f"{kind}, {kind}", kind) for op in SHIFTS] + [(op, kind, truth) for op in COMPARISONS]
            ops += [(op, pair, pair) for op in EXTENDED]
        for (op, written, result), operands in product(ops, product(values, repeat=2)):
            if op == "IAddCarry" and "0" in operands:
                continue  # MLIR exchanges the sum and the carry.
            line = f"%r = spirv.{op} {{0}}, {{1}} : {written}"
            yield f"{op}{operands}:{kind}", function(kind, result, operands, line)
            if op.endswith("Equal") and operands == ("x", values[1]):
                negated = line.replace("%r", "%t"), f"%r = spirv.LogicalNot %t : {result}"
                yield f"not {op}:{kind}", function(kind, result, operands, *negated)
        for op, value in product(["LogicalNot"] if kind == truth else ["SNegate", "Not", "BitReverse"], values):
            once = f"%r = spirv.{op} {{0}} : {kind}"
            yield f"{op}({value}):{kind}", function(kind, kind, (value,), once)
            twice = once.replace("%r", "%t"), once.replace("{0}", "%t")
            yield f"twice {op}({value}):{kind}", function(kind, kind, (value,), *twice)


if __name__ == "__main__":
    sys.exit(compare(dict(cases()), sys.argv[1:]))
