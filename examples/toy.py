"""A toy kernel language: a Python function over arrays of floats becomes a GPU kernel with a thread for each element.

It has floats, indices, arithmetic, comparisons, `if`, `while`, and NumPy's names for LLVM's mathematics.
"""

import ast
import inspect
from collections.abc import Callable

import numpy as np
import skerry

ARITHMETIC = {ast.Add: ("add", "fadd"), ast.Sub: ("sub", "fsub"), ast.Mult: ("mul", "fmul"), ast.Div: ("sdiv", "fdiv")}
COMPARISONS = {ast.Lt: ("slt", "olt"), ast.Gt: ("sgt", "ogt"), ast.Eq: ("eq", "oeq")}
TYPES = {"int": "i32", "float": "f32", "list": "!llvm.ptr"}


class Translator:
    """Each variable gets a stack slot, which Skerry's optimiser turns into registers."""

    def __init__(self, function: Callable[..., None]):
        lines, first_line = inspect.getsourcelines(function)
        tree = ast.increment_lineno(ast.parse("".join(lines)), first_line - 1).body[0]
        assert isinstance(tree, ast.FunctionDef)
        self.file, self.module = inspect.getfile(function), skerry.Module()
        self.build = build = skerry.Builder(self.module)
        build.kernel(tree.name, [TYPES[ast.unparse(each.annotation or each)] for each in tree.args.args])
        self.entry, self.slots = build.block, dict[str, tuple[skerry.Value, skerry.Attr]]()
        build.block = start = build.add_block()
        for parameter, value in zip(tree.args.args, self.entry.arguments, strict=True):
            self.assign(parameter.arg, value)
        thread, group, size = (
            build.value(f"nvvm.read.ptx.sreg.{each}.x", [], "i32") for each in ("tid", "ctaid", "ntid")
        )
        self.assign("i", build.value("llvm.add", [build.value("llvm.mul", [group, size]), thread]))
        self.statements(tree.body)
        build.ret()
        build.block = self.entry
        build.branch(start)

    def assign(self, name: str, value: skerry.Value) -> None:
        if name not in self.slots:
            here, self.build.block = self.build.block, self.entry
            one = self.build.constant("i32", 1)
            self.slots[name] = (
                self.build.value("llvm.alloca", [one], "!llvm.ptr", {"elem_type": value.type}),
                value.type,
            )
            self.build.block = here
        self.build.store(value, self.slots[name][0])

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            self.build.location = self.module.location(self.file, node.lineno, node.col_offset + 1)
            match node:
                case ast.Assign([ast.Name(name)], value):
                    self.assign(name, self.value(value))
                case ast.Assign([ast.Subscript() as element], value):
                    self.build.store(self.value(value), self.address(element))
                case ast.If(condition, body, []) | ast.While(condition, body, []):
                    test, inside, after = (self.build.add_block() for _ in range(3))
                    self.build.branch(test)
                    self.build.block = test
                    self.build.branch_if(self.value(condition), inside, after)
                    self.build.block = inside
                    self.statements(body)
                    self.build.branch(test if isinstance(node, ast.While) else after)
                    self.build.block = after
                case _:
                    raise SyntaxError(f"the toy language has no `{ast.unparse(node)}`")

    def address(self, element: ast.Subscript) -> skerry.Value:
        return self.build.element_at("f32", self.value(element.value), self.value(element.slice))

    def value(self, node: ast.expr) -> skerry.Value:
        match node:
            case ast.Constant(int() | float() as number):
                return self.build.constant(TYPES[type(number).__name__], number)
            case ast.Name(name):
                return self.build.load(self.slots[name][1], self.slots[name][0])
            case ast.Subscript():
                return self.build.load("f32", self.address(node))
            case ast.BinOp(left, operator, right):
                a, b = self.value(left), self.value(right)
                return self.build.value("llvm." + ARITHMETIC[type(operator)][str(a.type) == "f32"], [a, b])
            case ast.Compare(left, [relation], [right]):
                a, b, (on_integers, on_reals) = self.value(left), self.value(right), COMPARISONS[type(relation)]
                if str(a.type) == "f32":
                    return self.build.compare_reals(on_reals, a, b)
                return self.build.compare_integers(on_integers, a, b)
            case ast.Call(ast.Attribute(_, name), [argument]):
                return self.build.value(f"llvm.intr.{name}", [self.value(argument)])
        raise SyntaxError(f"the toy language has no `{ast.unparse(node)}`")


def kernel(function: Callable[..., None]) -> skerry.Module:
    return Translator(function).module


i = 0  # In a kernel, the thread's number.


@kernel
def halvings(out: list, x: list, n: int) -> None:  # type: ignore[type-arg]
    if i < n:
        rest = np.sqrt(x[i])
        out[i] = 0.0
        while rest > 1.0:
            rest = rest / 2.0
            out[i] = out[i] + 1.0


if __name__ == "__main__":
    x = np.array([1, 4, 100, 65536, 1e6], np.float32)
    out = np.empty_like(x)
    skerry.run(halvings, out, x, len(x), block=32)
    print(out)
    print(skerry.compile(halvings, "sm_90").text)
