"""Holds each nvvm op's PTX form, lowest chip and PTX version against ptxas."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from nvvm.samples import Sample, output, read, report, run

# The richest variant of each chip that brought something new.
CHIPS = "sm_50 sm_60 sm_61 sm_70 sm_72 sm_75 sm_80 sm_87 sm_89 sm_90a sm_100a sm_110a sm_120a".split()
OLDEST_ARCH = 75  # That every ptxas knows; it assembles older targets for this one.


class Compiled(NamedTuple):
    sample: Sample
    chip: str
    version: str
    kernel: str


def number(chip: str) -> int:
    return int(chip.strip("sm_af"))


def chip_below(chip: str) -> str | None:
    return next((each for each in reversed(CHIPS) if number(each) < number(chip)), None)


def compile_command(chip: str) -> str:
    return f"skerry compile - --target {chip} --emit ptx"


def compile_lowest(sample: Sample, problems: list[str]) -> Compiled:
    """Takes the chip from the error for the oldest one, and expects the same error for the chip just below."""
    chip, error = CHIPS[0], rf":{sample.line}:\d+: error: .* the lowest chip that has it is (\w+)"
    if named := re.search(error, run(compile_command(chip), sample.kernel).stderr):
        chip = named[1]
        if not re.search(error, run(compile_command(chip_below(chip) or chip), sample.kernel).stderr):
            problems.append(f"is not refused at its line below {chip}: {sample.op}")
    ptx = re.sub(r"(?m)^\s*\.(loc|file)\b.*\n", "", output(compile_command(chip), sample.kernel))
    head = re.search(r"\.version (\S+)\s+\.target (\w+).*\s+\.address_size 64\n", ptx)
    assert head and head[2] == chip, ptx
    return Compiled(sample, chip, head[1], ptx[head.end() :])


def assemble(kernels: list[Compiled], chip: str, version: str, scratch: Path) -> dict[int, str]:
    """What ptxas says of each kernel that it refuses, by index."""
    head = f".version {version}\n.target {chip}\n.address_size 64\n"
    scratch.write_text(head + "".join(each.kernel for each in kernels))
    owners = [0] * 4 + [index for index, each in enumerate(kernels) for _ in range(each.kernel.count("\n"))]
    arch = chip if number(chip) >= OLDEST_ARCH else f"sm_{OLDEST_ARCH}"
    done = run(f"ptxas -O0 -arch={arch} {scratch} -o {scratch}.cubin", "")
    errors = {owners[int(line)]: text for line, text in re.findall(r"line (\d+); (?:error|fatal) +: (.*)", done.stderr)}
    return errors or ({0: done.stderr} if done.returncode else {})


def check_forms(samples: list[Sample], scratch: Path) -> list[str]:
    problems: list[str] = []
    by_target, by_chip = defaultdict(list), defaultdict(list)
    for each in (compile_lowest(sample, problems) for sample in samples):
        by_target[each.chip, each.version].append(each)
        by_chip[each.chip].append(each)
    for (chip, version), kernels in by_target.items():
        errors = assemble(kernels, chip, version, scratch)
        problems += [f"{chip}, PTX {version}: {text}: {kernels[index].sample.op}" for index, text in errors.items()]
    for chip, kernels in by_chip.items():
        if below := chip_below(chip):
            errors = assemble(kernels, below, "9.0", scratch)
            problems += [f"{below} has {each.sample.op}" for index, each in enumerate(kernels) if index not in errors]
    return problems


if __name__ == "__main__":
    all_samples = read("ops.txt")
    report(check_forms(all_samples, Path(sys.argv[1])), len(all_samples))
