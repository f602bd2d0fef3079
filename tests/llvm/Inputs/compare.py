"""Holds `skerry opt` against mlir-opt on a file's chunks, and on seeded mutants of them.

The chunks must print the same, in custom and in generic form. A mutant has one word, number or type changed: if both
tools accept it they must print the same, and what mlir-opt's verifier refuses, Skerry must refuse too.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

MARKER = "// -----"
GENERIC = ["--mlir-print-op-generic"]
TYPES = "i1 i8 i32 i64 f16 f32 index !llvm.ptr !llvm.ptr<3> vector<4xi32> vector<2xf32> !llvm.struct<()>".split()
TYPE = r"\b(?:i\d+|b?f\d+)\b|vector<[^<>]*>|!llvm\.ptr(?:<\d>)?"


def run(tool: list[str], chunks: list[str], flags: list[str]) -> tuple[list[str], str]:
    """Each chunk's output, which is empty if it was refused, and the diagnostics."""
    text = f"\n{MARKER}\n".join(chunks)
    done = subprocess.run([*tool, "--split-input-file", *flags, "-"], input=text, capture_output=True, text=True)
    if done.returncode < 0 and tool[0] == "mlir-opt":  # A crash counts as a refusal of the chunk that caused it.
        half = len(chunks) // 2
        return run(tool, chunks[:half], flags)[0] + run(tool, chunks[half:], flags)[0] if half else [""], done.stderr
    if done.returncode not in (0, 1):
        sys.exit(f"{tool[0]} ended with {done.returncode}:\n{done.stderr[-2000:]}")
    return [output.strip() for output in done.stdout.split(MARKER)], done.stderr


def mutate(chunk: str, words: list[str], chance: random.Random) -> str:
    pattern, choices = chance.choice(
        [(TYPE, TYPES), (r"(?<![\w%])\d+\b", ["0", "1", "3", "64"]), (r"(?<= )[a-z_]\w+(?=[ ,>}])", ["", *words])]
    )
    found = chance.choice(list(re.finditer(pattern, chunk)) or list(re.finditer("^", chunk)))
    replacement = chance.choice(choices)
    if pattern == TYPE and found[0] and chance.random() < 0.7:
        return re.sub(TYPE, lambda match: replacement if match[0] == found[0] else match[0], chunk)
    return chunk[: found.start()] + replacement + chunk[found.end() :]


def differences(chunks: list[str], flags: list[str], must_be_valid: bool) -> int:
    theirs, their_errors = run(["mlir-opt"], chunks, flags)
    ours, our_errors = run(["skerry", "opt"], chunks, flags)
    count = 0
    for chunk, their_text, our_text in zip(chunks, theirs, ours, strict=True):
        if their_text != our_text if our_text else must_be_valid:
            count += 1
            print(f"For:\n{chunk}\nmlir-opt prints:\n{their_text}\nSkerry prints:\n{our_text}\n")
    if count and must_be_valid:
        print(their_errors, our_errors)
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chunks = [re.sub("//.*", "", chunk).strip() for chunk in options.file.read_text().split(MARKER)]
    generic = run(["mlir-opt"], chunks, GENERIC)[0]
    count = differences(chunks, [], True) + differences(chunks, GENERIC, True) + differences(generic, [], True)

    chance = random.Random(options.seed)
    words = sorted(set(re.findall(r"(?<= )[a-z_]\w+(?=[ ,>}])", " ".join(chunks))))
    mutants = [mutate(chance.choice(chunks), words, chance) for _ in range(options.mutants)]
    return min(count + (differences(mutants, [], False) if mutants else 0), 1)


if __name__ == "__main__":
    sys.exit(main())
