"""built_ins.py FOLDER TARGET...: OpenCL's built-in functions, as they are expanded, against the executor's own."""

import sys
from pathlib import Path

from commands import run
from routes import OPENCL, THREADS, differences, operands

DTYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "float": "f4",
    "double": "f8",
}
ROUNDINGS = ["_rte", "_rtz", "_rtp", "_rtn"]
# The errors that the specification allows, in ulps.
MATH = {
    0: "ceil floor trunc round rint fabs logb sign",
    2: "cbrt log1p rsqrt degrees radians",
    3: "exp exp2 exp10 expm1 log log2 log10 sqrt",
    4: "acos acosh asin asinh cos cosh cospi sin sinh sinpi",
    6: "acospi asinpi atan atanh atanpi tan tanh tanpi",
    16: "erf erfc",
}
MATH_OF_TWO = {0: "copysign fdim fmod remainder nextafter step", 4: "hypot", 6: "atan2 atan2pi", 16: "pow"}
RELATIONS = "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered"


def integer_cases(scalar, n):
    two = "abs_diff add_sat sub_sat hadd rhadd min max mul_hi rotate"
    yield from ((f"{name}(a)", 0) for name in ("abs", "clz", "ctz", "popcount"))
    yield from ((f"{name}(a, b)", 0) for name in two.split())
    yield from ((f"{name}(a, b, c)", 0) for name in ("mad_hi", "mad_sat", "bitselect", "select"))
    yield "clamp(a, min(b, c), max(b, c))", 0
    yield from ((f"convert_{other}{n}_sat(a)", 0) for other in DTYPES if DTYPES[other][0] != "f")
    for mode in ROUNDINGS:
        yield f"as_int{n}(convert_float{n}{mode}(a))", 0
        yield f"as_long{n}(convert_double{n}{mode}(a))", 0
    if n:
        yield "shuffle2(a, b, convert_u" + scalar.lstrip("u") + n + "(c))", 0
    elif scalar in ("int", "uint", "long", "ulong"):
        for kind in ("reduce", "scan_inclusive", "scan_exclusive"):
            yield from ((f"work_group_{kind}_{name}(a)", 0) for name in ("add", "min", "max"))
        yield "work_group_broadcast(a, 77)", 0


def float_cases(scalar, n):
    yield from ((f"{name}(a)", ulps) for ulps, names in MATH.items() for name in names.split())
    yield from ((f"{name}(a, b)", ulps) for ulps, names in MATH_OF_TWO.items() for name in names.split())
    yield from ((f"{name}(a, b)", 0) for name in f"fmin fmax maxmag minmag {RELATIONS}".split())
    yield from ((f"{name}(a)", 0) for name in ("isfinite", "isinf", "isnan", "isnormal", "ilogb"))
    yield from [("fma(a, b, c)", 0), ("ldexp(a, k)", 0), ("pown(a, k)", 16), ("rootn(a, k)", 16)]
    yield from [
        ("powr(a, b)", 16),
        ("tgamma(finite)", 16),
        ("clamp(a, fmin(b, c), fmax(b, c))", 0),
        ("sincos(a, &t)", 4),
        ("(sincos(a, &t), t)", 4),
    ]
    for name, second in ("fract", "t"), ("modf", "t"), ("frexp", "k"):
        yield from [(f"{name}(a, &{second})", 0), (f"({name}(finite, &{second}), {second})", 0)]
    yield from [("remquo(a, b, &k)", 0), ("(remquo(a, b, &k), k)", 0)]
    for mode in ROUNDINGS:
        yield from (
            (f"convert_{other}{n}_sat{mode}(a)", 0) for other in ("char", "ushort", "int", "uint", "long", "ulong")
        )
        yield f"convert_float{n}{mode}(a)", 0
        yield f"(vstore_half{n}{mode}(a, 0, (half*)h), vload_half{n}(0, (half*)h))", 0
    if n:
        yield from [
            (f"({scalar}{n})(length(fmin(a, INFINITY)))", 3),
            (f"({scalar}{n})(distance(finite, fmin(b, INFINITY)))", 3),
        ]
        yield "normalize(finite)", 4


def check(folder, target, scalar, lanes):
    n = str(lanes) if lanes > 1 else ""
    cases = list((float_cases if DTYPES[scalar][0] == "f" else integer_cases)(scalar, n))
    load = (lambda row: f"vload{n}(i + {row * THREADS}, in)") if n else (lambda row: f"in[i + {row * THREADS}]")
    lines = [
        f"kernel void test(global const {scalar}* in, global {scalar}{n}* out) {{",
        "size_t i = get_global_id(0); ushort4 room; ushort4* h = &room;",
        f"{scalar}{n} a = {load(0)}, b = {load(1)}, c = {load(2)}, t; int{n} k;",
        f"{scalar}{n} finite = clamp(a, ({scalar})-25, ({scalar})25);",
    ]
    for row, (text, _) in enumerate(cases):
        lines.append(f"k = (int)i % 23 - 11; out[i + {row * THREADS}] = convert_{scalar}{n}({text});")
    source = folder / f"{scalar}{n}.cl"
    source.write_text("\n".join([*lines, "}"]))
    module = source.with_suffix(".ll")
    run("clang", *OPENCL, "-O1", "-S", "-emit-llvm", source, "-o", module)
    return differences(module, target, operands(DTYPES[scalar], lanes, 1), cases, DTYPES[scalar], lanes)


folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
types = [("char", 1), ("uchar", 4), ("short", 2), ("int", 1), ("uint", 1), ("long", 2), ("ulong", 1)]
types += [("float", 1), ("float", 2), ("double", 1)]
faults = [fault for target in sys.argv[2:] for type in types for fault in check(folder, target, *type)]
sys.exit("\n".join(faults) or None)
