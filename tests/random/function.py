"""A function being written: its lines, and what its next instruction may use."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar, TypeVar

from values import (
    FLOAT,
    FRACTION_BITS,
    HALF,
    I1,
    I8,
    I64,
    POINTER,
    Type,
    Value,
    constant,
    infinity,
    integer,
    listed,
    random_type,
)

T = TypeVar("T")
AREA_BYTES, AREA_ALIGNMENT = 64, 16
# libclc's fma loses the sign of a zero, and the size of the last slot depends on that of a pointer.
BEYOND_R600 = re.compile(r"double|bfloat|(atomicrmw|cmpxchg) .*, i64 |llvm\.fma\(|alloca \[8 x ptr")
# Doubles below the least normal float, which is how floats are written too; and subnormal bfloats.
TINY_LITERAL = re.compile(r"\b0x(([0-289A][0-9A-F]{2}|[3B]([0-7][0-9A-F]|80))[0-9A-F]{13}|R[08]0[0-7][0-9A-F])\b")


def alignment_at(offset: int) -> int:
    return min(offset & -offset or AREA_ALIGNMENT, AREA_ALIGNMENT)


@dataclass(frozen=True)
class Area:
    """AREA_BYTES of initialised memory that no other thread touches."""

    start: Value
    is_writable: bool = True
    takes_atomics: bool = False


@dataclass(frozen=True)
class Variable:
    type: Type
    slot: Value


@dataclass(frozen=True)
class Helper:
    """A function to call. It takes a depth of recursion, its scalars, and an area in each of its ways."""

    names: tuple[str, ...]
    result: Type
    scalars: tuple[Type, ...]
    areas: tuple[str, ...]


@dataclass
class Function:
    # For devices that flush subnormal numbers: no value is one.
    flushes: ClassVar[bool] = False

    rng: Random
    helpers: Sequence[Helper] = ()
    is_for_nvidia: bool = False
    is_for_r600: bool = False
    # Whether the whole warp is here together, and may say so by a warp op.
    is_converged: bool = False
    loop_depth: int = 0
    # Where a jump may go from here.
    exits: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    names: int = 0

    def __post_init__(self) -> None:
        # Few types in one function, so that its values meet.
        self.types = [self.random_type() for _ in range(self.rng.randint(1, 4))]
        self.hash = Variable(I64, self.slot(I64))
        self.write(self.hash, constant(I64, 1))

    def random_type(self) -> Type:
        type_ = random_type(self.rng)
        return self.random_type() if self.is_for_r600 and BEYOND_R600.search(type_.name) else type_

    def attempt(self, write: Callable[[], T]) -> T | None:
        """What `write` gives; but if the target lacks what it wrote, that is taken back."""
        lines, saved = len(self.lines), (self.values[:], self.areas[:], self.variables[:], self.slots[:])
        result = write()
        if not self.is_for_r600 or not BEYOND_R600.search("\n".join(self.lines[lines:] + self.slots[len(saved[3]) :])):
            return result
        del self.lines[lines:]
        self.values, self.areas, self.variables, self.slots = saved
        return None

    def flushed(self, x: Value) -> Value:
        """On R600, division and square root take a subnormal number for zero, whatever the mode."""
        if not self.is_for_r600 or x.type.scalar != FLOAT:
            return x
        is_tiny = self.binary("fcmp olt", self.intrinsic("fabs", x.type, x), 1 << FRACTION_BITS["float"])
        return self.select(is_tiny, self.intrinsic("copysign", x.type, constant(x.type, 0), x), x)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def define(self, type_: Type, text: str) -> Value:
        result = Value(type_, self.name("%v"))
        self.do(f"{result.name} = {text}")
        return result

    def emit(self, type_: Type, text: str) -> Value:
        result = self.define(type_, text)
        if not self.flushes or not type_.is_float or type_.scalar == HALF:
            return result
        bits = self.cast("bitcast", result, type_.of(integer(type_.width)))
        is_tiny = self.binary("icmp eq", self.binary("and", bits, infinity(type_.scalar)), 0)
        kept = self.select(is_tiny, self.binary("and", bits, 1 << (type_.width - 1)), bits)
        return self.define(type_, f"bitcast {kept} to {type_}")

    def binary(self, op: str, a: Value, b: Value | int) -> Value:
        """`op` may have flags or a predicate."""
        result = a.type.of(I1) if "cmp" in op else a.type
        b = constant(a.type, b) if isinstance(b, int) else b
        if op.startswith("fdiv"):
            return self.flushed(self.emit(result, f"{op} {self.flushed(a)}, {self.flushed(b).name}"))
        return self.emit(result, f"{op} {a}, {b.name}")

    def cast(self, op: str, value: Value, to: Type) -> Value:
        return value if value.type == to else self.emit(to, f"{op} {value} to {to}")

    def resize(self, value: Value, to: Type, extension: str = "zext") -> Value:
        return self.cast(extension if to.width > value.type.width else "trunc", value, to)

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"select {listed(condition, a, b)}")

    def freeze(self, value: Value) -> Value:
        return self.emit(value.type, f"freeze {value}")

    def member(self, aggregate: Value, index: int) -> Value:
        return self.emit(aggregate.type.members[index], f"extractvalue {aggregate}, {index}")

    def intrinsic(self, name: str, result: Type, *arguments: Value, flags: str = "") -> Value:
        flush = self.flushed if name == "sqrt" else lambda x: x
        return flush(self.emit(result, f"call {flags} {result} @llvm.{name}({listed(*map(flush, arguments))})"))

    def advance(self, base: Value, index: Value | int, element: Type = I8, flags: str = "") -> Value:
        index = constant(I64, index) if isinstance(index, int) else index
        return self.emit(base.type, f"getelementptr {flags} {listed(element, base, index)}")

    def slot(self, type_: Type, suffix: str = "") -> Value:
        name = self.name("%slot")
        self.slots.append(f"  {name} = alloca {type_}{suffix}")
        return Value(POINTER, name)

    def variable(self, first: Value) -> Variable:
        variable = Variable(first.type, self.slot(first.type))
        self.write(variable, first)
        return variable

    def read(self, variable: Variable) -> Value:
        return self.emit(variable.type, f"load {variable.type}, {variable.slot}")

    def write(self, variable: Variable, value: Value) -> None:
        self.do(f"store {value}, {variable.slot}")

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.do(f"br label %{label}")

    def branch(self, condition: Value, if_true: str, if_false: str) -> None:
        self.do(f"br {condition}, label %{if_true}, label %{if_false}")

    @contextmanager
    def scope(self, *, is_uniform: bool = False, exits: Sequence[str] = (), is_loop: bool = False) -> Iterator[None]:
        """Code that may not run: what it defines is forgotten after it."""
        saved = self.values[:], self.areas[:], self.exits[:], self.loop_depth, self.is_converged
        self.exits = (
            [*exits] if self.is_converged else [*self.exits, *exits]
        )  # Threads must rejoin for the next warp op.
        self.loop_depth += is_loop
        self.is_converged &= is_uniform
        yield
        self.values, self.areas, self.exits, self.loop_depth, self.is_converged = saved

    @contextmanager
    def only_if(self, condition: Value) -> Iterator[None]:
        then, join = self.name("then"), self.name("join")
        self.branch(condition, then, join)
        self.start(then)
        with self.scope():
            yield
        self.jump(join)
        self.start(join)

    def text(self, header: str) -> str:
        text = "\n".join([f"define {header} {{", *self.slots, *self.lines, "}\n"])
        return TINY_LITERAL.sub("0.0", text) if self.flushes else text
