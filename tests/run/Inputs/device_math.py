"""Calls every function of libdevice on numbers, and compares the run of the IR with the run of Skerry's PTX.

The PTX holds NVIDIA's code. The IR's run takes the common functions from the host's library, and links the others.
Usage: device_math.py LIBDEVICE FOLDER [SEED]
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SAMPLES = 256
TYPES = {"float": np.float32, "double": np.float64, "i32": np.int32, "i64": np.int64}
# In units of the last place: the greatest that CUDA's manual states for a function that the executor has built in.
MOST_ERROR = 10
# Their error is bounded, or their result defined, only on a part of their range.
UNBOUNDED = re.compile(r"__nv_(fast_|lgamma|powi|llround$)")
# Their time grows with an integer operand.
SLOW = re.compile(r"__nv_[jy]nf?$")

Signature = tuple[str, str, list[str]]


def signatures(libdevice: str) -> list[Signature]:
    text = subprocess.run(["llvm-dis", libdevice, "-o", "-"], check=True, capture_output=True, text=True).stdout
    found = [
        (name, result, [parameter.split()[0] for parameter in parameters.split(", ")])
        for result, name, parameters in re.findall(r"(?m)^define (?:\w+ )*?(\w+) @(__nv_\w+)\((.+?)\) ", text)
    ]
    return [(n, result, given) for n, result, given in found if {result, *given} <= TYPES.keys() and not SLOW.match(n)]


def operands(rng: np.random.Generator, type_: str) -> NDArray[np.uint64]:
    """Four for each sample, each in a word of its own."""
    shape = (SAMPLES, 4)
    if type_.startswith("i"):
        values = rng.integers(-(2**63), 2**63, shape) >> rng.choice([0, 32, 56, 60], shape)
    else:
        edges = rng.choice([0, 0.5, 1, 2, 3, 10, 1e-40, 1e30, np.inf, np.nan], shape)
        ordinary = rng.random(shape) * 2.0 ** rng.choice([-20, -3, 0, 0, 1, 2, 4, 6, 20], shape)
        values = np.where(rng.random(shape) < 0.25, edges, ordinary) * rng.choice([1, 1, -1], shape)
    narrow: NDArray[np.generic] = values.astype(TYPES[type_])
    return narrow.view(f"u{narrow.itemsize}").astype(np.uint64)


def module(functions: list[Signature]) -> str:
    declarations = [f"declare {result} @{name}({', '.join(given)})" for name, result, given in functions]
    body = ["%sample = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"]
    for row, type_ in enumerate(TYPES):
        for i in range(4):
            body.append(
                f"%{type_}.at{i} = getelementptr [{SAMPLES} x [4 x i64]], ptr %in, i32 {row}, i32 %sample, i32 {i}"
            )
            body.append(f"%{type_}.{i} = load {type_}, ptr %{type_}.at{i}")
    for row, (name, result, given) in enumerate(functions):
        body.append(f"%r{row} = call {result} @{name}({', '.join(f'{t} %{t}.{i}' for i, t in enumerate(given))})")
        body.append(f"%at{row} = getelementptr [{SAMPLES} x i64], ptr %out, i32 {row}, i32 %sample")
        body.append(f"store {result} %r{row}, ptr %at{row}")
    return "\n".join([*declarations, "define ptx_kernel void @math(ptr %in, ptr %out) {", *body, "ret void", "}"])


def disagreements(type_: str, first: NDArray[np.uint64], second: NDArray[np.uint64]) -> NDArray[np.intp]:
    size = np.dtype(TYPES[type_]).itemsize
    a, b = (words.astype(f"u{size}").view(TYPES[type_]) for words in (first, second))
    agree = first == second
    if not type_.startswith("i"):
        with np.errstate(all="ignore"):
            is_near = (abs(a - b) <= MOST_ERROR * np.spacing(abs(a))) & (np.signbit(a) == np.signbit(b))
        agree |= is_near | (np.isnan(a) & np.isnan(b))
    return np.flatnonzero(~agree)


def main(libdevice: str, folder_name: str, seed: str = "0") -> int:
    functions, folder, rng = signatures(libdevice), Path(folder_name), np.random.default_rng(int(seed))
    folder.mkdir(exist_ok=True)
    source, ptx, given, out = (folder / name for name in ("math.ll", "math.ptx", "in.npy", "out.npy"))
    np.save(given, np.stack([operands(rng, type_) for type_ in TYPES]))
    source.write_text(module(functions))
    subprocess.run(["skerry", "compile", source, "--target", "sm_90", "-o", ptx], check=True)
    results = []
    for program in (source, ptx):
        arguments = f"in:{given}", f"out:{out}:u64:{len(functions)}x{SAMPLES}"
        subprocess.run(["skerry", "run", program, "--block", str(SAMPLES), "--no-check", *arguments], check=True)
        results.append(np.load(out))
    failures = 0
    for (name, result, _), by_ir, by_ptx in zip(functions, *results, strict=True):
        if not UNBOUNDED.match(name) and (wrong := disagreements(result, by_ir, by_ptx)).size:
            print(f"{name}: {wrong.size} differ; sample {wrong[0]} is {by_ir[wrong[0]]:#x} and {by_ptx[wrong[0]]:#x}")
            failures += 1
    print(f"{len(functions)} functions, {failures} differ")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
