"""Structurises random control-flow graphs, and runs the result in lock step, as a GPU would.

The output must parse as the tree that passes/structurize.h promises; each thread must visit the same blocks with the
same values as in the graph; and threads must be together where they have to be.
"""

import argparse
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

THREADS, VARIABLES, FUEL, MASK = 8, 3, 60, (1 << 32) - 1


@dataclass
class Graph:
    """Block 0 is the entry. A block without successors returns."""

    successors: list[list[int]]
    barriers: set[int] = field(default_factory=set)
    # The blocks where all threads must be together each time.
    together: set[int] = field(default_factory=set)
    # Branches that depend on no thread's data, but on how often the block has run.
    uniform: set[int] = field(default_factory=set)

    def trace(self, thread: int) -> list[tuple[int, int]]:
        """The first visits of a thread: each block, and the value that it computes."""
        values, visits, block = [thread] * VARIABLES, [0] * len(self.successors), 0
        trace: list[tuple[int, int]] = []
        while len(trace) < FUEL:
            mixed = (values[block % VARIABLES] * 1103515245 + values[block // 2 % VARIABLES] + block) & MASK
            values[(block // 3) % VARIABLES] = mixed
            trace.append((block, mixed))
            visits[block] += 1
            if not (targets := self.successors[block]):
                break
            block = targets[(visits[block] if block in self.uniform else mixed >> 9) % len(targets)]
        return trace

    def text(self, name: str) -> str:
        lines = [f"llvm.func @{name}(%thread: i32) -> i32 {{", constant("one", 1), constant("nine", 9)]
        lines += [constant("factor", 1103515245), constant("zero", 0)]
        for i in range(VARIABLES):
            lines += [f"%v{i} = llvm.alloca %one x i32 : (i32) -> !llvm.ptr", store("thread", i)]
        lines.append("llvm.br ^b0")
        for b, targets in enumerate(self.successors):
            lines += [f"^b{b}:", constant(f"k{b}", b), constant(f"n{b}", len(targets))]
            lines += [f"%x{b} = llvm.load %v{b % VARIABLES} : !llvm.ptr -> i32"]
            lines += [f"%y{b} = llvm.load %v{b // 2 % VARIABLES} : !llvm.ptr -> i32"]
            lines += [f"%p{b} = llvm.mul %x{b}, %factor : i32", f"%q{b} = llvm.add %p{b}, %y{b} : i32"]
            lines += [f"%m{b} = llvm.add %q{b}, %k{b} : i32", store(f"m{b}", b // 3 % VARIABLES)]
            lines += [f"%visits{b} = llvm.intr.umax(%k{b}, %m{b}) : (i32, i32) -> i32"]  # Stands for the visit.
            lines += ["nvvm.barrier0"] * (b in self.barriers) + self.terminator(b)
        return "\n".join([*lines, "}\n"])

    def terminator(self, b: int) -> list[str]:
        targets = [f"^b{target}" for target in self.successors[b]]
        if len(targets) < 2:
            return [f"llvm.br {targets[0]}" if targets else f"llvm.return %m{b} : i32"]
        lines = [f"%s{b} = llvm.lshr %m{b}, %nine : i32"]
        lines += [f"%r{b} = llvm.urem %{'visits' if b in self.uniform else 's'}{b}, %n{b} : i32"]
        if len(targets) == 2:
            return [*lines, f'%c{b} = llvm.icmp "eq" %r{b}, %zero : i32', f"llvm.cond_br %c{b}, {', '.join(targets)}"]
        cases = ", ".join(f"{i}: {target}" for i, target in reversed(list(enumerate(targets[:-1]))))
        return [*lines, f"llvm.switch %r{b} : i32, {targets[-1]} [{cases}]"]


def constant(name: str, value: int) -> str:
    return f"%{name} = llvm.mlir.constant({value} : i32) : i32"


def store(name: str, variable: int) -> str:
    return f"llvm.store %{name}, %v{variable} : i32, !llvm.ptr"


def random_graph(rng: Random) -> Graph:
    size, reach, backward = rng.choice([3, 5, 8, 12, 20, 40]), rng.choice([2, 4, 40]), rng.choice([0, 0.1, 0.4])

    def target(block: int) -> int:
        step = rng.randint(0, reach)
        return max(block - step, 0) if rng.random() < backward else min(block + 1 + step, size - 1)

    ways = [0, *[1] * 6, *[2] * 16, 3, 5, 12]
    successors = [[target(block) for _ in range(rng.choice(ways))] for block in range(size - 1)] + [[]]
    graph = Graph(successors, {block for block in range(size) if rng.random() < 0.1})
    graph.together = {block for block in graph.barriers if block not in reached(graph, successors[block], -1)}
    return graph


def reached(graph: Graph, start: list[int], avoiding: int) -> set[int]:
    seen, pending = set(), list(start)
    while pending:
        if (block := pending.pop()) not in seen and block != avoiding:
            seen.add(block)
            pending += graph.successors[block]
    return seen


def fixed_graphs() -> list[Graph]:
    ladder = [[i + 1, 200 - i] for i in range(100)] + [[i + 1] for i in range(100, 200)] + [[]]
    return [
        Graph([[1], [1, 2], [3, 1], []], {2}, {2}, {2}),  # Two loops with one header.
        Graph([[1, 2], [2], [3, 1], []], {2}, {2}, {2}),  # A jump into a loop, either way round.
        Graph([[2, 1], [2], [3, 1], []], {2}, {2}, {2}),
        Graph([[1], [2, 3], [3], [4, 1, 1], []], {3}, {3}, {3}),
        Graph(ladder, {200}, {200}),  # Deeper ifs than may nest.
        Graph([[max(i - 1, 0), i + 1, i + 1, i + 1] for i in range(50)] + [[]]),  # Deeper loops.
        Graph([[1], [2, 3], [1], [1]]),  # No way out.
    ]


@dataclass
class Block:
    name: str
    arguments: list[str]
    lines: list[str] = field(default_factory=list)

    def targets(self) -> list[str]:
        return re.findall(r"\^\w+", self.lines[-1])


@dataclass
class Statement:
    kind: str
    block: Block
    arms: list[list["Statement"]] = field(default_factory=list)


class TreeParser:
    """Reads the tree back from the order of the blocks and their branches alone."""

    def __init__(self, text: str) -> None:
        self.blocks = [Block("entry", ["%arg0"])]
        for line in map(str.strip, text.splitlines()[1:]):
            if line.startswith("^"):
                self.blocks.append(Block(re.findall(r"\^\w+", line)[0], re.findall(r"%\w+", line)))
            else:
                self.blocks[-1].lines.append(line)
        self.index = {block.name: i for i, block in enumerate(self.blocks)}
        self.latch_of = {
            self.index[target]: i
            for i, block in enumerate(self.blocks)
            for target in block.targets()
            if self.index[target] <= i
        }

    def sequence(self, at: int, end: int, loop_exit: int, depth: int = 0) -> tuple[list[Statement], int]:
        """The statements from block `at`, before `end` at the latest, and the block that the last one goes to."""
        assert depth <= 160
        statements: list[Statement] = []
        while True:
            block = self.blocks[at]
            targets = [self.index[target] for target in block.targets()]
            if at in self.latch_of:
                after = self.latch_of[at] + 1
                body, back = self.sequence(at + 1, after, after, depth + 1)
                assert back == at and len(block.lines) == len(body[-1].block.lines) == 1
                assert statements[-1].kind == body[-2].kind == "straight"
                statements.append(Statement("loop", block, [body]))
            elif len(targets) == 2:
                assert targets[0] == at + 1 and "(" not in block.lines[-1]
                first, one = self.sequence(at + 1, targets[1], loop_exit, depth + 1)
                merge = one if first[-1].kind != "break" else self.end_of_arm(targets[1])
                second, other = self.sequence(targets[1], merge, loop_exit, depth + 1)
                assert merge != loop_exit and {merge} <= {one, other} <= {merge, loop_exit}
                statements.append(Statement("if", block, [first, second]))
                after = merge
            else:
                statements.append(Statement("break" if targets == [loop_exit] else "straight", block))
                if (after := at + 1) == end:
                    return statements, targets[0] if targets else -1
                assert targets == [after]
            assert after < end
            at = after

    def end_of_arm(self, at: int) -> int:
        """Skips the ifs and loops of the arm that starts at `at`."""
        furthest = at
        while True:
            targets = [self.index[target] for target in self.blocks[at].targets()]
            if at in self.latch_of:
                at = self.latch_of[at] + 1
            elif len(targets) == 2:
                at = self.end_of_arm(targets[1])
            elif at + 1 in self.latch_of:
                at += 1
            else:
                return max(furthest, at + 1)


OPERATIONS: dict[str, Callable[..., int]] = {
    "add": lambda a, b: (a + b) & MASK,
    "mul": lambda a, b: a * b & MASK,
    "lshr": lambda a, b: a >> b,
    "urem": lambda a, b: a % b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    'icmp "eq"': lambda a, b: int(a == b),
    'icmp "ult"': lambda a, b: int(a < b),
}


@dataclass
class Thread:
    # An undefined value is None, so that computing with one fails.
    values: dict[str, int | None]
    trace: list[tuple[int, int]] = field(default_factory=list)

    def step(self, line: str, blocks: dict[str, Block]) -> None:
        result, name = re.findall(r'(?:(%\w+) = )?\w+\.([\w.]+(?: "\w+")?)', line)[0]
        operands = [self.values[each] for each in re.findall(r"%\w+", line.partition("= ")[2] or line)]
        if name == "br":
            self.values.update(zip(blocks[re.findall(r"\^\w+", line)[0]].arguments, operands, strict=True))
        elif name == "mlir.constant":
            literal = re.findall(r"\((-?\w+)", line)[0]
            self.values[result] = int({"true": "1", "false": "0"}.get(literal, literal))
        elif name == "intr.umax":
            block, value = operands
            assert block is not None and value is not None
            self.trace.append((block, value))
            self.values[result] = sum(visited == block for visited, _ in self.trace)
        elif name == "select":
            self.values[result] = operands[{1: 1, 0: 2}[operands[0] or 0]]
        elif name == "return":
            assert operands == [self.trace[-1][1]]
        elif result:
            self.values[result] = OPERATIONS[name](*operands) if operands else None


class Wave:
    def __init__(self, parser: TreeParser) -> None:
        self.blocks = {block.name: block for block in parser.blocks}
        self.threads = [Thread({"%arg0": i}) for i in range(THREADS)]
        self.meetings: dict[int, list[int]] = {}

    def run(self, sequence: list[Statement], active: list[Thread], broken: list[Thread]) -> list[Thread]:
        for statement in sequence:
            for line in statement.block.lines:
                active = [thread for thread in active if len(thread.trace) < FUEL]
                for thread in active:
                    thread.step(line, self.blocks)
                if active and "barrier" in line:
                    self.meetings.setdefault(active[0].trace[-1][0], []).append(len(active))
            if statement.kind == "break":
                broken += active
                return []
            if statement.kind == "if":
                condition = re.findall(r"%\w+", statement.block.lines[-1])[0]
                parts = [[thread for thread in active if thread.values[condition] == way] for way in (1, 0)]
                assert sum(map(len, parts)) == len(active)
                active = [
                    t for arm, part in zip(statement.arms, parts, strict=True) for t in self.run(arm, part, broken)
                ]
            elif statement.kind == "loop":
                left: list[Thread] = []
                while active:
                    active = self.run(statement.arms[0], active, left)
                active = left
            if not active:
                break
        return active


def check(graph: Graph, text: str) -> None:
    parser = TreeParser(text)
    wave = Wave(parser)
    wave.run(parser.sequence(0, len(parser.blocks), -1)[0], wave.threads, [])
    assert [thread.trace for thread in wave.threads] == [graph.trace(i) for i in range(THREADS)]
    assert text.count("barrier") == len(graph.barriers & reached(graph, [0], -1))
    for block in graph.together:
        visits = max(sum(visited == block for visited, _ in thread.trace[: FUEL - 1]) for thread in wave.threads)
        assert len(wave.meetings.get(block, [])) == visits, f"threads do not meet at block {block}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--graphs", type=int, default=150)
    options = parser.parse_args()
    graphs = fixed_graphs() + [random_graph(Random(options.seed + i)) for i in range(options.graphs)]
    source = "".join(graph.text(f"f{i}") for i, graph in enumerate(graphs))
    command = ["skerry", "opt", "--skerry-mem2reg", "--skerry-structurize"]
    output = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    for graph, text in zip(graphs, re.findall(r"llvm\.func.*?(?=\n  \})", output, re.DOTALL), strict=True):
        try:
            check(graph, text)
        except Exception:
            print(graph, text, sep="\n")
            raise


if __name__ == "__main__":
    main()
