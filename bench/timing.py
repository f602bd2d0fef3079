"""What the benchmarks share: where the programs are, and how one is timed."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SKERRY = Path(os.environ.get("SKERRY", ROOT / "build/bin/skerry"))
GLSLANG = Path(os.environ.get("SPIRV_TOOLS", ""), "glslangValidator")
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))

Command = Sequence[str | Path]


def run(command: Command) -> None:
    """Shows a program's messages only if it fails."""
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")


def least_seconds(command: Command, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run(command)
        times.append(time.perf_counter() - start)
    return min(times)
