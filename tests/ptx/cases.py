"""Small functions of LLVM IR, one for each op and type, that matrix.py compiles and runs.

A case reads %a, %b and %c, may use the 64 bytes at %m, and defines %r. None gives poison, and where LLVM leaves a
result open (which NaN, which zero from minnum), the case or its caller removes the difference.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
INTEGERS = ["i1", "i7", "i8", "i16", "i24", "i32", "i48", "i64", "i96", "i128", "i256"]
INTEGER_VECTORS = ["<2 x i8>", "<4 x i8>", "<3 x i16>", "<4 x i16>", "<2 x i64>"]
FLOAT_VECTORS = ["<2 x half>", "<4 x bfloat>", "<3 x float>"]


class Case(NamedTuple):
    operand: str
    result: str
    body: str


def scalar(type_: str) -> str:
    return type_.strip("<>").split()[-1]


def lanes(type_: str) -> int:
    return int(type_[1:].split()[0]) if type_.startswith("<") else 1


def width(type_: str) -> int:
    return FLOATS.get(scalar(type_)) or int(scalar(type_)[1:])


def bits(type_: str) -> int:
    return lanes(type_) * width(type_)


def like(type_: str, element: str) -> str:
    return re.sub(r"\w+(>?)$", element + r"\1", type_)


def splat(type_: str, value: object) -> str:
    return f"splat ({scalar(type_)} {value})" if type_.startswith("<") else str(value)


def call(name: str, result: str, *arguments: str) -> str:
    return f"call {result} @llvm.{name}({', '.join(arguments)})"


def integer_cases(t: str) -> Iterator[Case]:
    a, b, c, flag = f"{t} %a", f"{t} %b", f"{t} %c", like(t, "i1")
    for op in ("add", "sub", "mul", "and", "or", "xor"):
        yield Case(t, t, f"%r = {op} {a}, %b")
    for predicate in ("eq", "ne", "slt", "sge", "ult", "ugt"):
        yield Case(t, like(t, "i8"), f"%f = icmp {predicate} {a}, %b; %r = sext {flag} %f to {like(t, 'i8')}")
    yield Case(t, t, f"%f = icmp sle {a}, %b; %r = select {flag} %f, {b}, {c}")
    for name in ("smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"):
        yield Case(t, t, "%r = " + call(name, t, a, b))
    for name in ("abs", "ctlz", "cttz"):
        yield Case(t, t, "%r = " + call(name, t, a, "i1 0"))
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (width(t) % 16 == 0):
        yield Case(t, t, "%r = " + call(name, t, a))
    for name in ("fshl", "fshr"):
        yield Case(t, t, "%r = " + call(name, t, a, b, c))
        for thirds in (1, 2):
            yield Case(t, t, "%r = " + call(name, t, a, b, f"{t} {splat(t, width(t) * thirds // 3)}"))
    for name in ("scmp", "ucmp"):
        yield Case(t, like(t, "i8"), "%r = " + call(name, like(t, "i8"), a, b))
    for name in ("sadd", "uadd", "ssub", "usub", "smul", "umul"):
        pair = f"{{{t}, {flag}}}"
        body = f"%p = {call(name + '.with.overflow', pair, a, b)}; %v = extractvalue {pair} %p, 0"
        yield Case(t, t, f"{body}; %f = extractvalue {pair} %p, 1; %r = select {flag} %f, {c}, {t} %v")
    if width(t) > 1:
        yield from shift_and_division_cases(t)


def shift_and_division_cases(t: str) -> Iterator[Case]:
    distance = f"%n = urem {t} %b, {splat(t, width(t))}"
    for op in ("shl", "lshr", "ashr"):
        yield Case(t, t, f"{distance}; %r = {op} {t} %a, %n")
        yield Case(t, t, f"%r = {op} {t} %a, {splat(t, width(t) * 3 // 4)}")
    for name in ("sshl.sat", "ushl.sat"):
        yield Case(t, t, f"{distance}; %r = " + call(name, t, f"{t} %a", f"{t} %n"))
    safe = f"%u = add {t} %b, {splat(t, 1)}; %z = icmp ult {t} %u, {splat(t, 2)}"
    safe += f"; %d = select {like(t, 'i1')} %z, {t} {splat(t, 3)}, {t} %b"
    for op in ("udiv", "sdiv", "urem", "srem"):
        yield Case(t, t, f"{safe}; %r = {op} {t} %a, %d")
        for divisor in (7, 8, -10, -16) if lanes(t) == 1 and width(t) <= 128 else (14,):
            yield Case(t, t, f"%r = {op} {t} %a, {splat(t, divisor)}")


def float_cases(t: str) -> Iterator[Case]:
    a, b, c, flag = f"{t} %a", f"{t} %b", f"{t} %c", like(t, "i1")
    for op in ("fadd", "fsub", "fmul", "fdiv"):
        yield Case(t, t, f"%r = {op} {a}, %b")
    yield Case(t, t, f"%r = fdiv {t} {splat(t, 1.0)}, %a")
    yield Case(t, t, f"%r = fneg {a}")
    for predicate in ("oeq", "one", "olt", "oge", "ord", "ueq", "une", "ule", "ugt", "uno"):
        yield Case(t, t, f"%f = fcmp {predicate} {a}, %b; %r = select {flag} %f, {b}, {c}")
    for name in ("fabs", "floor", "ceil", "trunc", "rint", "round", "roundeven"):
        yield Case(t, t, "%r = " + call(name, t, a))
    for name in ("copysign", "minimum", "maximum", "minimumnum", "maximumnum"):
        yield Case(t, t, "%r = " + call(name, t, a, b))
    for name in ("minnum", "maxnum"):
        yield Case(t, t, f"%x = {call(name, t, a, b)}; %r = fadd {t} %x, zeroinitializer")
    yield Case(t, t, "%r = " + call("fma", t, a, b, c))
    for classes in (0x3, 0x204, 0x60, 0x108, 0x1F8, 0x2D2):
        test = call("is.fpclass", flag, a, f"i32 {classes}")
        yield Case(t, like(t, "i8"), f"%f = {test}; %r = zext {flag} %f to {like(t, 'i8')}")


def conversion_cases() -> Iterator[Case]:
    for source in INTEGERS:
        for result in INTEGERS:
            for op in ["zext", "sext"] * (width(source) < width(result)) + ["trunc"] * (width(source) > width(result)):
                # The addition leaves arbitrary bits above a narrow integer.
                yield Case(source, result, f"%s = add {source} %a, %b; %r = {op} {source} %s to {result}")
    for real in FLOATS:
        for other in FLOATS:
            if width(real) != width(other):
                yield Case(
                    real, other, f"%r = {'fpext' if width(real) < width(other) else 'fptrunc'} {real} %a to {other}"
                )
        for integer in ("i1", "i8", "i16", "i32", "i48", "i64", "i128", "i256"):
            for sign in "su":
                yield Case(integer, real, f"%r = {sign}itofp {integer} %a to {real}")
                yield Case(real, integer, "%r = " + call(f"fpto{sign}i.sat", integer, f"{real} %a"))
    for narrow in ("<2 x half>", "<4 x bfloat>"):
        yield Case(like(narrow, "float"), narrow, f"%r = fptrunc {like(narrow, 'float')} %a to {narrow}")
        yield Case(narrow, like(narrow, "float"), f"%r = fpext {narrow} %a to {like(narrow, 'float')}")


def vector_cases() -> Iterator[Case]:
    for family in (
        ["i16", "<2 x i8>", "<16 x i1>", "<1 x i16>", "<4 x i4>"],
        ["i48", "<3 x i16>", "<6 x i8>", "<2 x i24>"],
        ["i64", "<2 x i32>", "<4 x i16>", "<8 x i8>"],
        ["i128", "<2 x i64>", "<4 x i32>", "<16 x i8>"],
    ):
        for t in family:
            for other in family:
                body = f"%s = add {t} %a, %b; %x = bitcast {t} %s to {other}; %y = mul {other} %x, %x"
                yield Case(t, t, f"{body}; %r = bitcast {other} %y to {t}")
    for t in ("<2 x i8>", "<8 x i8>", "<4 x i16>", "<5 x i32>", "<2 x i128>"):
        count, element = lanes(t), scalar(t)
        index = f"%e = extractelement {t} %b, i32 1; %k = urem {element} %e, {count}"
        yield Case(t, element, f"{index}; %r = extractelement {t} %a, {element} %k")
        yield Case(t, t, f"{index}; %r = insertelement {t} %a, {element} %e, {element} %k")
        yield Case(t, t, f"{index}; %r = insertelement {t} %a, {element} %e, i32 {count - 1}")
        for length, step in ((count, 3), (2, 1), (3, 7)):
            mask = ", ".join(f"i32 {(i * step + 1) % (2 * count)}" for i in range(length))
            yield Case(t, f"<{length} x {element}>", f"%r = shufflevector {t} %a, {t} %b, <{length} x i32> <{mask}>")
        for name in ("add", "xor", "smax", "umin"):
            yield Case(t, element, "%r = " + call(f"vector.reduce.{name}", element, f"{t} %a"))
        active, flag = f"%f = icmp slt {t} %a, %b", like(t, "i1")
        store = call("masked.store", "void", f"{t} %a", "ptr align 16 %m", f"{flag} %f")
        load = call("masked.load", t, "ptr align 16 %m", f"{flag} %g", f"{t} %c")
        yield Case(t, t, f"{active}; {store}; %g = icmp ult {t} %a, %c; %r = {load}")


def memory_cases() -> Iterator[Case]:
    for t in ("i16", "i24", "i64", "i128", "double", "<3 x i8>", "<16 x i1>", "<8 x half>", "<7 x i32>", "<2 x i128>"):
        for offset in (1, 2, 4, 16):
            place = f"%p = getelementptr i8, ptr %m, i64 {offset}"
            yield Case(
                t, t, f"{place}; store {t} %a, ptr %p, align {offset}; %r = load volatile {t}, ptr %p, align {offset}"
            )
    fill = (
        "store i256 %a, ptr %m; %q = getelementptr i8, ptr %m, i64 32; store i256 %b, ptr %q; %k = trunc i256 %c to i64"
    )
    for alignment in (1, 4, 16):
        low, high = f"ptr align {alignment} %m", f"ptr align {alignment} %p"
        start = f"{fill}; %p = getelementptr i8, ptr %m, i64 {alignment}; %n = urem i64 %k, 48; %v = trunc i64 %k to i8"
        for length in ("i64 %n", "i64 23", "i64 47"):
            for transfer in (("memmove", low, high), ("memmove", high, low), ("memset", high, "i8 %v")):
                yield Case(
                    "i256",
                    "i64",
                    f"{start}; {call(transfer[0], 'void', *transfer[1:], length, 'i1 0')}; %r = add i64 %n, 0",
                )
        copy = call("memcpy", "void", low, f"ptr align {alignment} %q", "i64 %h", "i1 0")
        yield Case("i256", "i64", f"{start}; %h = and i64 %n, 31; {copy}; %r = add i64 %h, 0")


def atomic_cases() -> Iterator[Case]:
    integer_ops = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"
    orderings = ["monotonic", 'syncscope("block") acquire', 'syncscope("device") release', "acq_rel", "seq_cst"]
    for t in ("i8", "i16", "i32", "i64"):
        size = width(t) // 8
        start = f"store i128 -2, ptr %m; %p = getelementptr {t}, ptr %m, i64 1; store atomic {t} %a, ptr %p release, align {size}"
        for i, op in enumerate(integer_ops.split()):
            yield Case(t, t, f"{start}; %r = atomicrmw {op} ptr %p, {t} %b {orderings[i % 5]}")
        for expected in ("%a", "%b"):
            exchange = (
                f"%x = cmpxchg ptr %p, {t} {expected}, {t} %c acq_rel acquire; %f = extractvalue {{{t}, i1}} %x, 1"
            )
            reload = f"fence seq_cst; %o = load atomic {t}, ptr %p seq_cst, align {size}"
            yield Case(t, t, f"{start}; {exchange}; {reload}; %s = sext i1 %f to {t}; %r = xor {t} %o, %s")
    for t in ("half", "bfloat", "double", "<2 x half>"):
        for op in ("fadd", "fsub", "fmaximum"):
            body = f"store {t} %a, ptr %m; %o = atomicrmw {op} ptr %m, {t} %b monotonic"
            yield Case(t, t, f"{body}; %r = load {t}, ptr %m; store {t} zeroinitializer, ptr %m")


def control_cases() -> Iterator[Case]:
    for t in ("i1", "i8", "i64", "i128", "<4 x i16>", "<3 x i32>"):
        # The values go round, so the moves on the back edge form a cycle; and one is used after the loop.
        phis = "; ".join(f"%{x} = phi {t} [%{first}, %0], [%{last}, %loop]" for x, first, last in ("xay", "ybz", "zcx"))
        count = "%i = phi i32 [0, %0], [%j, %loop]; %j = add i32 %i, 1; %f = icmp ult i32 %j, %n"
        bound = "%v = load volatile i32, ptr %m; %n = add i32 %v, 5"
        yield Case(
            t,
            t,
            f"{bound}; br label %loop; loop:; {phis}; {count}; br i1 %f, label %loop, label %end; end:; %r = sub {t} %x, %z",
        )
    for t in ("i8", "i32", "i64", "i128"):
        for values in ([1, -1], [-3, -2, -1, 0, 1, 2, 4, 5, 7], [-128, -90, -2, 0, 1, 3, 64, 127]):
            targets = " ".join(f"{t} {value}, label %b{i % 3}" for i, value in enumerate(values))
            blocks = "; ".join(f"b{i}:; %s{i} = mul {t} %b, {i + 2}; br label %end" for i in range(3))
            merge = f"%r = phi {t} [%c, %0], [%s0, %b0], [%s1, %b1], [%s2, %b2]"
            yield Case(t, t, f"switch {t} %a, label %end [{targets}]; {blocks}; end:; {merge}")


GROUPS: dict[str, list[Case]] = {
    **{t: list(integer_cases(t)) for t in INTEGERS},
    **{re.sub(r"\W", "", t): list(integer_cases(t)) for t in INTEGER_VECTORS},
    **{re.sub(r"\W", "", t): list(float_cases(t)) for t in [*FLOATS, *FLOAT_VECTORS]},
    "conversions": list(conversion_cases()),
    "vectors": list(vector_cases()),
    "memory": list(memory_cases()),
    "atomics": list(atomic_cases()),
    "control": list(control_cases()),
}
