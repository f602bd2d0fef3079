"""Integer ops with the flags that make poison, and the condition under which they make none."""

from collections.abc import Callable

from function import Function
from values import I1, I16, I32, I64, Type, Value, constant, edge_bits, structure


def unknown_zero(f: Function, type_: Type) -> Value:
    """Zero, although nothing in the function says so."""
    return f.freeze(f.resize(f.binary("and", f.freeze(f.binary("shl", f.read(f.hash), 1)), 1), type_))


class Chain:
    """`value` is poison unless `holds`. `twin` is the same without flags. In most chains its operands are frozen,
    so that an optimiser does not merge the two and drop the flags."""

    def __init__(self, f: Function, first: Value) -> None:
        self.f, self.is_apart = f, f.chance(0.7)
        # Half of the chains make the same promises throughout, as a front end's do.
        self.usual_flags = f.pick(None, None, None, ["nsw"], ["nsw"], ["nuw"])
        self.value, self.twin, self.holds = first, self.copy(first), constant(I1, 1)

    def copy(self, operand: Value) -> Value:
        return self.f.freeze(operand) if self.is_apart else operand

    def require(self, condition: Value) -> None:
        self.holds = self.f.binary("and", condition, self.holds)

    def require_equal(self, a: Value, b: Value | int) -> None:
        self.require(self.f.binary("icmp eq", a, b))

    def grow(self, leaf: Callable[[Type], Value], result: Type) -> None:
        f = self.f
        for _ in range(f.rng.randint(1, 4)):
            type_ = self.value.type
            if f.chance(0.2):
                self.resize(f.pick(result, I16, I32, I64))
            elif f.chance(0.2) and type_.width >= 8:
                self.detour()
            elif f.chance(0.25):
                self.shift(f.rng.randrange(min(type_.width, f.pick(3, 3, 128))))
            else:
                number = f.pick(f.rng.randint(-4, 8), f.rng.randint(1, 4), edge_bits(f.rng, type_))
                op = f.pick("add", "add", "add", "sub", "mul", "or", "xor", "and")
                self.combine(op, leaf(type_) if f.chance(0.45) else constant(type_, number))
        self.resize(result)

    def crowd(self, leaf: Callable[[Type], Value]) -> None:
        """Two or three ops with large operands, for an optimiser to regroup."""
        f, type_ = self.f, self.value.type
        for _ in range(f.pick(2, 2, 3)):
            op = f.pick("add", "add", "add", "sub", "mul", "shl")
            numbers = [f.rng.getrandbits(type_.width), 1 << (type_.width - 1), f.rng.randint(-3, 5)]
            number = f.rng.choices(numbers, [1, 0, 3] if op == "mul" else [4, 1, 1])[0]
            if op == "shl":
                self.shift(f.pick(1, 1, 2))
            else:
                self.combine(op, leaf(type_) if f.chance(0.3) else constant(type_, number))

    def wrap_flags(self) -> list[str]:
        return self.usual_flags or self.f.pick([], ["nsw"], ["nsw"], ["nuw"], ["nuw", "nsw"])

    def step(self, op: str, flags: list[str], other: Value, other_twin: Value) -> None:
        self.value = self.f.binary(" ".join([op, *flags]), self.value, other)
        self.twin = self.f.binary(op, self.twin, other_twin)

    def detour(self) -> None:
        """Large terms that cancel: the sums on the way are near the edges, and may wrap in another order."""
        f, type_ = self.f, self.value.type
        far = [(1 << (type_.width - 1)) - f.rng.randint(0, 9) for _ in range(f.pick(1, 2))]
        for number in f.rng.sample(far + [-n for n in far], 2 * len(far)):
            term = constant(type_, number)
            self.combine("add", f.binary("add", unknown_zero(f, type_), term) if f.chance(0.5) else term)

    def combine(self, op: str, other: Value) -> None:
        f, twin = self.f, self.copy(other)
        flags = {"or": ["disjoint"], "xor": [], "and": []}.get(op, self.wrap_flags())
        for flag in flags:
            if flag == "disjoint":
                self.require_equal(f.binary("and", self.twin, twin), 0)
            else:
                pair = f.intrinsic(f"{flag[1]}{op}.with.overflow", structure(twin.type, I1), self.twin, twin)
                self.require_equal(f.member(pair, 1), 0)
        self.step(op, flags, other, twin)

    def shift(self, amount: int) -> None:
        op, before, by = self.f.pick("shl", "shl", "lshr", "ashr"), self.twin, constant(self.twin.type, amount)
        flags = self.wrap_flags() if op == "shl" else self.f.pick([], ["exact"])
        self.step(op, flags, by, by)
        for flag in flags:
            back = {"nsw": "ashr", "nuw": "lshr", "exact": "shl"}[flag]
            self.require_equal(self.f.binary(back, self.twin, by), before)

    def resize(self, to: Type) -> None:
        f, before = self.f, self.twin
        op = f.pick("zext", "sext", "sext") if to.width >= before.type.width else "trunc"
        flags = self.wrap_flags() if op == "trunc" else ["nneg"] * (op == "zext" and f.chance(0.5))
        self.value, self.twin = f.cast(" ".join([op, *flags]), self.value, to), f.cast(op, before, to)
        for flag in flags:
            if flag == "nneg":
                self.require(f.binary("icmp sge", before, 0))
            else:
                self.require_equal(f.cast("sext" if flag == "nsw" else "zext", self.twin, before.type), before)
