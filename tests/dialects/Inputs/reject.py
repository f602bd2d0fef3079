"""reject.py FILE: each line of FILE is an invalid module, then `=>` and a part of Skerry's message for it.

mlir-opt, where it is installed, must refuse each one too.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

cases = [line.split(" => ") for line in Path(sys.argv[1]).read_text().splitlines() if " => " in line]
text = "\n// -----\n".join(module for module, _ in cases)


def first_errors(tool: list[str]) -> dict[int, str]:
    """By the number of the case."""
    command = [*tool, "--split-input-file", "--allow-unregistered-dialect"]
    messages = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stderr
    return {int(line) // 2: error for line, error in re.findall(r"<stdin>:(\d+):\d+: error: (.*)", messages)[::-1]}


ours = first_errors(["skerry", "opt"])
theirs = first_errors(["mlir-opt"]) if shutil.which("mlir-opt") else ours
faults = [f"{case[0]}\n  gives: {ours.get(i)}" for i, case in enumerate(cases) if case[1] not in ours.get(i, "")]
faults += [f"{case[0]}\n  is valid for mlir-opt" for i, case in enumerate(cases) if i not in theirs]
sys.exit("\n".join(faults) or None)
