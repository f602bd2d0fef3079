"""Runs random modules through one of MLIR's passes in Skerry and in mlir-opt, and compares the text.

The modules have random control flow, unreachable blocks, foldable ops, stack slots and calls. A few of them run into
the differences that docs/mlir-passes.md lists; --except names their seeds.
"""

import argparse
import random
import sys

from compare import compare

PAIR = "!llvm.struct<(i32, array<2 x i32>)>"
TRIPLE = "!llvm.array<3 x i32>"
POSITIONS = ["0", "1, 0", "1, 1"]


def dominators(successors: list[list[int]]) -> list[set[int]]:
    """The strict dominators of each block; an unreachable block is given the entry alone."""

    def reached(without: int) -> set[int]:
        seen, pending = set(), [0]
        while pending:
            if (block := pending.pop()) not in seen and block != without:
                seen.add(block)
                pending += successors[block]
        return seen

    blocks = range(len(successors))
    lost = [reached(-1) - reached(block) for block in blocks]
    return [{other for other in range(block) if other == 0 or block in lost[other]} for block in blocks]


class Function:
    """Writes one function of type (i32, i1, ptr) -> i32, with the branches of `dialect`."""

    def __init__(self, rng: random.Random, dialect: str, callees: int) -> None:
        self.rng, self.dialect, self.callees = rng, dialect, callees
        self.lines: list[str] = []
        self.values: list[tuple[str, str]] = []
        self.home = "llvm" if dialect == "llvm" else "func"

    def pick(self, kind: str) -> str:
        return self.rng.choice([name for name, its_kind in self.values if its_kind == kind][-6:])

    def define(self, kind: str, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.values.append((name, kind))
        return name

    def address(self) -> str:
        return self.rng.choice(["%s0", "%s1", "%p", self.pick("member")])

    def add_op(self) -> None:
        rng, a, b = self.rng, self.pick("i32"), self.pick("i32")
        match rng.randrange(12):
            case 0:
                self.define("i32", f"llvm.mlir.constant({rng.randrange(4)} : i32) : i32")
            case 1:
                self.define("i1", f"llvm.mlir.constant({rng.choice(['true', 'false'])}) : i1")
            case 2 | 3:
                self.define("i32", f"llvm.{rng.choice(['add', 'mul', 'or', 'and', 'sub'])} {a}, {b} : i32")
            case 4:
                self.define("i1", f'llvm.icmp "{rng.choice(["eq", "ne", "slt"])}" {a}, {b} : i32')
            case 5:
                self.define("i32", f"llvm.zext {self.pick('i1')} : i1 to i32")
            case 6 | 7:
                self.define("i32", f"llvm.load {self.address()} : !llvm.ptr -> i32")
            case 8:
                self.lines.append(f"llvm.store {a}, {self.address()} : i32, !llvm.ptr")
            case 9:
                self.define("pair", f"llvm.insertvalue {a}, {self.pick('pair')}[{rng.choice(POSITIONS)}] : {PAIR}")
            case 10:
                self.define("i32", f"llvm.extractvalue {self.pick('pair')}[{rng.choice(POSITIONS)}] : {PAIR}")
            case 11 if self.callees:
                call = f"{self.home}.call @f{rng.randrange(self.callees)}({a}, {self.pick('i1')}, %p)"
                self.define("i32", f"{call} : (i32, i1, !llvm.ptr) -> i32")

    def add_terminator(self, targets: list[int], arities: list[int]) -> None:
        def edge(target: int) -> str:
            passed = [self.pick("i32") for _ in range(arities[target])]
            return f"^b{target}" + (f"({', '.join(passed)} : {', '.join(['i32'] * len(passed))})" if passed else "")

        edges = [edge(target) for target in targets]
        cases = [f"{number}: {text}" for number, text in enumerate(edges[1:])]
        if not edges:
            text = f"{self.home}.return {self.pick('i32')} : i32"
        elif len(edges) == 1:
            text = f"{self.dialect}.br {edges[0]}"
        elif len(edges) == 2:
            text = f"{self.dialect}.cond_br {self.pick('i1')}, {edges[0]}, {edges[1]}"
        elif self.dialect == "cf":
            text = f"cf.switch {self.pick('i32')} : i32, [default: {edges[0]}, {', '.join(cases)}]"
        else:
            text = f"llvm.switch {self.pick('i32')} : i32, {edges[0]} [{', '.join(cases)}]"
        self.lines.append(text)

    def write(self, is_private: bool) -> str:
        rng, count = self.rng, self.rng.randrange(1, 8)
        # Only the llvm dialect gets loops: which of several empty blocks in a cycle stays is a matter of order.
        choices = [range(1 if self.dialect == "llvm" else block + 1, count) for block in range(count)]
        successors = [rng.sample(some, min(len(some), rng.choice([0, 1, 1, 2, 2, 3]))) for some in choices]
        arities = [0] + [rng.randrange(3) for _ in range(1, count)]
        defined: list[list[tuple[str, str]]] = []
        for block, above in enumerate(dominators(successors)):
            self.values = [value for other in sorted(above) for value in defined[other]]
            inherited = len(self.values)
            if block == 0:
                self.values = [("%x", "i32"), ("%c", "i1")]
                one = self.define("i32", "llvm.mlir.constant(1 : i32) : i32")
                self.define("pair", f"llvm.mlir.{rng.choice(['undef', 'poison'])} : {PAIR}")
                for name, kind in [("%s0", "i32"), ("%triple", TRIPLE), ("%s1", "i32")]:
                    self.lines.append(f"{name} = llvm.alloca {one} x {kind} : (i32) -> !llvm.ptr")
                for index in rng.sample(range(3), rng.randrange(1, 4)):
                    self.define(
                        "member", f"llvm.getelementptr %triple[0, {index}] : (!llvm.ptr) -> !llvm.ptr, {TRIPLE}"
                    )
            else:
                arguments = [(f"%a{block}_{i}", "i32") for i in range(arities[block])]
                self.values += arguments
                self.lines.append(f"^b{block}({', '.join(f'{name}: i32' for name, _ in arguments)}):")
            for _ in range(rng.choice([0, 1, 3, 8])):
                self.add_op()
            self.add_terminator(successors[block], arities)
            defined.append(self.values[inherited:])
        signature = f"@f{self.callees}(%x: i32, %c: i1, %p: !llvm.ptr) -> i32"
        if self.home == "func":
            header = f"func.func {'private ' * is_private}{signature}"
        else:
            header = f"llvm.func {signature}" + ' attributes {sym_visibility = "private"}' * is_private
        return "\n".join([header + " {", *self.lines, "}\n"])


def module(seed: int, dialect: str) -> str:
    rng = random.Random(seed)
    count = rng.randrange(1, 4)
    functions = (Function(rng, dialect, i).write(i == 0 and count > 1 and rng.random() < 0.7) for i in range(count))
    return "module {\n" + "".join(functions) + "}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--dialect", choices=["llvm", "cf"], default="llvm")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--except", dest="skipped", type=int, nargs="*", default=[])
    options, flags = parser.parse_known_args()
    seeds = [seed for seed in range(options.count) if seed not in options.skipped]
    modules = {f"seed {seed}": module(seed, options.dialect) for seed in seeds}
    return compare(modules, flags)


if __name__ == "__main__":
    sys.exit(main())
