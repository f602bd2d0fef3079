"""Random statements and control flow. Every loop ends."""

from collections.abc import Callable
from functools import partial

import memory
from expressions import leaf, loaded, observe, operand, value
from fast_math import FloatChain
from function import AREA_BYTES, Function
from promises import Chain, unknown_zero
from values import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    POINTER,
    Type,
    Value,
    constant,
    edge_bits,
    integer,
    listed,
    structure,
)


def statements(f: Function, size: int) -> None:
    while size > 0:
        share = f.rng.randint(1, size)
        if share > 1 and f.chance(0.5):
            f.attempt(partial(f.rng.choice(BRANCHES + LOOPS * (f.loop_depth < 2)), f, share - 1))
            size -= share
        else:
            f.attempt(
                partial(f.rng.choice(SIMPLE + [warp_op] * 6 * f.is_converged + [assembly] * 2 * f.is_for_nvidia), f)
            )
            size -= 1


def assignment(f: Function) -> None:
    variable = f.rng.choice(f.variables)
    f.write(variable, operand(f, variable.type, f.pick(0, 1)) if f.chance(0.4) else value(f, variable.type, 3))


def exchange(f: Function) -> None:
    """In a loop, this becomes block arguments that are passed to each other."""
    type_ = f.rng.choice(f.variables).type
    alike = [variable for variable in f.variables if variable.type == type_]
    old = [f.read(variable) for variable in alike]
    for variable, new in zip(alike, old[1:] + old[:1], strict=True):
        f.write(variable, new)
    f.values += old


def observation(f: Function) -> None:
    observe(f, value(f, f.pick(*f.types, I32, I64), 3))


def early_exit(f: Function) -> None:
    if f.exits and not f.is_converged:
        onward = f.name("onward")
        f.branch(f.binary("and", value(f, I1), value(f, I1)), f.rng.choice(f.exits), onward)
        f.start(onward)


def call(f: Function) -> None:
    if not f.helpers or f.loop_depth > 1:
        return
    helper = f.rng.choice(f.helpers)
    arguments = [f.binary("and", leaf(f, I32), 3), *(operand(f, type_, 1) for type_ in helper.scalars)]
    written = memory.writable(f)
    for way in helper.areas:
        area = written if f.chance(0.6) else f.rng.choice(f.areas) if way else memory.writable(f)
        arguments.append(Value(POINTER, f"{way} {memory.generic(f, area).name}"))
    callee, *others = (Value(POINTER, name) for name in helper.names)
    for other in others:
        callee = f.select(value(f, I1), callee, other)
    f.values.append(f.emit(helper.result, f"call {helper.result} {callee.name}({listed(*arguments)})"))
    observe(f, f.values[-1])


def warp_op(f: Function) -> None:
    everyone, kind = constant(I32, -1), f.pick("shuffle", "vote", "barrier")
    if kind == "shuffle":
        mode = f.pick("bfly", "idx", "down")
        operands = everyone, value(f, I32), f.binary("and", operand(f, I32, 0), 31), constant(I32, 31)
        result = f.intrinsic(f"nvvm.shfl.sync.{mode}.i32", I32, *operands)
    elif kind == "vote":
        result = f.intrinsic("nvvm.vote.ballot.sync", I32, everyone, value(f, I1))
    else:  # Each thread passes a value to another through shared memory.
        mailbox, thread = Value(Type("ptr addrspace(3)"), "@mailbox"), Value(I32, "%thread")
        f.do(f"store {value(f, I32)}, {f.advance(mailbox, thread, I32)}")
        f.do("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)")
        result = f.emit(I32, f"load i32, {f.advance(mailbox, f.binary('xor', thread, f.rng.randrange(4)), I32)}")
        f.do("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)")
    f.values.append(result)
    observe(f, result)


def assembly(f: Function) -> None:
    """It writes an output before it has read its inputs, and updates an operand in place."""
    if variables := [variable for variable in f.variables if variable.type == I32]:
        text = '"mov.b32 $0, 5; mad.lo.s32 $0, $0, $2, $1; add.s32 $1, $1, $2;", "=&r,=&r,r,1"'
        operands = listed(leaf(f, I32), operand(f, I32, 0))
        pair = f.emit(structure(I32, I32), f"call {structure(I32, I32)} asm {text}({operands})")
        for index in range(2):
            f.write(f.rng.choice(variables), f.member(pair, index))


def arm(f: Function, label: str, size: int, join: str) -> None:
    f.start(label)
    with f.scope(exits=[join]):
        statements(f, size)
    f.jump(join)


def if_else(f: Function, size: int) -> None:
    then, otherwise, join = f.name("then"), f.name("else"), f.name("join")
    if f.chance(0.3):
        second = f.name("second")
        f.branch(value(f, I1), *f.rng.sample([second, f.pick(then, otherwise)], 2))
        f.start(second)
        with f.scope():
            f.branch(value(f, I1, 1), then, otherwise)
    else:
        f.branch(value(f, I1), then, otherwise)
    share = f.rng.randint(0, size)
    arm(f, then, share, join)
    arm(f, otherwise, size - share, join)
    f.start(join)


def flag_then_test(f: Function, size: int) -> None:
    """A branch that the way to it decides."""
    flag = f.variable(operand(f, f.pick(I1, I8, I32), 0))
    number = edge_bits(f.rng, flag.type)
    with f.only_if(value(f, I1)):
        statements(f, size // 2)
        f.write(flag, constant(flag.type, number))
    f.values.append(f.read(flag))
    with f.only_if(f.binary(f.pick("icmp eq", "icmp ne", "icmp slt"), f.values[-1], number)):
        statements(f, size - size // 2)


def switch(f: Function, size: int) -> None:
    type_ = f.pick(I8, I16, I32, I32, I64, integer(5), integer(33), integer(128))
    first = f.pick(0, 0, -3, edge_bits(f.rng, type_))
    tested = f.binary("add", f.binary("and", value(f, type_), 15), first) if f.chance(0.7) else value(f, type_)
    numbers = {(first + f.rng.randrange(16)) % (1 << type_.width) for _ in range(f.pick(0, 1, 3, 6, 20))}
    numbers |= {edge_bits(f.rng, type_) for _ in range(f.pick(0, 0, 3))}
    labels = [f.name("case") for _ in range(f.rng.randint(1, 5))] + [f.name("join")]
    cases = " ".join(f"{constant(type_, number)}, label %{f.rng.choice(labels)}" for number in sorted(numbers))
    f.do(f"switch {tested}, label %{f.rng.choice(labels)} [{cases}]")
    for label, following in zip(labels, labels[1:], strict=False):
        arm(f, label, -(-size // (len(labels) - 1)), f.pick(following, labels[-1], labels[-1]))
    f.start(labels[-1])


def lifetime(f: Function, size: int) -> None:
    with f.scope(is_uniform=True):
        area = memory.new_stack_area(f, has_lifetime=True)
        f.areas += [area] * 3
        statements(f, size)
        memory.observe_area(f, area)
        f.do(f"call void @llvm.lifetime.end({area.start})")


def loop(f: Function, first: Value, goes_on: Callable[[Value], Value], step: Callable[[Value], Value],
         body: Callable[[Value], None], *, may_be_empty: bool, is_uniform: bool) -> None:  # fmt: skip
    counter = f.variable(first)
    header, inside, latch, done = map(f.name, ("header", "body", "latch", "done"))
    tests_first = may_be_empty or f.chance(0.5)
    f.jump(header)
    f.start(header)
    current = f.read(counter)
    f.branch(goes_on(current), inside, done) if tests_first else f.jump(inside)
    f.start(inside)
    with f.scope(is_uniform=is_uniform, exits=[latch, done], is_loop=True):
        body(current)
    f.jump(latch)
    f.start(latch)
    following = step(current)
    f.write(counter, following)
    f.jump(header) if tests_first else f.branch(goes_on(following), header, done)
    f.start(done)
    if first.type.width:
        f.values.append(f.pick(current, f.read(counter)))


def counted_loop(f: Function, size: int) -> None:
    type_, trips, by = f.pick(I8, I16, I32, I32, I32, I64), f.rng.randint(1, 5), f.pick(1, 1, 1, 2, 4, 3, -1, -2)
    start, top = f.pick(0, 0, 0, 1, 8, -3, edge_bits(f.rng, type_)), 1 << (type_.width - 1)
    ends = start, start + trips * by
    stays_signed, stays_unsigned = all(-top <= n < top for n in ends), all(0 <= n < 2 * top for n in ends)
    order = "lt" if by > 0 else "gt"
    predicate = f.pick("ne", *[f"s{order}"] * 2 * stays_signed, *[f"u{order}"] * stays_unsigned)
    add = f.pick("add", *["add nsw"] * 2 * stays_signed, *["add nuw"] * (stays_unsigned and by > 0))
    bound, is_constant = constant(type_, ends[1]), f.chance(0.6)
    if not is_constant:
        bound = f.binary("add", f.binary("mul", f.binary("urem", leaf(f, type_), trips + 1), by), start)

    def body(index: Value) -> None:
        f.values.append(index)
        if f.chance(0.4):
            area, element = f.rng.choice(f.areas), f.pick(I8, I32, I64)
            memory.touch(f, area, element, f.advance(area.start, f.binary("and", index, 7), element), element.bits // 8)
        if f.chance(0.3):  # Accesses alone, as only such a loop's are taken out of it.
            for _ in range(f.pick(1, 2, 3)):
                memory.access(f)
        else:
            statements(f, size)

    loop(f, constant(type_, start), lambda i: f.binary(f"icmp {predicate}", i, bound), lambda i: f.binary(add, i, by),
         body, may_be_empty=not is_constant, is_uniform=is_constant)  # fmt: skip


def flagged(f: Function) -> None:
    """Short chains of ops with flags, on raw inputs, so that some thread is near each edge."""

    def raw(type_: Type) -> Value:
        return loaded(f, type_, 0)

    for _ in range(f.rng.randint(2, 5)):
        if f.chance(0.35):
            floats = FloatChain(f, f.pick(FLOAT, FLOAT, DOUBLE, HALF), raw)
            observe(f, floats.disagrees())
            observe(f, floats.twin)
        else:
            chain = Chain(f, raw(f.pick(I8, I8, I8, I16, I32, I64)))
            chain.crowd(raw)
            observe(f, f.select(chain.holds, chain.value, constant(chain.value.type, 0)))


def sweep(f: Function, _size: int) -> None:
    """A loop short enough to be unrolled, whose index is linear in its counter. Its ops may wrap unless they promise."""
    area, type_, by = f.rng.choice(f.areas), f.pick(I32, I32, I64), f.pick(1, 1, 1, 2, -1)
    wrap = f.pick("nsw", "nsw", "nuw" if by > 0 else "nsw", "")
    start = 24 if wrap else f.pick(24, (1 << (type_.width - 1)) - 3, -3)
    trips = f.pick(constant(type_, f.rng.randint(1, 10)), *[f.binary("urem", leaf(f, type_), 11)] * 3)
    scale = f.pick(constant(type_, 1), f.binary("add", f.binary("and", leaf(f, type_), 1), 1))
    first = f.pick(constant(type_, start), f.binary("add", unknown_zero(f, type_), start))
    bound = f.binary("add", f.binary("mul", trips, by), first)
    least = f.binary("mul", scale, start - 10 * (by < 0))
    predicate = f.pick("ne", f"{wrap[1]}{'lt' if by > 0 else 'gt'}") if wrap else "ne"
    total = f.variable(constant(I8, 0))

    def body(i: Value) -> None:
        index = f.binary(f"sub {f.pick(wrap, wrap, '')}", f.binary(f"mul {wrap}", i, scale), least)
        at = f.advance(area.start, f.resize(index, I64, "zext" if wrap == "nuw" else f.pick("zext", "sext")))
        f.write(total, f.binary("add", f.binary("mul", f.read(total), 3), f.emit(I8, f"load i8, {at}")))
        if area.is_writable and f.chance(0.4):
            f.do(f"store {f.read(total)}, {at}")

    loop(f, first, lambda i: f.binary(f"icmp {predicate}", i, bound), lambda i: f.binary(f"add {wrap}", i, by), body,
         may_be_empty=True, is_uniform=False)  # fmt: skip
    observe(f, f.read(total))


def pointer_loop(f: Function, size: int) -> None:
    area, element = f.rng.choice(f.areas), f.rng.choice(memory.SCALARS)
    end = f.advance(area.start, f.rng.randint(1, AREA_BYTES // 8), element, "inbounds")
    test = f.pick("icmp ne", "icmp ult")

    def body(at: Value) -> None:
        memory.touch(f, area, element, at, element.bits // 8)
        statements(f, size - 1)

    loop(f, area.start, lambda at: f.binary(test, at, end), lambda at: f.advance(at, 1, element, "inbounds"), body,
         may_be_empty=False, is_uniform=True)  # fmt: skip


def gotos(f: Function, size: int) -> None:
    """Blocks that jump to each other at random, so often irreducibly, until their fuel is spent."""
    fuel, labels, done = f.variable(constant(I32, 6)), [f.name("goto") for _ in range(f.pick(2, 3, 4))], f.name("done")
    f.branch(value(f, I1), *f.rng.sample(labels, 2))
    for label in labels:
        f.start(label)
        left, onward = f.binary("sub", f.read(fuel), 1), f.name("onward")
        f.write(fuel, left)
        f.branch(f.binary("icmp sgt", left, 0), onward, done)
        f.start(onward)
        with f.scope(exits=labels, is_loop=True):
            statements(f, -(-size // len(labels)))
            condition = constant(I1, 1) if f.chance(0.15) else value(f, I1)
            f.branch(condition, f.rng.choice(labels), f.pick(*labels, done))
    f.start(done)


SIMPLE: list[Callable[[Function], None]] = [
    *[assignment] * 10,
    *[observation] * 4,
    *[memory.access] * 5,
    *[flagged] * 3,
    *[call, early_exit, exchange, memory.indexed, memory.far_indexed, memory.neighbours] * 2,
    *[
        memory.same_place,
        memory.by_fields,
        memory.masked,
        memory.partly_written,
        memory.bulk_access,
        memory.alias,
        memory.atomic,
    ],
]
BRANCHES: list[Callable[[Function, int], None]] = [if_else, if_else, if_else, flag_then_test, switch, lifetime]
LOOPS: list[Callable[[Function, int], None]] = [
    counted_loop,
    counted_loop,
    counted_loop,
    sweep,
    sweep,
    pointer_loop,
    gotos,
]
