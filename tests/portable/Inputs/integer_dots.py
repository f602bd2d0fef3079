"""integer_dots.py FOLDER TARGET...: OpenCL's integer dot products on the executor against NumPy, and as expanded."""

import itertools
import sys
from pathlib import Path

import numpy as np
from commands import run

THREADS = 256
folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
rng = np.random.default_rng(1)
a, b = rng.integers(0, 2**32, (2, THREADS), np.uint32)
c = (rng.choice([0, 2**31], THREADS) + rng.integers(-20000, 20000, THREADS)).astype(np.uint32)

calls, expected = [], []
for signs in map("".join, itertools.product("su", repeat=2)):
    result, dtype = ("uint", np.uint32) if signs == "uu" else ("int", np.int32)
    vectors = ", ".join(f"as_{'u' * (sign == 'u')}char4({name})" for sign, name in zip(signs, "ab", strict=True))
    left, right = (x.view("i1" if sign == "s" else "u1").astype(int) for sign, x in zip(signs, (a, b), strict=True))
    total = (left * right).reshape(THREADS, 4).sum(axis=1)
    saturated = np.clip(total + c.view(dtype), np.iinfo(dtype).min, np.iinfo(dtype).max)
    for suffix, factors in ("", vectors), (f"_4x8packed_{signs}_{result}", "a, b"):
        calls += [f"dot{suffix}({factors})", f"dot_acc_sat{suffix}({factors}, ({result})c)"]
        expected += [total, saturated]

source, module, operands, out = (folder / name for name in ("dots.cl", "dots.ll", "in.npy", "out.npy"))
source.write_text(
    "kernel void dots(global const uint* in, global uint* out) {\n"
    f"size_t i = get_global_id(0); uint a = in[i], b = in[i + {THREADS}], c = in[i + {2 * THREADS}];\n"
    + "".join(f"out[i + {row * THREADS}] = {call};\n" for row, call in enumerate(calls))
    + "}"
)
np.save(operands, np.stack([a, b, c]))
run("clang", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-S", "-emit-llvm", source, "-o", module)
for target in sys.argv[2:]:
    program, place = module, target
    if target.startswith("sm_"):
        program, place = folder / "dots.ptx", "cpu"
        run("skerry", "compile", module, "--target", target, "-o", program)
    arguments = f"in:{operands}", f"out:{out}:u32:{len(calls)}x{THREADS}"
    run("skerry", "run", program, "--on", place, "--block", str(THREADS), *arguments)
    for call, got, wanted in zip(calls, np.load(out), expected, strict=True):
        np.testing.assert_array_equal(got, wanted.astype(np.uint32), f"{call} on {target}")
