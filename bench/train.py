#!/usr/bin/env python3
"""Rewrites what the build knows of how Skerry runs, from the jobs of training_jobs.py.

cmake/profile.txt counts the branches taken, and cmake/function-order.txt lays the functions that small jobs run side by
side. Run this after ./check when much code has changed; it needs valgrind and libdevice, and builds the program twice.
"""

import os
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import LLVM, ROOT, Command, run
from training_jobs import Kind, kinds_of_job

COUNTS_FOR_A_SHARE = 10**9  # Above any one kind's own, so that the weights are whole numbers.
MOST_JOBS_TRACED = 10  # Of each kind.


def built(preset: str, folder: str) -> Path:
    run(["cmake", "-S", ROOT, "--preset", preset])
    run(["cmake", "--build", ROOT / folder, "--target", "skerry"])
    return ROOT / folder / "bin/skerry"


def record(program: Path, kind: Kind, folder: Path) -> str:
    """The kind's counts and their weight, as llvm-profdata takes them."""
    folder.mkdir()
    os.environ["LLVM_PROFILE_FILE"] = f"{folder}/%m"  # Every run adds to one file.
    for job in kind.jobs:
        run([program, *job])
    (counts,) = folder.iterdir()
    summary = subprocess.check_output([LLVM / "llvm-profdata", "show", "--detailed-summary", counts], text=True)
    total = int(re.findall(r"Total count: (\d+)", summary)[0])
    return f"--weighted-input={max(1, kind.shares * COUNTS_FOR_A_SHARE // total)},{counts}"


def write_profile(kinds: list[Kind], scratch: Path) -> None:
    program = built("training", "build-training")
    inputs = [record(program, kind, scratch / f"counts{number}") for number, kind in enumerate(kinds)]
    # Left out, a function that never ran is compiled as usual; with counts of zero it would be compiled for size.
    run([LLVM / "llvm-profdata", "merge", "--text", "--sparse", *inputs, "-o", ROOT / "cmake/profile.txt"])


def functions_run(program: Path, job: Command) -> set[str]:
    trace = program.with_name("trace")
    run(["valgrind", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={trace}", program, *job])
    return set(re.findall(r"(?m)^c?fn=\(\d+\) ([A-Za-z_][^\s']*)", trace.read_text()))


def write_order(kinds: list[Kind], scratch: Path) -> None:
    program = scratch / "skerry"
    run([LLVM / "llvm-strip", "--strip-debug", built("release", "build"), "-o", program])  # valgrind cannot read it.
    samples = [kind.jobs[:: len(kind.jobs) // MOST_JOBS_TRACED + 1] for kind in kinds]
    used = [set().union(*(functions_run(program, job) for job in jobs)) for jobs in samples]
    names = {name for names in used for name in names if ".llvm." not in name}
    ordered = sorted(names, key=lambda name: ([name not in names for names in used], name))
    (ROOT / "cmake/function-order.txt").write_text("\n".join(["# Written by bench/train.py.", *ordered, ""]))


def main() -> None:
    with TemporaryDirectory() as scratch:
        kinds = kinds_of_job(Path(scratch))
        write_profile(kinds, Path(scratch))
        write_order(kinds, Path(scratch))
    built("release", "build")


if __name__ == "__main__":
    main()
