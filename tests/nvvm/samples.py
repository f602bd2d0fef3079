"""Expands the compact lists of nvvm ops in Inputs/ to kernels.

A line is `TYPE = OP` or `OP`, without the `nvvm.` and `!llvm.` prefixes. One that starts with `+` is valid PTX that
MLIR refuses. `(( a|b ))` gives a sample for each choice; groups with the same label, `(( x:a|b ))`, choose together.
`x*3` is `x, x, x`, and `@` is the result's type. A value's name is its type (%i32, %v2f16, %p3, %s4f32) or a constant.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

GROUP = re.compile(r"\(\( (?:(\w):)?((?:(?!\(\( ).)*?) \)\)")
CONSTANTS = {"zero": "0 : i32", "one": "1 : i32", "many": "128 : i32", "two": "2 : i64"}
SHORTHANDS = {
    r"\browcol\b": "layoutA = #mma_layout<row>, layoutB = #mma_layout<col>",
    r"\bm(\d+)n(\d+)k(\d+)\b": r"shape = #shape<m = \1, n = \2, k = \3>",
    r"\b(\d+)x(\d+)x(\d+)\b": r"m = \1 : i32, n = \2 : i32, k = \3 : i32",
    r"\b([a-z]+\d\w*)x([a-z]+\d\w*)\b(?=[,}])": r"multiplicandAPtxType = #mma_type<\1>, multiplicandBPtxType = #mma_type<\2>",
    r"#": "#nvvm.",
    r"\b(ptr|struct)\b": r"!llvm.\1",
}
SPLIT = "// -----\n"


class Sample(NamedTuple):
    kernel: str
    op: str
    result: str
    line: int  # Of the op, in the kernel.
    is_in_mlir: bool


def choose(text: str) -> Iterator[str]:
    if not (group := GROUP.search(text)):
        yield text
        return
    for index, choice in enumerate(group[2].split("|")):
        rest = text[: group.start()] + choice + text[group.end() :]
        for other in reversed([other for other in GROUP.finditer(rest) if group[1] and other[1] == group[1]]):
            rest = rest[: other.start()] + other[2].split("|")[index] + rest[other.end() :]
        yield from choose(rest)


def spell_out(text: str) -> str:
    text = re.sub(r"(%?\w+(?:<\w+>)?)\*(\d+)", lambda match: ", ".join([match[1]] * int(match[2])), text)
    for pattern, replacement in SHORTHANDS.items():
        text = re.sub(pattern, replacement, text)
    return text


def definition(name: str, place: int) -> str:
    if name in CONSTANTS:
        return f"%{name} = llvm.mlir.constant({CONSTANTS[name]}) : {CONSTANTS[name][-3:]}"
    kind = name.partition("_")[0]
    for pattern, replacement in {
        r"p(\d)": r"ptr<\1>",
        r"v(\d+)(.*)": r"vector<\1x\2>",
        r"s(\d)(.*)": r"struct<(\2*\1)>",
    }.items():
        kind = re.sub(f"^{pattern}$", replacement, kind)
    if kind.startswith("struct"):
        return f"%{name} = llvm.mlir.zero : {spell_out(kind)}"
    return (
        f"%at{place} = llvm.getelementptr %memory[{64 * place}] : (!llvm.ptr<1>) -> !llvm.ptr<1>, i8\n"
        f"  %{name} = llvm.load %at{place} {{alignment = 32 : i64}} : !llvm.ptr<1> -> {spell_out(kind)}"
    )


def use(op: str, result: str) -> str:
    if not result:
        return f"  {op}\n"
    if member := re.match(r"!llvm.struct<\(([\w<>]+)", result):
        lines = f"  %all = {op}\n  %result = llvm.extractvalue %all[0] : {result}\n"
    else:
        lines = f"  %result = {op}\n"
    return (
        lines
        + f"  llvm.store %result, %memory {{alignment = 32 : i64}} : {member[1] if member else result}, !llvm.ptr<1>\n"
    )


def kernel(op: str, result: str, number: int, is_in_mlir: bool) -> Sample:
    names = dict.fromkeys(re.findall(r"%(\w+)", op))
    head = f"llvm.func @kernel{number}(%memory: !llvm.ptr<1>) attributes {{nvvm.kernel, nvvm.maxnreg = 128}} {{\n"
    head += "".join(f"  {definition(name, place)}\n" for place, name in enumerate(names))
    return Sample(head + use(op, result) + "  llvm.return\n}\n", op, result, head.count("\n") + 1, is_in_mlir)


def sample(text: str, number: int) -> Sample:
    match = re.fullmatch(r"(\+ )?(?:((?:[if]\d+|ptr|\w+<.*?>)) = )?(.*)", text)
    assert match
    result, op = spell_out(match[2] or ""), spell_out(match[3])
    return kernel("nvvm." + op.replace("@", result), result, number, not match[1])


def read(name: str) -> list[Sample]:
    lines = (Path(__file__).parent / "Inputs" / name).read_text().splitlines()
    texts = dict.fromkeys(text for line in lines if line and line[0] != "#" for text in choose(line))
    return [sample(text, number) for number, text in enumerate(texts)]


def run(command: str, text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command.split(), input=text, capture_output=True, text=True, check=False)


def output(command: str, text: str) -> str:
    done = run(command, text)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def report(problems: list[str], checked: int) -> None:
    print(*problems, f"{checked} samples, {len(problems)} problems", sep="\n")
    raise SystemExit(bool(problems))
