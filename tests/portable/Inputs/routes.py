"""Runs a kernel as it is and after a compile for another platform, and compares the rows that it writes."""

from pathlib import Path

import numpy as np
from commands import run

THREADS = 128
# clang's flags for each language.
CUDA = ["-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_80", "-w"]
HIP = ["-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "--offload-arch=gfx1100"]
OPENCL = ["-x", "cl", "-target", "spir64", "-cl-std=CL2.0"]
# What to compile to, and where that runs.
ROUTES = {
    "sm_90": (".ptx", "cpu"),
    "gfx1100": (".ll", "cpu"),
    "gfx942": (".ll", "cpu"),
    "vulkan": (".spv", "vulkan"),
    "opencl": (".spv", "opencl"),
}


def launch(program, where, inputs, shape, dtype):
    result, given = program.with_suffix(".out.npy"), program.with_suffix(".in.npy")
    np.save(given, inputs)
    np.save(result, np.zeros(shape, dtype))
    arguments = [f"in:{given}", f"inout:{result}"]
    run("skerry", "run", program, "--grid", 1, "--block", THREADS, "--on", where, *arguments)
    return np.load(result)


def differences(module: Path, target, inputs, rows, dtype, lanes=1):
    """`rows` has a name and a tolerance in ulps for each row of the result."""
    shape = (len(rows), THREADS * lanes)
    suffix, where = ROUTES[target]
    compiled = module.with_suffix(f".{target}{suffix}")
    run("skerry", "compile", module, "--target", target, "--verify-each", "-o", compiled)
    if target.startswith("gfx"):
        run("skerry", "compile", module, "--target", target, "-o", compiled.with_suffix(".hsaco"))
    expected, got = launch(module, "cpu", inputs, shape, dtype), launch(compiled, where, inputs, shape, dtype)
    for (name, ulps), wanted, actual in zip(rows, expected, got, strict=True):
        same = wanted == actual
        if wanted.dtype.kind == "f":
            with np.errstate(all="ignore"):
                same |= (np.isnan(wanted) & np.isnan(actual)) | (abs(wanted - actual) <= ulps * abs(np.spacing(wanted)))
            if target == "vulkan":  # A device may flush subnormal numbers, and some doubles here were floats.
                same |= (actual == 0) & (abs(wanted) < np.finfo(np.float32).smallest_normal)
        if not same.all():
            at = int(np.argmin(same))
            yield f"{module.stem} on {target}: {name} of {inputs[:, at]} is {actual[at]!r}, not {wanted[at]!r}"


def operands(dtype, lanes, seed):
    """Three rows of values of all sizes, with the special ones in all pairs of places."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    shape = (3, THREADS * lanes)
    if dtype.kind == "f":
        info = np.finfo(dtype)
        values = random.normal(size=shape) * 2.0 ** random.choice([-9, -1, 0, 0, 2, 5, 12, 31, 63], shape)
        special = [0, -0.0, 1, -1, 0.5, -2.5, np.inf, -np.inf, np.nan, info.max, info.smallest_normal]
    else:
        info = np.iinfo(dtype)
        values = random.integers(info.min, info.max, shape, dtype) >> random.integers(0, info.bits, shape, dtype)
        special = [0, 1, 7, 31, 32, info.max, info.min, info.max - 1, info.min + 1]
    with np.errstate(all="ignore"):
        return np.where(
            random.random(shape) < 0.3, random.choice(np.array(special, dtype), shape), values.astype(dtype)
        )
