"""Random accesses to memory, all within their areas."""

from functools import partial

from expressions import leaf, observe, operand, plain_nan, value
from function import AREA_ALIGNMENT, AREA_BYTES, Area, Function, alignment_at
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
    I128,
    POINTER,
    Type,
    Value,
    array,
    constant,
    integer,
    listed,
    structure,
)

SCALARS = [I8, I16, I32, I32, I32, I64, HALF, BFLOAT, FLOAT, FLOAT, DOUBLE]
ACCESSED = [*SCALARS * 2, I128, integer(24), integer(48), I8.times(2), I8.times(3), I8.times(4), I8.times(16)]
ACCESSED += [I16.times(2), HALF.times(2), HALF.times(8), I32.times(3), FLOAT.times(2), FLOAT.times(4), I64.times(2)]
SHAPES = [array(64, I8), array(16, I32), array(16, FLOAT), array(8, POINTER), array(4, FLOAT.times(4))]
SHAPES += [array(4, structure(I8, I16, FLOAT, DOUBLE)), array(8, structure(I1, HALF, array(2, I16)))]


def writable(f: Function) -> Area:
    return f.rng.choice([area for area in f.areas if area.is_writable])


def generic(f: Function, area: Area) -> Value:
    return f.cast("addrspacecast", area.start, POINTER)


def address(f: Function, area: Area, size: int, *, is_aligned: bool = False) -> tuple[Value, int]:
    """Of `size` bytes, with its alignment."""
    step = min(1 << (size - 1).bit_length(), AREA_ALIGNMENT) if is_aligned or f.chance(0.85) else f.pick(1, 2)
    places = (AREA_BYTES - size) // step + 1
    if f.chance(0.75):
        offset = f.rng.randrange(min(places, f.pick(2, 4, 64))) * step
        return f.advance(area.start, offset, flags=f.pick("", "inbounds", "inbounds nuw")), alignment_at(offset)
    index = f.binary("and", leaf(f, f.pick(I8, I32, I32, I64)), (1 << (places.bit_length() - 1)) - 1)
    return f.advance(area.start, index, array(step, I8), f.pick("", "inbounds")), step


def load_from(f: Function, type_: Type, at: Value, alignment: int) -> Value:
    loaded = f.emit(type_, f"load {'volatile ' * f.chance(0.03)}{type_}, {at}, align {alignment}")
    f.values.append(loaded)
    return loaded


def store_to(f: Function, stored: Value, at: Value, alignment: int) -> None:
    f.do(f"store {'volatile ' * f.chance(0.03)}{plain_nan(f, stored)}, {at}, align {alignment}")


def touch(f: Function, area: Area, type_: Type, at: Value, alignment: int) -> None:
    kind = f.pick("load", "store", "update") if area.is_writable else "load"
    if kind == "load":
        observe(f, load_from(f, type_, at, alignment))
    elif kind == "store":
        store_to(f, operand(f, type_, 1), at, alignment)
    else:
        old = load_from(f, type_, at, alignment)
        store_to(f, f.binary("fadd" if type_.is_float else "add", old, leaf(f, type_)), at, alignment)


def access(f: Function) -> None:
    area, type_ = f.rng.choice(f.areas), f.rng.choice(ACCESSED)
    touch(f, area, type_, *address(f, area, type_.bits // 8))


def neighbours(f: Function) -> None:
    """Loads or stores side by side, in any order, with others that may overlap them in between."""
    area, type_, count = f.rng.choice(f.areas), f.pick(*SCALARS, HALF.times(2), I8.times(4)), f.pick(2, 3, 4, 4)
    size, is_store = type_.bits // 8, area.is_writable and f.chance(0.5)
    base, alignment = address(f, area, size * count)
    for index in f.rng.sample(range(count), count):
        at, known = f.advance(base, index, type_), min(alignment, alignment_at(index * size))
        if is_store:
            store_to(f, operand(f, type_, 0), at, known)
        else:
            observe(f, load_from(f, type_, at, known))
        if f.chance(0.2):
            access(f)


def small(f: Function, type_: Type) -> Value:
    extended = f.resize(f.resize(leaf(f, I32), integer(3)), type_, f.pick("zext", "sext"))
    return f.freeze(extended) if f.chance(0.6) else extended


def indexed(f: Function) -> None:
    """An access whose index has flags and constants for an optimiser to take apart, made if it is in range."""
    area, type_ = f.rng.choice(f.areas), f.rng.choice(SCALARS)
    size = type_.bits // 8
    chain = Chain(f, small(f, f.pick(I8, I16, I32, I32, I32, I64)))
    chain.grow(partial(small, f), f.pick(I16, I32, I64, I64))
    before = f.rng.randrange(AREA_BYTES // size // 2)
    is_safe = f.binary("icmp ult", f.binary("add", f.freeze(chain.twin), before), AREA_BYTES // size)
    if chain.is_apart:
        index, is_safe = chain.value, f.binary("and", is_safe, chain.holds)
    else:  # The flags of the ops that are not used must not rub off on those that are.
        index = chain.twin
        observe(f, f.select(chain.holds, chain.value, leaf(f, index.type)))
    with f.only_if(is_safe):
        at = f.advance(f.advance(area.start, before, type_), index, type_, f.pick("", "inbounds"))
        touch(f, area, type_, at, size)


def far_indexed(f: Function) -> None:
    """The same with an index of any size, from a base that is as far the other way."""
    area, type_ = f.rng.choice(f.areas), f.rng.choice(SCALARS)
    narrow = f.pick(I16, I32, I32, I32)
    edge = (f.pick(0, 1, 1) << (narrow.width - 1)) - f.pick(0, 4, 8)
    chain = Chain(f, f.freeze(f.binary("add", f.binary("and", leaf(f, narrow), 7), edge)))
    chain.grow(partial(f.pick(small, small, leaf), f), f.pick(narrow, I64))
    back = f.binary("sub", constant(I64, f.rng.randrange(8)), f.resize(f.freeze(chain.twin), I64, "sext"))
    with f.only_if(chain.holds):
        touch(f, area, type_, f.advance(f.advance(area.start, back, type_), chain.value, type_), type_.bits // 8)


def same_place(f: Function) -> None:
    """One offset in several areas, which may be the same memory."""
    type_, offset = f.rng.choice(SCALARS), 8 * f.rng.randrange(2)
    for area in f.rng.choices(f.areas, k=f.rng.randint(3, 6)):
        touch(f, area, type_, f.advance(area.start, offset), 8)


def by_fields(f: Function) -> None:
    """Through a getelementptr with several indices."""
    area, record = f.rng.choice(f.areas), structure(I8, I16, array(2, I32), FLOAT)
    row, column = (f.binary("and", operand(f, f.pick(I32, I64), 1), mask) for mask in (3, 1))
    path, type_ = f.pick(("i32 0", I8), ("i32 1", I16), (f"i32 2, {column}", I32), ("i32 3", FLOAT))
    at = f.emit(area.start.type, f"getelementptr inbounds {listed(array(4, record), area.start)}, i32 0, {row}, {path}")
    touch(f, area, type_, at, type_.bits // 8)


def masked(f: Function) -> None:
    area, type_ = f.rng.choice(f.areas), f.pick(I8.times(4), I32.times(4), I64.times(2), FLOAT.times(2))
    at, mask = aligned(*address(f, area, type_.bits // 8, is_aligned=True)), value(f, type_.of(I1))
    load, store = "masked.load", "masked.store"
    if f.chance(0.4):
        indices = f.binary("and", value(f, type_.of(I32)), 7)
        each = f.emit(area.start.type.times(type_.lanes), f"getelementptr {listed(type_.scalar, area.start, indices)}")
        load, store, at = "masked.gather", "masked.scatter", aligned(each, type_.width // 8)
    if area.is_writable and f.chance(0.5):
        f.do(f"call void @llvm.{store}({listed(plain_nan(f, value(f, type_)), at, mask)})")
    else:
        observe(f, f.intrinsic(load, type_, at, mask, operand(f, type_, 1)))


def partly_written(f: Function) -> None:
    """A copy carries uninitialised bytes along, and only the others are read."""
    first, second = (Area(f.slot(f.rng.choice(SHAPES), f", align {AREA_ALIGNMENT}")) for _ in range(2))
    type_ = f.rng.choice(SCALARS)
    size = type_.bits // 8
    offset = f.rng.randrange(16 // size) * size
    with f.only_if(is_written := f.freeze(value(f, I1))):
        store_to(f, value(f, type_), f.advance(first.start, offset), size)
    bulk(f, "memcpy", aligned(second.start, 16), aligned(first.start, 16), constant(I64, f.pick(16, 32)))
    with f.only_if(is_written):
        observe(f, load_from(f, type_, f.advance(second.start, offset), size))


def bulk(f: Function, name: str, to: Value, source: Value, length: Value) -> None:
    f.do(f"call void @llvm.{name}({listed(to, source, length)}, i1 0)")


def aligned(at: Value, alignment: int) -> Value:
    return Value(at.type, f"align {alignment} {at.name}")


def bulk_access(f: Function) -> None:
    size = f.pick(4, 8, 16, 32, f.rng.randint(1, 32))
    to = aligned(*address(f, writable(f), size))
    length = f.binary("urem", leaf(f, f.pick(I32, I64)), size + 1) if f.chance(0.2) else constant(I64, size)
    if f.chance(0.35):
        bulk(f, "memset", to, operand(f, I8, 0), length)
    else:
        bulk(f, "memmove", to, aligned(*address(f, f.rng.choice(f.areas), size)), length)


def new_stack_area(f: Function, *, has_lifetime: bool = False) -> Area:
    slot, length = f.slot(f.rng.choice(SHAPES), f", align {AREA_ALIGNMENT}"), constant(I64, AREA_BYTES)
    if has_lifetime:
        f.do(f"call void @llvm.lifetime.start({slot})")
    if f.areas and f.chance(0.7):
        bulk(f, "memcpy", aligned(slot, AREA_ALIGNMENT), aligned(f.rng.choice(f.areas).start, f.pick(4, 16)), length)
    else:
        bulk(f, "memset", aligned(slot, AREA_ALIGNMENT), operand(f, I8, 0), length)
    return Area(slot)


def alias(f: Function) -> None:
    """Another name for an area, or for one of two."""
    a, b, kind = f.rng.choice(f.areas), f.rng.choice(f.areas), f.pick("select", "branch", "table", "integer")
    if kind == "select" and a.start.type == b.start.type:
        start = f.select(value(f, I1), a.start, b.start)
    elif kind == "select":
        start = f.select(value(f, I1), generic(f, a), generic(f, b))
    elif kind == "table":
        table = f.slot(array(2, POINTER))
        for index, area in enumerate((a, b)):
            f.do(f"store {generic(f, area)}, {f.advance(table, index, POINTER)}")
        start = f.emit(POINTER, f"load ptr, {f.advance(table, f.binary('and', operand(f, I32, 1), 1), POINTER)}")
    elif kind == "integer":
        start = f.cast("inttoptr", f.cast("ptrtoint", generic(f, a), I64), POINTER)
    else:
        chosen = f.variable(generic(f, a))
        with f.only_if(value(f, I1)):
            f.write(chosen, generic(f, b))
            access(f)
        start = f.read(chosen)
    f.areas.append(Area(start, a.is_writable and b.is_writable, a.takes_atomics and b.takes_atomics))


def atomic(f: Function) -> None:
    areas = [area for area in f.areas if area.takes_atomics]
    if not areas:
        return
    type_, order = f.pick(I8, I16, I32, I32, I64), f.pick("monotonic", "monotonic", "seq_cst")
    at, _ = address(f, f.rng.choice(areas), type_.bits // 8, is_aligned=True)
    given = operand(f, type_, 1)
    if f.chance(0.15) and type_.width >= 16:
        # On small whole numbers, as a GPU's atomic may flush subnormal ones.
        type_ = {I16: HALF, I32: FLOAT, I64: DOUBLE}[type_]
        first, second = (f.cast("sitofp", f.binary("or", leaf(f, I8), 1), type_) for _ in range(2))
        store_to(f, first, at, type_.bits // 8)
        observe(f, f.emit(type_, f"atomicrmw {f.pick('fadd', 'fsub', 'fmax', 'fmin')} {at}, {second} {order}"))
    elif f.chance(0.25):
        expected = f.select(value(f, I1), load_from(f, type_, at, type_.bits // 8), leaf(f, type_))
        observe(f, f.emit(structure(type_, I1), f"cmpxchg {listed(at, expected, given)} {order} monotonic"))
    else:
        op = f.pick(*"xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap".split())
        observe(f, f.emit(type_, f"atomicrmw {op} {at}, {given} {order}"))


def observe_area(f: Function, area: Area) -> None:
    type_ = f.pick(I32, I64, I64, I128)
    for offset in range(0, AREA_BYTES, type_.bits // 8):
        if f.chance(0.7):
            observe(f, load_from(f, type_, f.advance(area.start, offset), alignment_at(offset)))
