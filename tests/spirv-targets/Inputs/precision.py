"""precision.py FOLDER API [COUNT]: the errors of compiled math, in units of the last place, against NumPy's long double.

It prints the greatest error of each function, and fails if one is beyond its bound. Devices may flush subnormal numbers,
so only division and the square root, which are expanded, get them.
"""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

# For LLVM's intrinsics: the bound, which is never above OpenCL's; the greatest argument's exponent; the reference.
FUNCTIONS = {
    "exp": (2, 6, np.exp),
    "exp2": (2, 6, np.exp2),
    "exp10": (2, 5, lambda x: 10**x),
    "log": (2, 120, np.log),
    "log2": (2, 120, np.log2),
    "log10": (2, 120, np.log10),
    "sin": (2, 120, np.sin),
    "cos": (2, 120, np.cos),
    "tan": (4, 120, np.tan),
    "asin": (2, 0, np.arcsin),
    "acos": (2, 0, np.arccos),
    "atan": (2, 30, np.arctan),
    "sinh": (3, 6, np.sinh),
    "cosh": (4, 6, np.cosh),
    "tanh": (2, 4, np.tanh),
    "atan2": (3, 30, np.arctan2),
    "pow": (4, 3, np.power),
}
ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "rint": np.rint}
TYPES = {"float": np.float32, "double": np.float64}


def kernel(type_, instructions, prologue):
    lines = [f"%{name} = load {type_}, ptr addrspace(1) %at{i}" for i, name in enumerate("abc")]
    places = [f"%at{i} = getelementptr [{count} x {type_}], ptr addrspace(1) %in, i64 {i}, i64 %i" for i in range(3)]
    head = f"define {prologue[0]} void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{\n{prologue[1]}"
    tail = f"%to = getelementptr {type_}, ptr addrspace(1) %out, i64 %i\nstore {type_} %r, ptr addrspace(1) %to"
    return "\n".join([head, *places, *lines, f"%r = {instructions}", tail, "ret void\n}", prologue[2]])


CUDA = (
    "ptx_kernel",
    "%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n%g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()\n"
    "%s = shl i32 %g, 6\n%n = or i32 %s, %t\n%i = zext i32 %n to i64",
    "",
)
OPENCL = "spir_kernel", "%i = call i64 @_Z13get_global_idj(i32 0)", "declare i64 @_Z13get_global_idj(i32)"


def compute(type_, instruction, inputs, source=CUDA):
    (folder / "k.ll").write_text(kernel(type_, instruction, source))
    np.save(folder / "in.npy", inputs)
    np.save(folder / "out.npy", inputs[0])
    launch = f"--on {api} --grid {count // 64} --block 64 in:in.npy inout:out.npy"
    subprocess.run(["skerry", "run", "k.ll", *launch.split()], cwd=folder, check=True)
    return np.load(folder / "out.npy")


def call(type_, name, arity):
    return f"call {type_} @llvm.{name}({', '.join(f'{type_} %{x}' for x in 'abc'[:arity])})"


def numbers(dtype, least, greatest):
    """Half of them are near 1, where most arguments are."""
    shape = 3, count
    exponents = np.where(random.random(shape) < 0.5, random.integers(least, greatest, shape), min(greatest - 1, 0))
    values = np.ldexp(random.uniform(1, 2, shape) * random.choice([-1, 1, 1], shape), exponents).astype(dtype)
    special = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan], dtype)
    return np.where(random.random(shape) < 0.1, random.choice(special, shape), values)


def judge(name, got, exact, bound):
    nearest = exact.astype(got.dtype)
    is_same = (got == nearest) & (np.signbit(got) == np.signbit(nearest)) | np.isnan(got) & np.isnan(nearest)
    errors = np.nan_to_num(abs(got - exact) / np.spacing(abs(nearest)), nan=np.inf)
    if bound == 0:
        worst = np.where(is_same, 0, np.inf).max()
    else:
        is_tiny = abs(exact) < np.finfo(got.dtype).smallest_normal
        worst = np.where(is_same & ~np.isfinite(errors) | is_tiny, 0, errors).max()
    print(f"{name:28}{'exact' if worst == 0 else f'{worst:.2f}'}{'  TOO MUCH' * bool(worst > bound)}", flush=True)
    return worst <= bound


def fused(a, b, c):
    """A long double that rounds to the exact result: that result rounded to odd, at 60 bits."""
    if not np.isfinite([a, b, c]).all() or a * np.longdouble(b) == 0:
        return a * np.longdouble(b) + c
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    shift = abs(exact.numerator).bit_length() - exact.denominator.bit_length() - 60
    kept, rest = divmod(abs(exact) / Fraction(2) ** shift, 1)
    return np.ldexp(np.longdouble(np.uint64(kept | bool(rest))), shift) * (-1 if exact < 0 else 1)


def check(type_, dtype):
    info = np.finfo(dtype)
    a, b, _ = inputs = numbers(dtype, info.minexp - info.nmant, info.maxexp)
    yield judge(f"{type_} fdiv", compute(type_, f"fdiv {type_} %a, %b", inputs), a / b, 0)
    yield judge(f"{type_} sqrt", compute(type_, call(type_, "sqrt", 1), inputs), np.sqrt(a), 0)
    a, b, c = inputs = numbers(dtype, -30, info.maxexp)
    c[::3] = -a[::3] * b[::3]
    exact = np.array([fused(*each) for each in inputs.T])
    yield judge(f"{type_} fma", compute(type_, call(type_, "fma", 3), inputs), exact, 0)
    if type_ == "float":
        a, b, _ = (inputs := numbers(dtype, info.minexp, info.maxexp)).astype(np.longdouble)
        yield judge("float fdiv, from OpenCL", compute(type_, "fdiv float %a, %b", inputs, OPENCL), a / b, 2.5)
        yield judge("float sqrt, from OpenCL", compute(type_, call(type_, "sqrt", 1), inputs, OPENCL), np.sqrt(a), 3)
    for name, (bound, greatest, reference) in FUNCTIONS.items():
        arity = getattr(reference, "nin", 1)
        inputs = numbers(dtype, -max(greatest, 20), greatest)
        exact = reference(*inputs[:arity].astype(np.longdouble))
        yield judge(f"{type_} {name}", compute(type_, call(type_, name, arity), inputs), exact, bound)
    a, _, _ = inputs = numbers(dtype, -3, info.nmant + 3)
    a[::2] = np.floor(a[::2]) + 0.5
    for name, reference in ROUNDINGS.items():
        yield judge(f"{type_} {name}", compute(type_, call(type_, name, 1), inputs), reference(a), 0)


folder, api, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 4096
folder.mkdir(exist_ok=True)
random = np.random.default_rng(1)
with np.errstate(all="ignore"):
    sys.exit(not all([holds for type_, dtype in TYPES.items() for holds in check(type_, dtype)]))
