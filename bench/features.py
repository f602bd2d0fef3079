#!/usr/bin/env python3
"""Times every feature through the command line, C and Python, beside its peer, and prints a Markdown table.

docs/benchmarks.md gives the method. Run it on a quiet machine after ./check, with build/python on PYTHONPATH. It also
needs CUDA's libdevice, and Debian's oclgrind and time.
"""

import argparse
import re
import subprocess
import timeit
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inputs import Inputs
from jobs import GROUPS, Job
from timing import Command, least_seconds, run, start_up_seconds

MOST_SECONDS = 20  # For one run of a peer.
SECONDS_FOR_REPEATS, MOST_REPEATS = 0.3, 20


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    is_cut_off: bool = False


def best_of(measure: Callable[[], float]) -> float:
    times = [measure()]
    while sum(times) < SECONDS_FOR_REPEATS and len(times) < MOST_REPEATS:
        times.append(measure())
    return min(times)


def cost_of(command: Command) -> Cost:
    """Without the program's start-up."""
    watched: Command = ["/usr/bin/time", "--format=%M %e", "timeout", str(MOST_SECONDS), *command]
    report = subprocess.run(watched, capture_output=True, text=True, check=False).stderr
    kilobytes, elapsed = map(float, report.split()[-2:])
    if elapsed >= MOST_SECONDS:
        return Cost(MOST_SECONDS, kilobytes / 1024, is_cut_off=True)
    return Cost(best_of(lambda: least_seconds(command, 1)) - start_up_seconds(command[0]), kilobytes / 1024)


def peer_cost(job: Job) -> Cost | None:
    if not job.peer:
        return None
    if job.peer_prints_seconds:
        return Cost(best_of(lambda: float(subprocess.check_output(job.peer[0]))), 0)
    costs = [cost_of(command) for command in job.peer]
    return Cost(sum(cost.seconds for cost in costs), *max(cost[1:] for cost in costs))


def pass_seconds(command: Command) -> float:
    """By the program's own timers: all but reading and writing."""
    report = subprocess.run([*command, "--mlir-timing"], capture_output=True, text=True, check=True).stderr
    ours = {name: float(time) / 1e3 for time, name in re.findall(r"([\d.]+) ms .*% +(\S+)", report)}
    theirs = {name: float(time) for time, name in re.findall(r"(?m)([\d.]+) \( *[\d.]+%\)  (\w+)$", report)}
    if ours:
        return ours["total"] - ours["read"] - ours["verify"] - ours["write"]
    return theirs["Total"] - theirs["Parser"] - theirs["Output"] - theirs["Rest"]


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
        row = [over + spell(theirs.seconds), *(over + spell_ratio(theirs.seconds / time) for time in times)]
    else:
        row = ["none", *map(spell, times)]
    if is_large:
        row.append(f"{ours.megabytes:.0f}" + (f" / {theirs.megabytes:.0f}" if theirs and theirs.megabytes else ""))
        row.append(spell_ratio(pass_seconds(job.peer[0]) / pass_seconds(job.command)) if job.runs_pass else "")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="only the features whose names match this expression")
    parser.add_argument("--keep", type=Path, help="leave the inputs here")
    options = parser.parse_args()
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
