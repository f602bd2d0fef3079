"""Compiles every op on every type (cases.py) to PTX, and holds the result against ptxas or against LLVM.

assemble  ptxas must accept the PTX.
run       The PTX, run on the CPU, must give what LLVM's constant folder and lli give, bit for bit. The target
          `smallest` runs the IR after `skerry opt --skerry-legalize` instead, which has used every expansion.
"""

import argparse
import random
import re
import struct
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import FLOATS, GROUPS, Case, bits, lanes, like, scalar, splat, width
from commands import run

ROUND_TO_BFLOAT = Path(__file__).parents[1] / "Inputs/round-to-bfloat.ll"
SAMPLES = 24
OPERAND_BYTES = 32
# A sample's result, and then the memory that its case may use.
RESULT_BYTES, OUTPUT_BYTES = 64, 128
FRACTION_BITS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}


def random_integer(rng: random.Random, size: int) -> int:
    top = 1 << (size - 1)
    edges = [
        0,
        1,
        -1,
        top,
        top - 1,
        rng.randint(-8, 8),
        1 << rng.randrange(size),
        rng.getrandbits(rng.randint(1, size)),
    ]
    return rng.choice(edges + [rng.getrandbits(size)] * 3) % (1 << size)


def random_float(rng: random.Random, type_: str) -> int:
    fraction, size = FRACTION_BITS[type_], FLOATS[type_]
    infinity = (1 << (size - 1)) - (1 << fraction)
    one = (infinity >> (fraction + 1)) << fraction
    near_one = one + (rng.randint(-3, 12) << fraction) + (rng.getrandbits(4) << (fraction - 4))
    large = min(one + (rng.randint(20, 130) << fraction) + rng.getrandbits(fraction), infinity - 1)
    edges = [0, 0, 1, infinity, infinity - 1, infinity | 1 << (fraction - 1), one - (1 << fraction) - 1, large]
    ordinary = [near_one, near_one, near_one + rng.getrandbits(fraction), rng.randrange(infinity)]
    return rng.choice(edges + ordinary * 2) | rng.getrandbits(1) << (size - 1)


def random_operand(rng: random.Random, type_: str) -> bytes:
    element, size = scalar(type_), width(type_)
    values = [
        random_float(rng, element) if element in FLOATS else random_integer(rng, size) for _ in range(lanes(type_))
    ]
    return sum(value << (i * size) for i, value in enumerate(values)).to_bytes(OPERAND_BYTES, "little")


def case_functions(index: int, case: Case) -> str:
    """@case does the work; @sample fetches its operands, and stores its result with any NaN made the same."""
    t, result, memory = case.operand, case.result, f"i{8 * OPERAND_BYTES}"
    lines = [f"define internal {result} @case{index}({t} %a, {t} %b, {t} %c, ptr %m) noinline {{"]
    lines += [
        *case.body.split("; "),
        f"ret {result} %r",
        "}",
        f"define internal void @sample{index}(ptr %in, ptr %out) {{",
    ]
    for i, name in enumerate("abc"):
        lines += [
            f"%{name}.at = getelementptr {memory}, ptr %in, i64 {i}",
            f"%{name}.bits = load i{bits(t)}, ptr %{name}.at, align 16",
            f"%{name} = bitcast i{bits(t)} %{name}.bits to {t}",
        ]
    lines += [
        f"%m = getelementptr i8, ptr %out, i64 {RESULT_BYTES}",
        f"%r = call {result} @case{index}({t} %a, {t} %b, {t} %c, ptr %m)",
    ]
    raw = like(result, f"i{width(result)}")
    lines.append(f"%raw = bitcast {result} %r to {raw}")
    is_nan = f"fcmp uno {result} %r, %r" if scalar(result) in FLOATS else "or i1 0, 0"
    flag = like(result, "i1") if scalar(result) in FLOATS else "i1"
    lines += [
        f"%nan = {is_nan}",
        f"%kept = select {flag} %nan, {raw} {splat(raw, -1)}, {raw} %raw",
        f"%bits = bitcast {raw} %kept to i{bits(result)}",
    ]
    stored = f"i{bits(result) // 8 * 8 + 8}"
    lines += [
        f"%padded = zext i{bits(result)} %bits to {stored}",
        f"store {stored} %padded, ptr %out, align 16",
        "ret void",
        "}",
    ]
    return "\n".join(lines)


def with_constants(rng: random.Random, case: Case) -> Case:
    """The case with some of its operands replaced by constants, which become PTX's literals."""
    body = case.body
    for name in rng.choice(["a", "b", "ab", "bc", "abc"]):
        value = int.from_bytes(random_operand(rng, case.operand), "little")
        body = re.sub(rf"%{name}\b", f"bitcast (i{bits(case.operand)} {value} to {case.operand})", body)
    return case._replace(body=body)


class Group:
    def __init__(self, cases: list[Case], seed: int, constants: bool) -> None:
        rng, types = random.Random(seed), list(dict.fromkeys(case.operand for case in cases))
        self.cases = cases = [with_constants(rng, case) for case in cases] if constants else cases
        self.inputs = b"".join(random_operand(rng, type_) for type_ in types for _ in range(3 * SAMPLES))
        self.input_at = [types.index(case.operand) * SAMPLES * 3 * OPERAND_BYTES for case in cases]
        self.output_bytes = len(cases) * SAMPLES * OUTPUT_BYTES
        self.functions = "\n".join(case_functions(i, case) for i, case in enumerate(cases))

    def calls(self, tag: int, inputs: str, outputs: str) -> str:
        return "".join(
            f"%i{tag}.{i} = getelementptr i8, ptr {inputs}, i64 {at}\n"
            f"%o{tag}.{i} = getelementptr i8, ptr {outputs}, i64 {i * SAMPLES * OUTPUT_BYTES}\n"
            f"call void @sample{i}(ptr %i{tag}.{i}, ptr %o{tag}.{i})\n"
            for i, at in enumerate(self.input_at)
        )

    def device_module(self) -> str:
        return f"""{self.functions}
define ptx_kernel void @samples(ptr %inputs, ptr %outputs) {{
%thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
%in = getelementptr [{3 * OPERAND_BYTES} x i8], ptr %inputs, i32 %thread
%out = getelementptr [{OUTPUT_BYTES} x i8], ptr %outputs, i32 %thread
{self.calls(0, "%in", "%out")}ret void
}}
"""

    def host_module(self) -> str:
        """Floating-point cases are inlined, so that LLVM folds them exactly and needs no helpers for 16-bit types."""
        functions = re.sub(r"(?m)^(define .*(?:half|float|double).*) noinline", r"\1 alwaysinline", self.functions)
        functions = functions.replace("ptr %out) {", "ptr %out) alwaysinline {")
        data = "".join(f"\\{byte:02X}" for byte in self.inputs)
        steps = [
            f"define void @step{s}() {{\n%in = getelementptr i8, ptr @inputs, i64 {s * 3 * OPERAND_BYTES}\n"
            f"%out = getelementptr i8, ptr @outputs, i64 {s * OUTPUT_BYTES}\n{self.calls(s, '%in', '%out')}ret void\n}}"
            for s in range(SAMPLES)
        ]
        return "\n".join([
            f'@inputs = constant [{len(self.inputs)} x i8] c"{data}", align 32',
            f"@outputs = global [{self.output_bytes} x i8] zeroinitializer, align 32",
            "declare i64 @write(i32, ptr, i64)", functions, *steps, "define i32 @main() {",
            *(f"call void @step{s}()" for s in range(SAMPLES)),
            f"call i64 @write(i32 1, ptr @outputs, i64 {self.output_bytes})", "ret i32 0", "}",
        ])  # fmt: skip


def write_npy(path: Path, data: bytes) -> None:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({len(data)},), }}".ljust(117) + "\n"
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data)


def count_wrong(group: Group, ptx: Path, expected: bytes) -> int:
    inputs, outputs = ptx.with_name("in.npy"), ptx.with_name("out.npy")
    write_npy(inputs, group.inputs)
    write_npy(outputs, bytes(group.output_bytes))
    run(
        "skerry",
        "run",
        ptx,
        "--kernel",
        "samples",
        "--grid",
        "1",
        "--block",
        str(SAMPLES),
        f"in:{inputs}",
        f"inout:{outputs}",
    )
    got, wrong = outputs.read_bytes()[-group.output_bytes :], 0
    for index, case in enumerate(group.cases):
        for sample in range(SAMPLES):
            at = (index * SAMPLES + sample) * OUTPUT_BYTES
            if (ours := got[at : at + OUTPUT_BYTES]) != (theirs := expected[at : at + OUTPUT_BYTES]):
                start = group.input_at[index] + sample * 3 * OPERAND_BYTES
                operands = [group.inputs[start + i * OPERAND_BYTES :][:OPERAND_BYTES] for i in range(3)]
                shown = [hex(int.from_bytes(value, "little")) for value in (*operands, ours, theirs)]
                print(f"{case.body}\n  on {', '.join(shown[:3])} gives {shown[3]}, not {shown[4]}")
                wrong += 1
                break
    return wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["assemble", "run"])
    parser.add_argument("targets", nargs="+", metavar="CHIP[:LEVEL]")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS, metavar="GROUP")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--constants", action="store_true", help="make some operands constants")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the last files there")
    options, wrong = parser.parse_args(), 0
    with TemporaryDirectory() as scratch:
        source = (options.keep or Path(scratch)) / "cases.ll"
        for name in options.groups:
            for target in options.targets:
                chip, _, level = target.partition(":")
                number = int(chip[3:].rstrip("af")) if chip != "smallest" else 0
                cases = [
                    c for c in GROUPS[name] if number >= 80 or not ("bfloat" in c.operand and "@llvm.fma" in c.body)
                ]
                group = Group(cases, options.seed, options.constants)
                source.write_text(group.device_module())
                if chip == "smallest":
                    ptx = source.with_suffix(".mlir")
                    run("skerry", "compile", source, "--target", "sm_90", "-O0", "--emit", "mlir", "-o", ptx)
                    run("skerry", "opt", "--skerry-legalize", ptx, "-o", ptx)
                else:
                    ptx = source.with_suffix(".ptx")
                    run("skerry", "compile", source, "--target", chip, f"-O{level or 0}", "-o", ptx)
                if options.mode == "assemble":
                    run(
                        "ptxas",
                        "-O0",
                        f"-arch={chip if number >= 75 else 'sm_75'}",
                        ptx,
                        "-o",
                        ptx.with_suffix(".cubin"),
                    )
                else:
                    passes = (
                        "-passes=always-inline,function(lower-atomic,early-cse,instsimplify,early-cse,instsimplify)"
                    )
                    folded = run("opt", passes, given=group.host_module().encode())
                    wrong += count_wrong(group, ptx, run("lli", "-O0", "--extra-module", ROUND_TO_BFLOAT, given=folded))
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
