"""Compiles each nvvm op directly and by another route, and expects the same modifiers and operands, in order.

`llc` is MLIR's and LLVM's route. `raised` exports the op to its intrinsic, imports that call and compiles it.
"""

import itertools
import re
import sys

from nvvm.against_ptxas import compile_command, compile_lowest, number
from nvvm.samples import CONSTANTS, Sample, kernel, output, read, report

PLUMBING = re.compile(r"(mov|ld|st|cvta|setp|selp|and|or|mul|shl|shr|bfi|bfe|ret)\b(?!\.bulk)|cvt\.[su]\d+\.[su]\d+")
# What PTX assumes when a modifier is left out, and types that make no difference.
IMPLIED = {"tile", "release", "acquire", "cta", "b32", "s32", "u32"}
# The intrinsics of these stand for an instruction that is written otherwise, but does the same.
REWRITTEN = re.compile(
    r"pmevent|breakpoint|reduction<\w+> %one|mbarrier\.(arrive|t\w+)\S* %p0|mbarrier\.arrive(_drop)? %p\d(, %one)? +[{:]"
)
# llc takes a generic address for a shared one, and MLIR leaves out the operation on bits.
WRONG_IN_PEER = re.compile(r"tcgen05.commit %p0|\[<b1>")
WITHOUT_INTRINSIC = re.compile(r"inline_ptx|wgmma.mma_async|try_wait.parity|in_param_space|predicate =")

Origins = frozenset[str]
Instruction = tuple[list[str], list[list[str]]]


def with_distinct_operands(sample: Sample, index: int) -> Sample:
    counter = itertools.count()
    op = re.sub(r"%(\w+)", lambda use: use[0] if use[1] in CONSTANTS else f"{use[0]}_{next(counter)}", sample.op)
    return kernel(op, sample.result, index, sample.is_in_mlir)


def trace(ptx: str) -> list[Instruction]:
    """The instructions that are no plumbing, with each input as its literal or the places it was loaded from."""
    origins: dict[str, Origins] = {}
    found: list[Instruction] = []
    code = re.sub(r"//.*|\.(reg|loc)\b[^;\n]*;?|@!?%\w+|\w+:\s", "", ptx)
    for name, rest in re.findall(r"(?<![\w.%:])([a-z][\w.:]*)\s*([^;]*);", code):
        words = re.findall(r"%\w+|(?<![\w$])-?\d\w*", re.sub(r"0x(\w+)U", lambda word: str(int(word[1], 16)), rest))
        if name.startswith("ld.") and "param" not in name:
            offset = re.search(r"\+(\d+)\]", rest)
            place = frozenset([f"@{int(offset[1] if offset else 0) // 64}"])
            origins |= dict.fromkeys(re.findall(r"%\w+", rest.partition("[")[0]), place)
        elif name.startswith("mov.") and len(words) == 2 and words[1][0] != "%":
            origins[words[0]] = frozenset([words[1]])
        elif not PLUMBING.match(name):
            modifiers = set(name.replace("shared::cta", "shared").split(".")) - IMPLIED
            inputs = [sorted(origins.get(word, ())) if word[0] == "%" else [word] for word in words]
            found.append((sorted(modifiers), [each for each in inputs if each]))
        elif not name.startswith("st."):
            outputs = re.findall(r"%\w+", rest.partition("}")[0]) if rest.startswith("{") else words[:1]
            merged = Origins().union(*(origins.get(word, ()) for word in words[len(outputs) :]))
            origins |= dict.fromkeys(outputs, merged)
    return found


def body(ptx: str, sample: Sample) -> str:
    name = re.findall(r"@(\w+)", sample.kernel)[0]
    return ptx.partition(f".entry {name}(")[2].partition("{")[2].partition("\tret;")[0]


def by_llc(text: str, chip: str) -> str:
    exported = output("mlir-translate --mlir-to-llvmir", output("mlir-opt --convert-nvvm-to-llvm", text))
    return output(f"llc -march=nvptx64 -mcpu={chip} -mattr=+ptx90", exported)


def by_raising(text: str, chip: str) -> str:
    exported = output("skerry translate --mlir-to-llvmir", text)
    return output(compile_command(chip), output("skerry translate --import-llvm", exported))


def main() -> None:
    route, left_out = {"llc": (by_llc, WRONG_IN_PEER), "raised": (by_raising, WITHOUT_INTRINSIC)}[sys.argv[1]]
    samples = [
        with_distinct_operands(sample, index)
        for index, sample in enumerate(read("ops.txt"))
        if not REWRITTEN.search(sample.op) and not left_out.search(sample.op) and (sample.is_in_mlir or route != by_llc)
    ]
    problems: list[str] = []
    compiled = sorted((compile_lowest(sample, problems) for sample in samples), key=lambda each: each.chip)
    for chip, group in itertools.groupby(compiled, key=lambda each: each.chip):
        ours = list(group)
        # llc has some instructions only for later chips than PTX does.
        theirs = route("".join(each.sample.kernel for each in ours), chip if number(chip) >= 90 else "sm_90")
        for each in ours:
            if (mine := trace(body(each.kernel, each.sample))) != (other := trace(body(theirs, each.sample))):
                problems.append(f"{each.sample.op}\n  direct: {mine}\n  other:  {other}")
    report(problems, len(samples))


main()
