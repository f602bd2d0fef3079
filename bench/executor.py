#!/usr/bin/env python3
"""Times `skerry run` beside Oclgrind and PoCL (Debian's oclgrind and pocl-opencl-icd), and prints a Markdown table.

Each FOLDER has an OpenCL `kernel.cl`, its arrays, and a `launch.json` with `kernel`, `grid`, `block` and `args` as
`skerry run` takes them. The launch is repeated along z, each copy with outputs of its own, until Oclgrind takes about
--seconds. Skerry and Oclgrind check races and bounds; PoCL checks nothing. Skerry's time is that of its whole process,
and theirs that of the kernel alone.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
from producers import from_opencl
from timing import ROOT, SKERRY, Command, least_seconds

# Each copy sees the original grid.
PRELUDE = """static size_t copyIndex(void) {{ return get_group_id(2) / {depth}; }}
#define get_group_id(d) ((d) == 2 ? get_group_id(2) % {depth} : get_group_id(d))
#define get_num_groups(d) ((d) == 2 ? {depth} : get_num_groups(d))
#define get_global_id(d) ((d) == 2 ? get_global_id(2) % ({depth} * get_local_size(2)) : get_global_id(d))
#define get_global_size(d) ((d) == 2 ? {depth} * get_local_size(2) : get_global_size(d))
"""


class ScaledLaunch:
    def __init__(self, folder: Path, copies: int, scratch: Path) -> None:
        launch = json.loads((folder / "launch.json").read_text())
        text, (x, y, z) = (folder / "kernel.cl").read_text(), launch["grid"]
        self.name, self.source = launch["kernel"], scratch / "kernel.cl"
        self.grid, self.block = f"{x},{y},{z * copies}", ",".join(map(str, launch["block"]))
        head = re.search(rf"kernel[^;{{]*?\b{self.name}\(([^{{]*)\)\s*\{{", text) or sys.exit(f"{folder} has no kernel")
        self.arguments, offsets = [], ""
        for argument, parameter in zip(launch["args"], head[1].split(","), strict=True):
            kind, _, file = argument.partition(":")
            if kind == "inout":
                data = np.load(folder / file).tobytes()
                data += bytes(-len(data) % 128)
                np.save(scratch / file, np.frombuffer(data * copies, np.uint8))
                pointer = re.findall(r"\w+", parameter)[-1]
                offsets += f"{pointer} = (__global void*)((__global char*){pointer} + copyIndex() * {len(data)});"
            place = scratch if kind == "inout" else folder
            self.arguments.append(f"{kind}:{place / file}" if kind.startswith("in") else argument)
        self.source.write_text(PRELUDE.format(depth=z) + text[: head.end()] + offsets + text[head.end() :])

    def peer_seconds(self, *wrapper: str) -> float:
        host: Command = [sys.executable, ROOT / "bench/opencl_host.py", self.source, self.name, self.grid, self.block]
        return float(subprocess.check_output([*wrapper, *host, *self.arguments]))

    def skerry_seconds(self, *flags: str) -> float:
        module = from_opencl(self.source, "spir64", self.source.with_suffix(".ll"))
        shape = ["--kernel", self.name, "--grid", self.grid, "--block", self.block]
        inputs = [re.sub("^inout:", "in:", argument) for argument in self.arguments]  # So that each run starts alike.
        return least_seconds([SKERRY, "run", module, *shape, *flags, *inputs], 2)


def measure(folder: Path, target: float, scratch: Path) -> list[float]:
    oclgrind = ("oclgrind", "--data-races")
    copies = math.ceil(4 * target / ScaledLaunch(folder, 4, scratch).peer_seconds(*oclgrind))
    launch = ScaledLaunch(folder, copies, scratch)
    pocl = min(launch.peer_seconds() for _ in range(2))  # The first run compiles for the work-group's size.
    return [launch.skerry_seconds(), launch.skerry_seconds("--threads", "1"), launch.peer_seconds(*oclgrind), pocl]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    print("| kernel | Skerry | on one thread | Oclgrind | PoCL | Oclgrind / Skerry |\n|---|--:|--:|--:|--:|--:|")
    rows = []
    for folder in options.folders:
        with TemporaryDirectory() as scratch:
            try:
                rows.append(row := measure(folder.absolute(), options.seconds, Path(scratch)))
            except subprocess.CalledProcessError as error:
                if error.cmd[0] != "oclgrind":
                    raise
                print(f"| {folder.name} | | | cannot run it | | |")
                continue
        times = " | ".join(f"{time * 1e3:.1f} ms" for time in row)
        print(f"| {folder.name} | {times} | {row[2] / row[0]:.0f}x |", flush=True)
    ours, single, oclgrind, pocl = (geometric_mean(column) for column in zip(*rows, strict=True))
    print(
        f"\nGeometric means: {oclgrind / ours:.0f}x Oclgrind's speed ({oclgrind / single:.0f}x on one thread),", end=" "
    )
    print(f"and {ours / pocl:.0f}x PoCL's time.")


if __name__ == "__main__":
    main()
