#!/usr/bin/env python3
"""What each interface adds to a compile. It needs the target skerry-compile-loop, and build/python on PYTHONPATH."""

import subprocess
import tempfile
import timeit
from pathlib import Path

import skerry
from timing import ROOT, SKERRY, least_seconds


def microseconds_in_python(text: str, target: str) -> float:
    timer = timeit.Timer(lambda: skerry.compile(text, target))
    timer.timeit(1)
    # For a second, as long as the driver and C each get.
    return min(timer.repeat(max(3, int(1 / timer.timeit(20))), 20)) / 20 * 1e6


def main() -> None:
    small = (ROOT / "examples/saxpy.mlir").read_text()
    print("| input | target | driver | C | Python | command, with its start |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "kernel.mlir"), Path(folder, "output")
        for copies in (1, 100):
            path.write_text(text := "".join(small.replace("@saxpy", f"@saxpy{i}") for i in range(copies)))
            for target in ("sm_90", "vulkan", "gfx942")[: 3 if copies == 1 else 2]:
                loop = [str(SKERRY.with_name("skerry-compile-loop")), "time", str(path), target]
                driver, c = map(float, subprocess.check_output(loop).split())
                python = microseconds_in_python(text, target)
                command = least_seconds([SKERRY, "compile", path, "--target", target, "-o", output], 20) * 1e6
                print(
                    f"| {copies} x saxpy | {target} | {driver:,.0f} µs | {c / driver:.2f}x | {python / driver:.2f}x"
                    f" | {command:,.0f} µs |"
                )


if __name__ == "__main__":
    main()
