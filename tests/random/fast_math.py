"""Float ops with fast-math flags, beside twins without them, and the condition under which the two disagree."""

from collections.abc import Callable

from function import Function
from values import I1, I8, Type, Value, constant, edge_constant, infinity, power_of_two

# These rule out some operands or forget a zero's sign; the others also change how a result is rounded.
EXACT_FLAGS = ["nnan", "ninf", "nsz"]
ROUNDING_FLAGS = ["reassoc", "contract", "arcp", "afn"]
FLOAT_PREDICATES = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()


class FloatChain:
    """`value` is poison unless `holds`, and is otherwise `twin` but for a zero's sign, or within `tolerance` of it.
    A chain that `rounds` works on whole numbers so small that every order of its sums and products is exact."""

    def __init__(self, f: Function, type_: Type, leaf: Callable[[Type], Value]) -> None:
        self.f, self.type, self.leaf = f, type_, leaf
        self.rounds, self.is_apart = f.chance(0.5), f.chance(0.4)
        self.value = self.operand(may_be_constant=False)
        self.twin, self.holds, self.tolerance = self.copy(self.value), constant(type_.of(I1), 1), 0
        for _ in range(f.rng.randint(1, 3)):
            f.pick(self.combine, self.combine, self.combine, self.change_sign, self.choose)()
        if self.rounds and type_.width >= 32 and f.chance(0.6):
            self.approximate()

    def copy(self, operand: Value) -> Value:
        return self.f.freeze(operand) if self.is_apart else operand

    def operand(self, *, may_be_constant: bool = True) -> Value:
        f, is_constant = self.f, may_be_constant and self.f.chance(0.5)
        if not self.rounds:
            special = constant(self.type, f.pick(0, power_of_two(self.type, 0)) | f.pick(0, 1 << self.type.width - 1))
            return f.pick(special, edge_constant(f.rng, self.type)) if is_constant else self.leaf(self.type)
        bytes_ = self.type.of(I8)
        number = constant(bytes_, f.rng.randint(-4, 4)) if is_constant else f.binary("ashr", self.leaf(bytes_), 5)
        return f.cast("sitofp", number, self.type)

    def flags(self, *involved: Value) -> str:
        """Some flags for an op whose twin has these operands and this result."""
        f = self.f
        allowed = EXACT_FLAGS + ROUNDING_FLAGS * self.rounds
        chosen = allowed if f.chance(0.3) else [flag for flag in allowed if f.chance(0.4)]
        for x in involved:
            if "nnan" in chosen:
                self.require(f.binary("fcmp ord", x, x))
            if "ninf" in chosen:
                self.require_finite(x)
        return " ".join(chosen)

    def require(self, condition: Value) -> None:
        self.holds = self.f.binary("and", condition, self.holds)

    def require_finite(self, x: Value) -> None:
        """Or a NaN."""
        self.require(self.f.binary("fcmp une", self.f.intrinsic("fabs", x.type, x), infinity(x.type)))

    def apply(self, op: str, *others: Value, is_reversed: bool = False) -> None:
        f, order = self.f, -1 if is_reversed else 1

        def build(flags: str, *operands: Value) -> Value:
            if op in ("fadd", "fsub", "fmul", "fdiv"):
                return f.binary(f"{op} {flags}", *operands[::order])
            if op == "fneg":
                return f.emit(self.type, f"fneg {flags} {operands[0]}")
            return f.intrinsic(op, self.type, *operands, flags=flags)

        twins = [self.twin, *map(self.copy, others)]
        self.twin = build("", *twins)
        self.value = build(self.flags(self.twin, *twins), self.value, *others)

    def combine(self) -> None:
        op = self.f.pick("fadd", "fsub", "fmul", "fmul" if self.rounds else "fdiv")
        # A divisor that is a zero of either sign would give either infinity.
        other = self.operand()
        if op == "fdiv":
            self.require(self.f.binary("fcmp une", other, 0))
            # LLVM 22 moves a later negation's `ninf` to the division.
            self.require_finite(other)
        self.apply(op, other, is_reversed=op != "fdiv" and self.f.chance(0.3))

    def change_sign(self) -> None:
        self.apply(self.f.pick("fneg", "fneg", "fabs"))

    def choose(self) -> None:
        f, other, predicate = self.f, self.operand(), self.f.pick(*FLOAT_PREDICATES)
        twin = self.copy(other)
        flags = self.flags(self.twin, twin)
        test = f.binary(f"fcmp {flags} {predicate}", self.value, other)
        self.value = f.emit(self.type, f"select {flags} {test}, {self.value}, {other}")
        self.twin = f.select(f.binary(f"fcmp {predicate}", self.twin, twin), self.twin, twin)

    def approximate(self) -> None:
        f, self.tolerance = self.f, power_of_two(self.type, -10)
        if takes_root := f.chance(0.4):
            self.require(f.binary("fcmp ogt", self.twin, 0))
            self.apply("sqrt")
        other = self.operand()
        self.require(f.binary("fcmp une", other, 0))
        self.apply("fdiv", other, is_reversed=takes_root and f.chance(0.7))

    def disagrees(self) -> Value:
        f = self.f
        if self.tolerance:
            error = f.intrinsic("fabs", self.type, f.binary("fsub", self.value, self.twin))
            differs = f.binary("fcmp ugt", error, self.tolerance)
        else:
            is_number = f.binary("or", f.binary("fcmp ord", self.value, 0), f.binary("fcmp ord", self.twin, 0))
            differs = f.binary("and", f.binary("fcmp une", self.value, self.twin), is_number)
        return f.select(self.holds, differs, constant(differs.type, 0))
