"""Prints a seeded module of random builtin attributes, types and locations: random_module.py SEED COUNT"""

import random
import struct
import sys
from collections.abc import Callable

rng = random.Random(int(sys.argv[1]))
FLOAT_WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "f8E5M2": 8, "f8E4M3FN": 8, "f4E2M1FN": 4}


def some(make: Callable[[], str], most: int = 3, least: int = 0) -> str:
    return ", ".join(make() for _ in range(rng.randint(least, most)))


def one_of(*makers: Callable[[], str]) -> str:
    return rng.choice(makers)()


def affine(depth: int, symbolic: bool = False) -> str:
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["s0", "s1", str(rng.randint(0, 8)), *([] if symbolic else ["d0", "d1", "d0"])])
    lhs, constant = affine(depth - 1, symbolic), rng.choice([1, 2, 3, 4, 6, 8, -1, -2])
    return one_of(
        lambda: f"({lhs} {rng.choice('+-')} {affine(depth - 1, symbolic)})",
        lambda: f"{lhs} {rng.choice('+-')} {affine(depth - 1, symbolic)}",
        lambda: f"({lhs}) {rng.choice(['*', '*', 'mod', 'floordiv', 'ceildiv'])} {constant}",
        lambda: f"({lhs}) {rng.choice(['*', 'mod', 'floordiv'])} ({affine(depth - 1, True)})",
        lambda: f"(({lhs}) - (({lhs}) floordiv {constant}) * {constant})",
        lambda: f"-({lhs})",
    )


def integer(width: int) -> str:
    return str(rng.getrandbits(rng.randint(1, width)) - rng.getrandbits(1) * (1 << (width - 1)))


def floating(name: str) -> str:
    digits = rng.randint(1, 17)
    single = struct.unpack("f", struct.pack("I", rng.randrange(0x7F800000)))[0]
    return one_of(
        lambda: hex(rng.getrandbits(FLOAT_WIDTHS[name])),
        lambda: f"{rng.uniform(-10, 10) * 10 ** rng.randint(-12, 12):.{digits}e}",
        lambda: f"{rng.randint(0, 10**digits)}.{rng.choice([0, 5, 25])}",
        lambda: f"{single:.{digits}e}",
    )


def number() -> tuple[str, Callable[[], str]]:
    """A type, and what makes its literals."""
    width, name = rng.choice([8, 16, 32, 64, 72]), rng.choice([*FLOAT_WIDTHS, "f32", "f64"])
    choices: list[tuple[str, Callable[[], str]]] = [
        (f"i{width}", lambda: integer(width)),
        (f"ui{width}", lambda: str(rng.getrandbits(width))),
        ("i1", lambda: rng.choice(["true", "false"])),
        (name, lambda: floating(name)),
        (name, lambda: floating(name)),
    ]
    return rng.choice(choices)


def scalar() -> str:
    name, literal = number()
    return literal() if name == "i1" else f"{literal()} : {name}"


def dense() -> str:
    name, literal = number()
    shape = [rng.choice([1, 2, 3, 11]) for _ in range(rng.randint(0, 2))]

    def nest(sizes: list[int]) -> str:
        return f"[{', '.join(nest(sizes[1:]) for _ in range(sizes[0]))}]" if sizes else literal()

    return f"dense<{nest(shape)}> : tensor<{''.join(f'{size}x' for size in shape)}{name}>"


def string() -> str:
    return '"' + "".join(rng.choice(["a", "Z", "7", " ", ".", "\\n", '\\"', "\\\\", "\\00", "é"]) for _ in "abc") + '"'


def affine_map() -> str:
    return f"affine_map<(d0, d1)[s0, s1] -> ({some(lambda: affine(4))})>"


def llvm_type(depth: int) -> str:
    return one_of(
        lambda: rng.choice(["i8", "ptr", "!llvm.ptr<3>", "vector<4xf16>"]),
        *[lambda: f"struct<({some(lambda: llvm_type(depth - 1))})>", lambda: f"array<2 x {llvm_type(depth - 1)}>"]
        * (depth > 0),
    )


def type_(depth: int) -> str:
    leaves = [
        lambda: number()[0],
        lambda: f"vector<2x[4]x{number()[0]}>",
        lambda: f"memref<?x4xf32, {affine_map()}, {rng.randint(0, 2)}>",
        lambda: f"!llvm.struct<packed ({some(lambda: llvm_type(2))})>",
        lambda: f"!llvm.func<void ({some(lambda: llvm_type(2), least=1)}, ...)>",
    ]
    nested = [
        lambda: f"tuple<{some(lambda: type_(depth - 1))}>",
        lambda: f"({some(lambda: type_(depth - 1))}) -> ({some(lambda: type_(depth - 1))})",
        lambda: f"tensor<?xi8, [{attribute(depth - 1)}]>",
    ]
    return one_of(*leaves, *nested * (depth > 0))


def location(depth: int) -> str:
    leaves = [lambda: "unknown", string, lambda: f'"f":{rng.randint(1, 3)}:1{rng.choice(["", " to :5", " to 9:1"])}']
    nested = [
        lambda: f"{string()}({location(depth - 1)})",
        lambda: f"callsite({location(depth - 1)} at {location(depth - 1)})",
        lambda: f"fused[{some(lambda: location(depth - 1))}]",
        lambda: f"fused<{attribute(depth - 1)}>[{some(lambda: location(depth - 1))}]",
    ]
    return one_of(*leaves, *nested * (depth > 0))


def attribute(depth: int) -> str:
    identity = rng.randint(0, 9)
    leaves = [
        *[scalar, scalar, dense, string, affine_map],
        lambda: f"@{string()}::@b",
        lambda: f"distinct[{identity}]<{identity % 3 or ''}>",
        lambda: f"affine_set<(d0, d1)[s0, s1] : ({affine(2)} {rng.choice(['>=', '<=', '=='])} {affine(2)})>",
    ]
    nested = [
        lambda: f"[{some(lambda: attribute(depth - 1))}]",
        lambda: f"{{z = {attribute(depth - 1)}, {string()}}}",
        lambda: f"loc({location(depth - 1)})",
        lambda: type_(depth - 1),
    ]
    return one_of(*leaves, *nested * (depth > 0))


for index in range(int(sys.argv[2])):
    print(f'%{index} = "a.op"() {{a = {attribute(3)}}} : () -> ({type_(1)}) loc({location(2)})')
