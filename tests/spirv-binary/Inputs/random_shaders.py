"""Random shaders, thick with breaks, continues, returns and switches, keep their meaning through a round trip.

    random_shaders.py SEED COUNT

glslang compiles each, and spirv-opt gives further forms of it, in which values are in phis and outlive their constructs.
"""

import random
import sys
import tempfile
from pathlib import Path

from round_trip import faults, run

OPTIMISERS = [[], ["--ssa-rewrite"], ["--ssa-rewrite", "--merge-blocks", "--redundancy-elimination"], ["-O"]]
VARIABLES = "abcd"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def value(self) -> str:
        pick = self.random.choice
        first, second = pick(VARIABLES), pick([*VARIABLES, "3", "cells[1]", f"cells[{pick(VARIABLES)} & 7]"])
        return f"({first} {pick('+-*^')} {second})"

    def condition(self) -> str:
        simple = f"{self.value()} {self.random.choice(['<', '==', '>'])} {self.random.randrange(9)}"
        return (
            simple if self.random.random() < 0.75 else f"{simple} {self.random.choice(['&&', '||'])} {self.condition()}"
        )

    def block(self, depth: int, exits: list[str]) -> str:
        statements = [self.statement(depth, exits) for _ in range(self.random.randrange(3))]
        return "{\n" + "".join(statements) + (self.random.choice(exits) if self.random.random() < 0.35 else "") + "}\n"

    def statement(self, depth: int, exits: list[str]) -> str:
        target, in_loop = self.random.choice(VARIABLES), [*exits, "break;", "continue;"]
        match self.random.randrange(9 if depth else 2):
            case 0:
                return f"{target} = {self.value()};\n"
            case 1:
                return f"cells[{target} & 7] = {self.value()};\n"
            case 2 | 3:
                return f"if ({self.condition()}) {self.block(depth - 1, exits)}"
            case 4 | 5:
                return f"if ({self.condition()}) {self.block(depth - 1, exits)} else {self.block(depth - 1, exits)}"
            case 6:
                step = self.random.choice([f"++{target}", f"{target} = {self.condition()} ? cells[2] : {self.value()}"])
                return f"for (; {self.random.choice(['', self.condition()])}; {step}) {self.block(depth - 1, in_loop)}"
            case 7:
                return f"do {self.block(depth - 1, in_loop)} while ({self.condition()});\n"
        labels = self.random.sample(["case 0", "case 1: case 5", "case -2", "default"], self.random.randint(1, 4))
        cases = "".join(f"{label}: {self.block(depth - 1, [*exits, 'break;', 'break;'])}" for label in labels)
        return f"switch ({self.value()}) {{\n{cases}}}\n"

    def shader(self) -> str:
        body = "".join(self.statement(4, ["return;"]) for _ in range(4))
        return (
            "#version 450\nlayout(binding = 0) buffer Data { int cells[8]; };\n"
            f"void main() {{\nint a = cells[0], b = cells[1], c = cells[2], d = 0;\n{body}cells[0] = a + b * c - d;\n}}\n"
        )


def check(seed: int, scratch: Path) -> None:
    source = Generator(seed).shader().encode()
    run("glslangValidator", "-V", "--quiet", "-w", "--stdin", "-S", "comp", "-o", scratch, given=source)
    for flags in OPTIMISERS:
        before = run("spirv-opt", *flags, scratch, "-o", "-")
        if b"_merge = " in run("skerry", "translate", "--deserialize-spirv", given=before):
            sys.exit(f"seed {seed}, {flags}: the constructs were not made regions")
        if found := faults(before, "vulkan1.0", debug=False):
            sys.exit("\n".join([f"seed {seed}, {flags}:", *found]))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        for each in range(first, first + count):
            check(each, Path(folder) / "shader.spv")
