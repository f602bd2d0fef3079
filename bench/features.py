#!/usr/bin/env python3
"""Times every feature through the command line, C and Python, beside its peer, and prints a Markdown table.

docs/benchmarks.md gives the method. Run it on a quiet machine after ./check, with build/python on PYTHONPATH. It also
needs CUDA's libdevice, and Debian's oclgrind and time.
"""

import argparse
import re
import subprocess
import time
import timeit
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inputs import Inputs
from jobs import GROUPS, Job
from timing import Command, least_seconds, run

MOST_SECONDS = 20  # For one run of a peer.
SECONDS_FOR_REPEATS, MOST_REPEATS = 0.8, 20


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    is_cut_off: bool = False


def best_of(measure: Callable[[], float]) -> float:
    end = time.monotonic() + SECONDS_FOR_REPEATS
    times = [measure()]
    while time.monotonic() < end and len(times) < MOST_REPEATS:
        times.append(measure())
    return min(times)


def cost_of(command: Command) -> Cost:
    """Without the program's start-up."""
    watched: Command = ["/usr/bin/time", "--format=%M %e", "timeout", str(MOST_SECONDS), *command]
    report = subprocess.run(watched, capture_output=True, text=True, check=False).stderr
    kilobytes, elapsed = map(float, report.split()[-2:])
    if elapsed >= MOST_SECONDS:
        return Cost(MOST_SECONDS, kilobytes / 1024, is_cut_off=True)
    start_ups = []

    def measure() -> float:
        start_ups.append(least_seconds([command[0], "--version"], 1))  # In turn, since the machine's speed drifts.
        return least_seconds(command, 1)

    return Cost(best_of(measure) - min(start_ups), kilobytes / 1024)


def peer_cost(job: Job) -> Cost | None:
    if not job.peer:
        return None
    if job.peer_prints_seconds:
        return Cost(best_of(lambda: float(subprocess.check_output(job.peer[0]))), 0)
    costs = [cost_of(command) for command in job.peer]
    return Cost(sum(cost.seconds for cost in costs), *max(cost[1:] for cost in costs))


def pass_seconds(command: Command) -> float:
    """By the program's own timers: all but reading, verifying and writing."""
    flags = ["--mlir-timing", "--verify-each=false"]
    report = subprocess.run([*command, *flags], capture_output=True, text=True, check=True).stderr
    ours = [(float(each) / 1e3, name) for each, name in re.findall(r"([\d.]+) ms .*% +(\S+)", report)]
    theirs = [(float(each), name) for each, name in re.findall(r"(?m)([\d.]+) \( *[\d.]+%\)  ([A-Z'].*)$", report)]
    others = ("read", "verify", "write", "total", "Parser", "Output", "Rest", "Total")
    return sum(each for each, name in ours or theirs if name not in others)


def pass_ratio(job: Job) -> str:
    """Empty where the pass takes the peer no time worth a ratio."""
    least = 0.0001  # What MLIR's timers resolve.
    ours, theirs = (best_of(partial(pass_seconds, command)) for command in (job.command, job.peer[0]))
    return ">" * (ours < least) + spell_ratio(theirs / max(ours, least)) if theirs >= 20 * least else ""


def spell(seconds: float) -> str:
    return f"{seconds * 1e3:,.{0 if seconds >= 0.01 else 1 if seconds >= 0.001 else 2}f} ms"


def spell_ratio(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 10 else 0}f}x"


def cells(job: Job, is_large: bool) -> list[str]:
    run(job.command)
    ours, theirs = cost_of(job.command), peer_cost(job)
    times = [ours.seconds, *(best_of(partial(timeit.timeit, call, number=1)) for call in (job.in_c, job.in_python))]
    if theirs:
        over = ">" * theirs.is_cut_off
        row = [over + spell(theirs.seconds), *(over + spell_ratio(theirs.seconds / each) for each in times)]
    else:
        row = ["none", *map(spell, times)]
    if is_large:
        row.append(f"{ours.megabytes:.0f}" + (f" / {theirs.megabytes:.0f}" if theirs and theirs.megabytes else ""))
        row.append(pass_ratio(job) if job.runs_pass else "")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="only the features whose names match this expression")
    parser.add_argument("--keep", type=Path, help="leave the inputs here")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| feature | small: peer | CLI | C | Python | large: peer | CLI | C | Python | MB | pass alone |")
    print("|---" + "|--:" * 10 + "|")
    with TemporaryDirectory() as scratch:
        inputs_of = cache(lambda copies: Inputs(copies, (options.keep or Path(scratch)) / str(copies)))
        for makers, copies in GROUPS:
            for name, make in makers.items():
                if re.search(options.only, name):
                    row = [name, *cells(make(inputs_of(1)), False), *cells(make(inputs_of(copies)), True)]
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
