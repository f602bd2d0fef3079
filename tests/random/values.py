"""LLVM's types and values as text, and constants that lie at the edges."""

import struct
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    """An integer or a float, a vector of them if it has lanes, or a struct or an array if it has members."""

    name: str
    width: int = 0
    lanes: int = 0
    members: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.name}>" if self.lanes else self.name

    @property
    def is_float(self) -> bool:
        return self.name in FRACTION_BITS

    @property
    def bits(self) -> int:
        return self.width * max(self.lanes, 1)

    @property
    def scalar(self) -> "Type":
        return Type(self.name, self.width)

    def of(self, lane: "Type") -> "Type":
        """The same shape with other lanes."""
        return Type(lane.name, lane.width, self.lanes)

    def times(self, lanes: int) -> "Type":
        return Type(self.name, self.width, lanes)


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def integer(width: int) -> Type:
    return Type(f"i{width}", width)


def structure(*members: Type) -> Type:
    return Type(f"{{{listed(*members)}}}", members=members)


def array(count: int, member: Type) -> Type:
    return Type(f"[{count} x {member}]", members=(member,) * count)


def pointer(space: int) -> Type:
    return Type(f"ptr addrspace({space})" if space else "ptr")


def listed(*items: object) -> str:
    return ", ".join(map(str, items))


FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
I1, I8, I16, I32, I64, I128 = map(integer, (1, 8, 16, 32, 64, 128))
HALF, BFLOAT, FLOAT, DOUBLE = Type("half", 16), Type("bfloat", 16), Type("float", 32), Type("double", 64)
POINTER = pointer(0)


def spell(lane: Type, bits: int) -> str:
    bits %= 1 << lane.width
    if lane == FLOAT:  # It is written as the double of the same value.
        bits = struct.unpack("<Q", struct.pack("<d", *struct.unpack("<f", struct.pack("<I", bits))))[0]
    if lane.is_float:
        return {HALF: f"0xH{bits:04X}", BFLOAT: f"0xR{bits:04X}"}.get(lane, f"0x{bits:016X}")
    return str(bits - (bits >> (lane.width - 1) << lane.width))


def constant(type_: Type, bits: int) -> Value:
    text = spell(type_.scalar, bits)
    return Value(type_, f"splat ({type_.scalar} {text})" if type_.lanes else text)


def infinity(lane: Type) -> int:
    return (1 << (lane.width - 1)) - (1 << FRACTION_BITS[lane.name])


def power_of_two(lane: Type, exponent: int) -> int:
    fraction = FRACTION_BITS[lane.name]
    return (infinity(lane) >> (fraction + 1)) + exponent << fraction


def quiet_nan(lane: Type) -> int:
    return infinity(lane) | 1 << (FRACTION_BITS[lane.name] - 1)


def edge_bits(rng: Random, lane: Type) -> int:
    top = 1 << (lane.width - 1)
    if lane.is_float:
        fraction = FRACTION_BITS[lane.name]
        one, power = power_of_two(lane, 0), power_of_two(lane, rng.randint(-4, 9))
        edges = [0, 0, 1, one, one, power, infinity(lane), infinity(lane) - 1, quiet_nan(lane), 1 << fraction]
        return rng.choice(edges + [power + rng.getrandbits(fraction)] * 8) | rng.choice([0, top])
    bit, other = 1 << rng.randrange(lane.width), 1 << rng.randrange(lane.width)
    edges = [0, 1, -1, top, top - 1, top + 1, bit, bit, bit - 1, bit - 1, -bit, bit - other, bit | other]
    return rng.choice([*edges, *[rng.randint(-9, 17)] * 6, *[rng.getrandbits(lane.width)] * 2]) % (2 * top)


def edge_constant(rng: Random, type_: Type) -> Value:
    if type_.members and rng.random() < 0.3:
        return Value(type_, "zeroinitializer")
    if type_.members:
        members = listed(*(edge_constant(rng, member) for member in type_.members))
        return Value(type_, type_.name[0] + members + type_.name[-1])
    if type_.lanes and rng.random() < 0.6:
        return Value(type_, f"<{listed(*(edge_constant(rng, type_.scalar) for _ in range(type_.lanes)))}>")
    return constant(type_, edge_bits(rng, type_.scalar))


def random_scalar(rng: Random) -> Type:
    odd = integer(rng.choice([2, 3, 7, 9, 15, 17, 24, 31, 33, 48, 63, 65, 96, 127, rng.randint(2, 128)]))
    return rng.choice([I1, I8, I8, I16, I32, I32, I32, I64, I64, I128, odd, odd, HALF, BFLOAT, FLOAT, FLOAT, DOUBLE])


def random_type(rng: Random, depth: int = 2) -> Type:
    kind = rng.random()
    if kind < 0.08 and depth:
        return structure(*(random_type(rng, depth - 1) for _ in range(rng.randint(1, 3))))
    if kind < 0.11 and depth:
        return array(rng.randint(1, 3), random_type(rng, depth - 1))
    if kind < 0.25:
        lane = rng.choice([I1, I8, I8, I16, I16, I32, I64, HALF, HALF, BFLOAT, FLOAT, DOUBLE])
        return lane.times(rng.choice([1, 2, 2, 2, 3, 4, 4, 8]))
    return random_scalar(rng)
