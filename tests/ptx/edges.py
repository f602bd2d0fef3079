"""Random control flow, irreducible too, whose edges permute and share values: its PTX must compute what its IR does."""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import run

WIDTH, THREADS = 4, 32


def block_text(rng: random.Random, index: int, count: int) -> str:
    """A block's first argument is the fuel that is left. The entry's values stay live throughout."""
    values = [f"%a{index}_{i}" for i in range(WIDTH)]
    lines = [f"^b{index}(%fuel{index}: i32, {', '.join(f'{value}: i32' for value in values)}):"]
    values += ["%thread", "%seven"] + [f"%a0_{i}" for i in range(2)]
    for i in range(rng.randrange(4)):
        a, b, name = rng.choice(values), rng.choice(values), f"%v{index}_{i}"
        tied = f'llvm.inline_asm "mad.lo.s32 $0, $0, 3, $2; add.s32 $0, $0, $2;", "=r,0,r" {a}, {b} : (i32, i32) -> i32'
        early = f'llvm.inline_asm "mov.b32 $0, 5; add.s32 $0, $0, $1;", "=r,r" {a} : (i32) -> i32'
        lines.append(f"{name} = " + rng.choice([tied, early, f"llvm.add {a}, {b} : i32", f"llvm.xor {a}, {b} : i32"]))
        values += [name] * 2

    def edge(target: str = "") -> str:
        arguments = ", ".join([f"%less{index}", *(rng.choice(values) for _ in range(WIDTH))])
        return f"{target or f'^b{rng.randrange(count)}'}({arguments} : {', '.join(['i32'] * (WIDTH + 1))})"

    lines += [
        f"%less{index} = llvm.sub %fuel{index}, %one : i32",
        f"%key{index} = llvm.urem {rng.choice(values)}, %seven : i32",
    ]
    lines += [f'%out{index} = llvm.icmp "sle" %less{index}, %key{index} : i32']
    if rng.randrange(2):
        return "\n".join([*lines, f"llvm.cond_br %out{index}, {edge('^end')}, {edge()}"])
    lines += [f"llvm.cond_br %out{index}, {edge('^end')}, ^c{index}", f"^c{index}:"]
    odd = f"%odd{index} = llvm.trunc %key{index} : i32 to i1"
    cases = ", ".join(f"{i}: {edge()}" for i in range(rng.randrange(1, 6)))
    branches = [
        f"llvm.br {edge()}",
        f"{odd}\nllvm.cond_br %odd{index}, {edge()}, {edge()}",
        f"llvm.switch %key{index} : i32, {edge()} [{cases}]",
    ]
    return "\n".join([*lines, rng.choice(branches)])


def function_text(rng: random.Random, name: str) -> str:
    count, results = rng.randint(1, 6), [f"%r{i}" for i in range(WIDTH)]
    sums = [
        f"%m{i} = llvm.mul %s{i}, %seven : i32\n%s{i + 1} = llvm.add %m{i}, {value} : i32"
        for i, value in enumerate(results)
    ]
    return "\n".join([
        f"llvm.func @{name}(%thread: i32) -> i32 {{",
        *(f"%{label} = llvm.mlir.constant({value} : i32) : i32" for label, value in (("one", 1), ("seven", 7), ("fuel", 20))),
        "llvm.br ^b0(%fuel, %thread, %one, %thread, %seven : i32, i32, i32, i32, i32)",
        *(block_text(rng, i, count) for i in range(count)),
        f"^end(%s0: i32, {', '.join(f'{value}: i32' for value in results)}):", *sums, f"llvm.return %s{WIDTH} : i32", "}",
    ])  # fmt: skip


def main(seed: int, count: int) -> int:
    rng = random.Random(seed)
    calls = "".join(
        f"%x{i} = llvm.call @f{i}(%thread) : (i32) -> i32\n"
        f"%p{i} = llvm.getelementptr %out[{i}, %thread] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<{THREADS} x i32>\n"
        f"llvm.store %x{i}, %p{i} : i32, !llvm.ptr\n"
        for i in range(count)
    )
    kernel = f"llvm.func @all(%out: !llvm.ptr) attributes {{nvvm.kernel}} {{\n%thread = nvvm.read.ptx.sreg.tid.x : i32\n{calls}llvm.return\n}}"
    with TemporaryDirectory() as scratch:
        source, ptx, out = (Path(scratch) / name for name in ("edges.mlir", "edges.ptx", "out.npy"))
        source.write_text("\n".join([*(function_text(rng, f"f{i}") for i in range(count)), kernel]))

        def results(module: Path) -> bytes:
            run(
                "skerry",
                "run",
                module,
                "--kernel",
                "all",
                "--grid",
                "1",
                "--block",
                str(THREADS),
                f"out:{out}:i32:{count}x{THREADS}",
            )
            return out.read_bytes()

        expected = results(source)
        for level in ("-O0", "-O2"):
            run("skerry", "compile", source, "--target", "sm_80", level, "-o", ptx)
            if results(ptx) != expected:
                print(f"seed {seed} differs at {level}")
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
