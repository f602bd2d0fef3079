"""What the benchmarks share: where the programs are, and how one is timed."""

import functools
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SKERRY = Path(os.environ.get("SKERRY", ROOT / "build/bin/skerry"))
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))

Command = Sequence[str | Path]


def run(command: Command) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def least_seconds(command: Command, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run(command)
        times.append(time.perf_counter() - start)
    return min(times)


@functools.cache
def start_up_seconds(program: str | Path) -> float:
    return least_seconds([program, "--version"], 20)
