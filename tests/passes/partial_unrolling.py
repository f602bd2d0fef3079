"""Runs counted loops of many forms on the CPU, as written and after partial unrolling, and compares the results.

The counters have 8 bits, or are pointers at most 255 bytes apart, and each thread has another start and bound. So the
runs include every short trip count, and counters that wrap.
"""

import itertools
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

EDGES = [0, 1, 2, 5, 9, 14, 120, 126, 127, 128, 129, 135, 246, 252, 254, 255]
THREADS = len(EDGES) ** 2
PREDICATES = "ne ult ule ugt uge slt sle sgt sge".split()


def ends(predicate: str, step: int, start: int, bound: int) -> bool:
    flip = 128 * (predicate[0] == "s")
    goes_on = {"ne": int.__ne__, "lt": int.__lt__, "le": int.__le__, "gt": int.__gt__, "ge": int.__ge__}[predicate[-2:]]
    return not all(goes_on((start + step * trip) % 256 ^ flip, bound ^ flip) for trip in range(256))


def loop(kind: str, start: str, step: str, test: str, count: int, *, may_break: bool = False) -> str:
    """`#` stands for the loop's number, and `%more#` is its result. A `count` of 0 asks for no factor."""
    return f"""br label %before#
before#:
  %slot# = getelementptr [{THREADS} x i32], ptr %out, i32 #, i32 %thread
  {start}
  br label %loop#
loop#:
  %i# = phi {kind} [%start#, %before#], [%next#, %latch#]
  %sum# = phi i32 [1, %before#], [%more#, %latch#]
  %mixed# = mul i32 %sum#, 31
  {"%n# = zext i8 %i# to i32" if kind == "i8" else "%n# = add i32 %thread, 7"}
  %more# = add i32 %mixed#, %n#
  {"%stop# = icmp eq i8 %i#, %b br i1 %stop#, label %done#, label %latch#" if may_break else "br label %latch#"}
latch#:
  %next# = {step}
  %again# = icmp {test}
  br i1 %again#, label %loop#, label %done#{f", !llvm.loop !{count}" if count else ""}
done#:
  store i32 %more#, ptr %slot#"""


def loops() -> Iterator[str]:
    for predicate, step, tested in itertools.product(PREDICATES, [1, 3, -1, -5, 60], ["%i#", "%next#"]):
        # Bounds with which the loop would never end are avoided.
        fine = [ends(predicate, step, a, b) for a in EDGES for b in EDGES]
        if predicate[-1] == "e" and predicate != "ne":
            limit = {"ule": 190, "uge": 65, "sle": 62, "sge": -63}[predicate]
            pick = f"call i8 @llvm.{predicate[0]}{'min' if predicate[1] == 'l' else 'max'}.i8(i8 %b, i8 {limit})"
        else:
            pick = "add i8 %b, 0" if all(fine) else "add i8 %a, 0"
        start = f"%start# = add i8 %a, 0 %bound# = {pick}"
        yield loop("i8", start, f"add i8 %i#, {step}", f"{predicate} i8 {tested}, %bound#", 3 + (step > 0))
        yield loop("i8", start, f"add i8 %i#, {step}", f"{predicate} i8 {tested}, %bound#", 2)
    for predicate, step, first in itertools.product(["ne", "ult", "slt"], [1, 2], ["0", "%a"]):
        start = f"%start# = and i8 {first}, -2 %bound# = and i8 %b, -2"
        yield loop("i8", start, f"add i8 %i#, {step}", f"{predicate} i8 %next#, %bound#", 2)
    for predicate, step, tested in itertools.product(["ult", "sle"], [7, 8, 16], ["%i#", "%next#"]):
        start = "%start# = and i8 %a, 63 %bound# = and i8 %b, 31"  # So few trips that all are copied.
        yield loop("i8", start, f"add i8 %i#, {step}", f"{predicate} i8 {tested}, %bound#", 0)
    for trips, count, may_break in itertools.product(range(1, 10), [2, 3, 4], [False, True]):
        yield loop(
            "i8", "%start# = add i8 0, 0", "add i8 %i#, 1", f"ult i8 %next#, {trips}", count, may_break=may_break
        )
    for predicate, step in [("ult", 4), ("ule", 1), ("ugt", -3), ("uge", -1)]:
        start = "%start# = getelementptr i8, ptr %out, i32 %wideA %bound# = getelementptr i8, ptr %out, i32 %wideB"
        yield loop("ptr", start, f"getelementptr i8, ptr %i#, i32 {step}", f"{predicate} ptr %next#, %bound#", 4)


def module(bodies: list[str]) -> str:
    hints = (f'!{n} = distinct !{{!{n}, !1{n}}}\n!1{n} = !{{!"llvm.loop.unroll.count", i32 {n}}}' for n in (2, 3, 4))
    head = f"""@edges = constant [{len(EDGES)} x i32] [{", ".join(f"i32 {edge}" for edge in EDGES)}]
define ptx_kernel void @loops(ptr %out) {{
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"""
    for name, operation in [("A", "udiv"), ("B", "urem")]:
        head += f"""
  %index{name} = {operation} i32 %thread, {len(EDGES)}
  %edge{name} = getelementptr i32, ptr @edges, i32 %index{name}
  %wide{name} = load i32, ptr %edge{name}
  %{name.lower()} = trunc i32 %wide{name} to i8"""
    numbered = (body.replace("#", str(number)) for number, body in enumerate(bodies))
    return "\n".join([head, *numbered, "ret void\n}", *hints])


def skerry(*arguments: str | Path) -> None:
    subprocess.run(["skerry", *arguments], check=True)


def main() -> None:
    folder, bodies = Path(sys.argv[1]), list(loops())
    folder.mkdir(exist_ok=True)
    source, imported, unrolled, ptx = (folder / name for name in ("a.ll", "a.mlir", "b.mlir", "c.ptx"))
    source.write_text(module(bodies))
    skerry("translate", "--import-llvm", source, "-o", imported)
    skerry("opt", imported, "--skerry-simplify", "--skerry-unroll-partly", "-o", unrolled)
    skerry("compile", source, "--target", "sm_80", "--verify-each", "-o", ptx)
    assert unrolled.read_text().count("llvm.mul") > 2 * len(bodies), "too few loops were unrolled"

    def results(program: Path) -> np.ndarray:
        out = folder / "out.npy"
        skerry("run", program, "--grid", "1", "--block", str(THREADS), f"out:{out}:i32:{THREADS * len(bodies)}")
        return np.asarray(np.load(out))

    expected = results(source)
    for program in (unrolled, ptx):
        np.testing.assert_array_equal(results(program), expected, err_msg=str(program))


if __name__ == "__main__":
    main()
