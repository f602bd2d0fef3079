"""Runs random kernels (random_kernels.py) on the CPU before and after optimising, and compares their memory.

Each kernel goes through the whole pipeline, through single passes in a random order, and to PTX. The executor also
reports any poison or uninitialised value that an optimised kernel lets out.
"""

import argparse
import random
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from random_kernels import THREADS, WORDS, module

PASSES = """dead-code dead-symbols forward-memory hoist-accesses hoist-invariants infer-address-spaces inline
    invariant-loads mem2reg orient-latches rotate share-slots simplify simplify simplify-cfg simplify-cfg
    sink split-aggregates sroa tail-recursion thread-jumps unroll vectorize-memory""".split()
MLIR_PASSES = "inline sroa mem2reg canonicalize canonicalize=region-simplify=aggressive cse sccp symbol-dce".split()


class Failure(Exception):
    """A command that went wrong, and how."""


def skerry(*arguments: str | Path) -> None:
    done = subprocess.run(["skerry", *arguments], capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise Failure(f"skerry {' '.join(map(str, arguments))}: exit {done.returncode}\n{done.stderr[:800]}")


def memory_after(program: Path, seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    files = [program.with_name(name) for name in ("in.npy", "out.npy")]
    edges = np.array([0, 1, 2, 7, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x3F800000, 0x7F800000, 0x7FC00000], np.uint32)
    for file in files:
        words = rng.integers(0, 1 << 32, THREADS * WORDS, np.uint32)
        np.save(file, np.where(rng.random(words.size) < 0.5, rng.choice(edges, words.size), words))
    skerry("run", program, "--grid", "1", "--block", str(THREADS), *(f"inout:{file}" for file in files))
    return b"".join(np.load(file).tobytes() for file in files)


def check(seed: int, folder: Path) -> None:
    source, imported, result = folder / "kernel.ll", folder / "kernel.mlir", folder / "result.mlir"
    source.write_text(module(seed))
    expected = memory_after(source, seed)
    skerry("translate", "--import-llvm", source, "-o", imported)
    rng = random.Random(seed)
    passes = [f"--skerry-{name}" for name in ["mem2reg"] * rng.randrange(2) + rng.sample(PASSES, len(PASSES))]
    compile_at = ["compile", "--target", "sm_90", f"-O{rng.choice([1, 2, 2, 3])}", "--verify-each"]
    for command, given, output in [
        ([*compile_at, "--emit", "mlir"], source, result),
        (["opt", *passes], imported, result),
        (["opt", *(f"--{name}" for name in rng.sample(MLIR_PASSES, len(MLIR_PASSES)))], imported, result),
        (compile_at, source, folder / "result.ptx"),
    ]:
        skerry(*command, given, "-o", output)
        if memory_after(output, seed) != expected:
            raise Failure(f"the results differ after skerry {' '.join(command)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder for the files of each seed that fails")
    options = parser.parse_args()
    failed = 0
    for seed in range(options.first, options.first + options.count):
        with TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder))
            except Failure as failure:
                failed += 1
                print(f"seed {seed}: {failure}", flush=True)
                if options.keep:
                    shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
    print(f"{options.count - failed} of {options.count} kernels agree")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
