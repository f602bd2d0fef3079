"""Random values of a given type. None is poison, and none shows a NaN's sign or payload."""

from collections.abc import Callable

from fast_math import FLOAT_PREDICATES, FloatChain
from function import AREA_BYTES, Function, alignment_at
from promises import Chain
from values import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    Type,
    Value,
    constant,
    edge_bits,
    edge_constant,
    integer,
    listed,
    quiet_nan,
    structure,
)

Rule = Callable[[Function, Type, int], Value]
INTEGER_PREDICATES = "eq ne eq ne slt sle sgt sge ult ule ugt uge".split()


def value(f: Function, type_: Type, depth: int = 2) -> Value:
    if depth <= 0 or f.chance(0.1):
        return leaf(f, type_)
    result = f.attempt(lambda: f.rng.choice(rules_for(type_))(f, type_, depth - 1)) or leaf(f, type_)
    f.values.append(result)
    return result


def leaf(f: Function, type_: Type) -> Value:
    recent = [known for known in f.values if known.type == type_][-6:]
    variables = [variable for variable in f.variables if variable.type == type_]
    if variables and (not recent or f.chance(0.35)):
        return f.read(f.rng.choice(variables))
    if recent and f.chance(0.9):
        return f.rng.choice(recent)
    if type_.members:
        return edge_constant(f.rng, type_)
    bits = to_bits(f, f.rng.choice(f.values[-12:]))
    raw = f.resize(bits, integer(type_.bits), f.pick("zext", "sext"))
    if type_.is_float and not type_.lanes and f.chance(0.7):
        return from_integer(f, f.resize(bits, I8), type_)
    return f.cast("bitcast", raw, type_)


def operand(f: Function, type_: Type, depth: int) -> Value:
    return edge_constant(f.rng, type_) if f.chance(0.5) else value(f, type_, depth)


def plain_nan(f: Function, x: Value) -> Value:
    """Every NaN as the same one."""
    if not x.type.is_float:
        return x
    return f.select(f.binary("fcmp uno", x, x), constant(x.type, quiet_nan(x.type)), x)


def to_bits(f: Function, x: Value) -> Value:
    """As one integer; of an aggregate, one member."""
    while x.type.members:
        x = f.member(x, f.rng.randrange(len(x.type.members)))
    bits = f.cast("bitcast", plain_nan(f, x), integer(x.type.bits))
    return f.freeze(bits) if x.type == BFLOAT else bits  # Without it, LLVM's x86 back end may extend the sign wrongly.


def observe(f: Function, x: Value) -> None:
    """Makes the function's hash depend on every bit."""
    if x.type.members:
        for index in range(len(x.type.members)):
            observe(f, f.member(x, index))
        return
    bits = to_bits(f, x)
    for shift in range(0, bits.type.width, 64):
        word = f.resize(f.binary("lshr", bits, shift) if shift else bits, I64)
        f.write(f.hash, f.binary("add", f.binary("mul", f.read(f.hash), 0x9E3779B97F4A7C15), word))


def other_lane(f: Function, type_: Type, *, is_float: bool) -> Type:
    usual = [HALF, BFLOAT, FLOAT, DOUBLE] if is_float else [I8, I16, I32, I32, I64]
    own = [t.scalar for t in f.types if not t.members and t.is_float == is_float and not type_.lanes]
    return type_.of(f.rng.choice(usual + own * 3))


# Any type


def choice(f: Function, type_: Type, depth: int) -> Value:
    condition = value(f, type_.of(I1) if f.chance(0.7) else I1, depth + 1)
    return f.select(condition, operand(f, type_, depth), operand(f, type_, depth))


def part(f: Function, type_: Type, depth: int) -> Value:
    """A member or a lane of something larger."""
    holders = [t for t in f.types if type_ in t.members or (t.lanes and t.scalar == type_)]
    if not holders:
        return value(f, type_, depth + 1)
    whole = value(f, f.rng.choice(holders), depth)
    if whole.type.members:
        return f.member(whole, f.pick(*(i for i, member in enumerate(whole.type.members) if member == type_)))
    return f.emit(type_, f"extractelement {whole}, {lane_index(f, whole.type)}")


def loaded(f: Function, type_: Type, depth: int) -> Value:
    """With just the uses that an expression gives it, since an emitter may merge a load with its user."""
    size = type_.bits // 8
    if not f.areas or type_.width % 8 != 0 or size > AREA_BYTES:
        return value(f, type_, depth + 1)
    at = f.advance(f.rng.choice(f.areas).start, offset := f.rng.randrange(min(AREA_BYTES // size, 4)) * size)
    return f.emit(type_, f"load {type_}, {at}, align {alignment_at(offset)}")


def reinterpretation(f: Function, type_: Type, depth: int) -> Value:
    lanes = [lane for lane in (I8, I16, I32, HALF, FLOAT, DOUBLE) if type_.bits % lane.width == 0]
    sources = [lane.times(type_.bits // lane.width) for lane in lanes if type_.bits <= 8 * lane.width]
    sources += [integer(type_.bits)] if type_.bits <= 128 else [type_]
    return f.cast("bitcast", plain_nan(f, value(f, f.rng.choice(sources), depth)), type_)


# Aggregates and vectors


def with_members(f: Function, type_: Type, depth: int) -> Value:
    is_new = f.chance(0.4)
    whole = Value(type_, f.pick("poison", "undef")) if is_new else value(f, type_, depth)
    count = type_.lanes or len(type_.members)
    for index in f.rng.sample(range(count), count if is_new else 1):
        if type_.members:
            whole = f.emit(type_, f"insertvalue {whole}, {operand(f, type_.members[index], depth)}, {index}")
        else:
            position = constant(I32, index) if is_new else lane_index(f, type_)
            whole = f.emit(type_, f"insertelement {whole}, {operand(f, type_.scalar, depth - 1)}, {position}")
    return whole


def lane_index(f: Function, vector: Type) -> Value:
    if f.chance(0.7):
        return constant(I32, f.rng.randrange(vector.lanes))
    return f.binary("urem", leaf(f, f.pick(I8, I32, I64)), vector.lanes)


def shuffle(f: Function, type_: Type, depth: int) -> Value:
    source = type_.times(f.pick(type_.lanes, type_.lanes, 2, 4))
    mask = listed(*(constant(I32, f.rng.randrange(2 * source.lanes)) for _ in range(type_.lanes)))
    a, b = value(f, source, depth), operand(f, source, depth)
    return f.emit(type_, f"shufflevector {a}, {b}, {I32.times(type_.lanes)} <{mask}>")


# Integers


def arithmetic(f: Function, type_: Type, depth: int) -> Value:
    a, b = value(f, type_, depth), operand(f, type_, depth)
    op = f.pick("add", "add", "sub", "mul", "and", "and", "or", "xor", "xor")
    return f.binary(op, b, a) if f.chance(0.15) else f.binary(op, a, b)


def shift(f: Function, type_: Type, depth: int) -> Value:
    amount = constant(type_, f.pick(1, 2, 8, 32, type_.width - 1, f.rng.randrange(128)) % type_.width)
    if f.chance(0.25):
        amount = f.binary("and", value(f, type_, depth), (1 << (type_.width.bit_length() - 1)) - 1)
    return f.binary(f.pick("shl", "lshr", "ashr"), value(f, type_, depth), amount)


def bit_fields(f: Function, type_: Type, depth: int) -> Value:
    """One value taken apart and put together again, as a layout's index is."""
    source, fields = value(f, type_, depth), []
    op, amount = f.pick("shl", "lshr"), f.rng.randrange(min(type_.width, 6))
    for _ in range(2):
        steps = [(op, amount), (f.pick("and", "and", "xor", "or"), edge_bits(f.rng, type_.scalar))]
        steps += [(f.pick("shl", "lshr"), f.rng.randrange(type_.width))] * f.chance(0.3)
        fields.append(source)
        for step in f.rng.sample(steps, len(steps)):
            fields[-1] = f.binary(step[0], fields[-1], step[1])
    return f.binary(f.pick("or", "xor", "add"), *fields)


def division(f: Function, type_: Type, depth: int) -> Value:
    op, a = f.pick("udiv", "sdiv", "urem", "srem"), value(f, type_, depth)
    if type_.width == 1:
        return f.binary(f"u{op[1:]}", a, 1)
    if f.chance(0.6):
        divisor = edge_bits(f.rng, type_.scalar) or 1
        return f.binary(op, a, 1 if op[0] == "s" and divisor == (1 << type_.width) - 1 else divisor)
    b = value(f, type_, depth)
    is_unsafe = f.binary("icmp ult", f.binary("add", b, 1), 2) if op[0] == "s" else f.binary("icmp eq", b, 0)
    return f.binary(op, a, f.select(is_unsafe, constant(type_, 1), b))


def resizing(f: Function, type_: Type, depth: int) -> Value:
    source = type_.of(I1) if f.chance(0.15) else other_lane(f, type_, is_float=False)
    return f.resize(value(f, source, depth), type_, f.pick("zext", "sext"))


def widened(f: Function, type_: Type, depth: int) -> Value:
    """Arithmetic on narrower values, whose extensions have other uses too."""
    narrowest = 8 if type_.lanes else 1  # LLVM's x86 back end extends a vector of i4 wrongly.
    narrow, extension = type_.of(integer(max(type_.width // 2, narrowest))), f.pick("zext", "sext")
    a, b = (f.resize(f.pick(loaded, value)(f, narrow, depth), type_, f.pick(extension, "sext")) for _ in range(2))
    f.values += [a, b]
    op = f.pick("mul", "mul", "add", "shl", "udiv")
    if op in ("shl", "udiv"):
        b = constant(type_, f.rng.randrange(type_.width) + (op == "udiv"))
    result = f.binary(op, a, f.pick(b, edge_constant(f.rng, type_)) if op == "mul" else b)
    return f.binary("add", result, leaf(f, type_)) if f.chance(0.5) else f.binary("lshr", result, type_.width // 2)


def sign_extended(f: Function, type_: Type, depth: int) -> Value:
    """The low bits of arithmetic on narrow signed values, extended again; its result may just fit in them, or just not."""
    width = type_.width
    if type_.lanes or width < 8:
        return widened(f, type_, depth)
    sizes = [f.rng.randint(1, width // 2) for _ in range(2)]
    a, b = (f.resize(f.resize(loaded(f, type_, depth), integer(size)), type_, "sext") for size in sizes)
    shift = f.rng.randrange(sizes[0])
    needs = {"add": max(sizes) + 1, "sub": max(sizes) + 1, "mul": sum(sizes), "smin": max(sizes)}
    needs |= {"shl": sizes[0] + shift, "ashr": sizes[0] - shift}
    op = f.pick(*needs)
    x = f.intrinsic(op, type_, a, b) if op == "smin" else f.binary(op, a, shift if "sh" in op else b)
    kept = min(max(needs[op] - f.rng.randrange(3), 1), width - 1)
    if f.chance(0.5):
        return f.resize(f.resize(x, integer(kept)), type_, "sext")
    return f.binary("ashr", f.binary("shl", x, width - kept), width - kept)


def absolute(f: Function, type_: Type, depth: int) -> Value:
    x = value(f, type_, depth)
    test = f.binary(f"icmp {f.pick(*INTEGER_PREDICATES)}", x, f.rng.randint(-2, 2))
    return f.select(test, *f.rng.sample([x, f.binary("sub", constant(type_, 0), x)], 2))


def three_way(f: Function, type_: Type, depth: int) -> Value:
    if type_.width == 1:
        return comparison(f, type_, depth)
    compared = other_lane(f, type_, is_float=False)
    return f.intrinsic(f.pick("scmp", "ucmp"), type_, value(f, compared, depth), operand(f, compared, depth))


def class_test(f: Function, type_: Type, depth: int) -> Value:
    x = plain_nan(f, value(f, other_lane(f, type_, is_float=True), depth))
    return f.intrinsic("is.fpclass", type_, x, constant(I32, f.rng.getrandbits(10)))


def integer_intrinsic(f: Function, type_: Type, depth: int) -> Value:
    a = value(f, type_, depth)
    unary = ["ctpop", "bitreverse", "abs", "ctlz", "cttz"] + ["bswap"] * (type_.width % 16 == 0)
    name = f.pick(*unary, *"smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat fshl fshr".split())
    if name in unary:
        return f.intrinsic(name, type_, a, *[constant(I1, 0)] * (name in ("abs", "ctlz", "cttz")))
    middle = [f.pick(a, leaf(f, type_))] if name.startswith("fsh") else []
    return f.intrinsic(name, type_, a, *middle, operand(f, type_, depth))


def with_overflow(f: Function, type_: Type, depth: int) -> Value:
    name = f"{f.pick('s', 'u')}{f.pick('add', 'sub', 'mul')}.with.overflow"
    pair = f.intrinsic(name, structure(type_, type_.of(I1)), value(f, type_, depth), operand(f, type_, depth))
    return f.select(f.member(pair, 1), operand(f, type_, 0), f.member(pair, 0))


def extreme(f: Function, type_: Type, depth: int) -> Value:
    a, b = value(f, type_, depth), operand(f, type_, depth)
    return f.select(f.binary(f"icmp {f.pick(*INTEGER_PREDICATES)}", a, b), *f.pick((a, b), (b, a)))


def promised(f: Function, type_: Type, depth: int) -> Value:
    """Ops with flags, whose poison is not selected."""
    if type_.lanes:
        return arithmetic(f, type_, depth)
    chain = Chain(f, value(f, f.pick(type_, other_lane(f, type_, is_float=False)), depth))
    chain.grow(lambda wanted: leaf(f, wanted), type_)
    return f.select(chain.holds, chain.value, chain.twin if f.chance(0.3) else leaf(f, type_))


def frozen(f: Function, type_: Type, depth: int) -> Value:
    """Zero, from a frozen poison: it may be any value of its type, but only one, and none beyond its type."""
    narrow, wide = type_.of(f.pick(I1, I8, I16, integer(5), integer(24), I32)), type_.of(I64)
    a, b = value(f, narrow, depth), leaf(f, narrow)
    if f.chance(0.3):
        risky = f.cast(f.pick("fptoui", "fptosi"), leaf(f, type_.of(FLOAT)), narrow)
    else:
        risky = f.binary(f.pick("add nuw", "add nsw", "sub nuw", "mul nsw", "shl nuw", "lshr", "ashr exact"), a, b)
    fixed = f.freeze(risky)
    unsigned, signed = (f.freeze(f.cast(op, fixed, wide)) for op in ("zext", "sext"))
    zero = f.binary("xor", unsigned, f.binary("and", signed, (1 << narrow.width) - 1))
    return f.binary("xor", leaf(f, type_), f.resize(f.binary("icmp ne", zero, 0), type_))


def from_float(f: Function, type_: Type, depth: int) -> Value:
    x, is_signed = value(f, other_lane(f, type_, is_float=True), depth), f.chance(0.5)
    magnitude = f.intrinsic("fabs", x.type, x) if is_signed else x
    exact = f.cast("fpext", magnitude, type_.of(DOUBLE))
    below = f.binary("fcmp olt", exact, (1023 + type_.width - is_signed) << 52)
    fits = f.binary("and", below, f.binary("fcmp oge", exact, 0))
    return f.select(fits, f.cast("fptosi" if is_signed else "fptoui", x, type_), leaf(f, type_))


def reduction(f: Function, type_: Type, depth: int) -> Value:
    vectors = [t for t in f.types if t.lanes and t.scalar == type_]
    if not vectors:
        return arithmetic(f, type_, depth)
    name = f.pick("add", "mul", "and", "or", "xor", "smin", "umax")
    return f.intrinsic(f"vector.reduce.{name}", type_, value(f, f.rng.choice(vectors), depth))


def comparison(f: Function, type_: Type, depth: int) -> Value:
    is_float = f.chance(0.25)
    compared = other_lane(f, type_, is_float=is_float)
    op = f"fcmp {f.pick(*FLOAT_PREDICATES)}" if is_float else f"icmp {f.pick(*INTEGER_PREDICATES)}"
    return f.binary(op, value(f, compared, depth), operand(f, compared, depth))


def bit_test(f: Function, type_: Type, depth: int) -> Value:
    tested = other_lane(f, type_, is_float=False)
    bit = f.binary("and", value(f, tested, depth), 1 << f.rng.randrange(min(tested.width, 5)))
    return f.binary(f.pick("icmp eq", "icmp ne"), bit, 0)


# Floats


def float_arithmetic(f: Function, type_: Type, depth: int) -> Value:
    a, b = value(f, type_, depth), operand(f, type_, depth)
    return f.binary(f.pick("fadd", "fsub", "fmul", "fdiv"), *f.pick((a, b), (a, b), (b, a)))


def loosened(f: Function, type_: Type, depth: int) -> Value:
    """The result of ops without fast-math flags, unless the same ops with flags give what the flags do not allow."""
    chain = FloatChain(f, type_, lambda wanted: value(f, wanted, depth - 1))
    return f.select(chain.disagrees(), edge_constant(f.rng, type_), chain.twin)


def float_intrinsic(f: Function, type_: Type, depth: int) -> Value:
    a = value(f, type_, depth)
    unary = "fabs sqrt floor ceil trunc rint round".split()
    name = f.pick(*unary, "fneg", "fneg", "fma", "copysign", "minnum", "maxnum", "minimum", "maximum")
    if name == "fneg" or (name == "fma" and type_.width == 16):  # A CPU rounds a 16-bit fma twice.
        return f.emit(type_, f"fneg {a}")
    if name in unary or name == "fma":
        return f.intrinsic(name, type_, a, *(operand(f, type_, depth) for _ in range(2 * (name == "fma"))))
    result = f.intrinsic(name, type_, plain_nan(f, a), plain_nan(f, operand(f, type_, depth)))
    return f.binary("fadd", result, 0) if name.endswith("num") else result  # Of two zeros, those may give either.


def rounded_pair(f: Function, type_: Type, depth: int) -> Value:
    """Lanes that are rounded one by one, which one instruction may do for two."""
    if not type_.lanes or type_.width != 16:
        return float_resizing(f, type_, depth)
    vector = Value(type_, "poison")
    for index in range(type_.lanes):
        lane = f.cast("fptrunc", value(f, FLOAT, depth), type_.scalar)
        vector = f.emit(type_, f"insertelement {vector}, {lane}, i32 {index}")
    return vector


def float_resizing(f: Function, type_: Type, depth: int) -> Value:
    x = value(f, other_lane(f, type_, is_float=True), depth)
    if x.type.width == 16 or type_.width == 16:
        x = f.cast("fpext" if x.type.width == 16 else "fptrunc", x, type_.of(FLOAT))
    return f.cast("fpext" if type_.width > x.type.width else "fptrunc", x, type_)


def from_integer(f: Function, x: Value, type_: Type) -> Value:
    if type_.width == 16 and x.type.width > 24:  # LLVM rounds a wider one twice.
        x = f.resize(x, x.type.of(I16))
    return f.cast(f.pick("sitofp", "uitofp"), x, type_)


def conversion(f: Function, type_: Type, depth: int) -> Value:
    return from_integer(f, value(f, other_lane(f, type_, is_float=False), depth), type_)


def weighted(weights: dict[Rule, int]) -> list[Rule]:
    return [rule for rule, weight in weights.items() for _ in range(weight)]


COMMON_RULES = [choice, choice, part, loaded, loaded, reinterpretation]
INTEGER_RULES = [
    *COMMON_RULES,
    *weighted({arithmetic: 10, shift: 5, resizing: 5, promised: 4, widened: 2, integer_intrinsic: 2, bit_fields: 2}),
    *[division, with_overflow, extreme, absolute, three_way, sign_extended, frozen, from_float, reduction],
]
FLOAT_RULES = [
    *COMMON_RULES,
    *weighted({float_arithmetic: 7, float_intrinsic: 4, loosened: 4, conversion: 2, rounded_pair: 2}),
]
CONDITION_RULES = [*INTEGER_RULES, *weighted({comparison: 60, bit_test: 30, class_test: 3})]


def rules_for(type_: Type) -> list[Rule]:
    if type_.members:
        return [with_members, with_members, choice, part]
    rules = FLOAT_RULES if type_.is_float else CONDITION_RULES if type_.width == 1 else INTEGER_RULES
    return [*rules, *[with_members, shuffle] * (len(rules) // 5 if type_.lanes else 0)]
