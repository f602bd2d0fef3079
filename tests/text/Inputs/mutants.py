"""Changes one token of a file at a time, and checks that Skerry and mlir-opt agree on each result: both accept it, or
Skerry's error is on a line where mlir-opt has one. mutants.py FILE SCRATCH SEED COUNT
"""

import random
import re
import subprocess
import sys
from pathlib import Path

TOKEN = re.compile(r'"[^"\n]*"|[%^#!@]?[\w.]+|->|\S')


def mutate(text: str, rng: random.Random) -> str:
    tokens = list(TOKEN.finditer(text))
    token = rng.choice(tokens)
    alike = [other[0] for other in tokens if other[0][0] == token[0][0]]
    replacement = rng.choice(["", "", rng.choice(alike), rng.choice(tokens)[0], f"{token[0]} {token[0]}"])
    return text[: token.start()] + replacement + text[token.end() :]


def error_lines(tool: list[str], path: Path, size: int) -> dict[int, list[int]]:
    """By mutant. Each takes `size` lines of the file."""
    done = subprocess.run([*tool, "--allow-unregistered-dialect", "--split-input-file", path], capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{tool[0]} ended with status {done.returncode}")
    found: dict[int, list[int]] = {}
    for line in re.findall(rb"\.mlir:(\d+):\d+: error", done.stderr):
        mutant, offset = divmod(int(line) - 1, size)
        found.setdefault(mutant, []).append(offset + 1)
    return found


def main() -> None:
    # mlir-opt reports a fault at an op's own location, if it has one, which is no line of the input.
    text = re.sub(r"(?m)(?<!=) loc\(.*\)$", "", Path(sys.argv[1]).read_text())
    path, rng = Path(sys.argv[2]), random.Random(int(sys.argv[3]))
    mutants = [mutate(text, rng) for _ in range(int(sys.argv[4]))]
    path.write_text("// -----\n".join(mutants))
    ours, theirs = (error_lines(tool, path, text.count("\n") + 1) for tool in (["skerry", "opt"], ["mlir-opt"]))
    if len(theirs) < len(mutants) / 2:
        sys.exit("mlir-opt should refuse most mutants")
    faults = []
    for index, mutant in enumerate(mutants):
        if ours.get(index, [0])[0] not in theirs.get(index, [0]):
            changed = set(mutant.splitlines()) - set(text.splitlines())
            faults.append(f"{changed}\n  errors on lines {ours.get(index)}, not {theirs.get(index)}")
    sys.exit("\n".join(faults) or 0)


main()
