"""Holds the nvvm ops' text, verifiers, inline assembly and export against mlir-opt and mlir-translate."""

import re
import shutil
import sys
from pathlib import Path

from nvvm.samples import SPLIT, Sample, output, read, report, run

# MLIR has no intrinsic for these, or drops their predicate.
ASSEMBLY = re.compile(r"inline_ptx|wgmma.mma_async|try_wait.parity|barrier.arrive |predicate =")


def compare(samples: list[Sample], ours: str, theirs: str, end_of_kernel: str) -> list[str]:
    pairs = zip(ours.split(end_of_kernel), theirs.split(end_of_kernel), strict=True)
    return [
        f"{sample.op}\n  ours:   {mine}\n  MLIR's: {other}"
        for sample, (left, right) in zip(samples, pairs, strict=False)
        for mine, other in [
            pair for pair in zip(left.split("\n"), right.split("\n"), strict=False) if len(set(pair)) > 1
        ][:1]
    ]


def same_text(samples: list[Sample], flags: str, text: str) -> list[str]:
    return compare(samples, output(f"skerry opt {flags}", text), output(f"mlir-opt {flags}", text), "llvm.return")


def check_text(samples: list[Sample]) -> list[str]:
    text = "".join(sample.kernel for sample in samples)
    generic = output("mlir-opt --mlir-print-op-generic", text)
    # A discardable attribute shows where the dictionary goes.
    marked = re.sub(r'(?m)^(.*"nvvm\.[\w.]+"\(.*?\)(?: <\{.*\}>)?) : \(', r"\1 {a.mark} : (", generic)
    flagged = same_text(samples, "--mlir-print-op-generic", text) + same_text(samples, "", marked)
    return flagged + same_text(samples, "", text) + same_text(samples, "", output("mlir-opt", text))


def check_assembly(samples: list[Sample]) -> list[str]:
    # MLIR leaves out the operation of a wgmma on bits, which PTX needs.
    samples = [sample for sample in samples if "[<b1>" not in sample.op]
    return same_text(samples, "--convert-nvvm-to-llvm", "".join(sample.kernel for sample in samples))


def check_export(samples: list[Sample]) -> list[str]:
    samples = [sample for sample in samples if not ASSEMBLY.search(sample.op)]
    text = "".join(sample.kernel for sample in samples)
    ours, theirs = (output(f"{tool} --mlir-to-llvmir", text) for tool in ("skerry translate", "mlir-translate"))
    return compare(samples, ours, theirs, "ret void")


def check_refusals(samples: list[Sample]) -> list[str]:
    text = SPLIT.join(sample.kernel for sample in samples)
    problems = []
    for tool in ("skerry opt", "mlir-opt"):
        chunks = run(f"{tool} --split-input-file", text).stdout.split(SPLIT)
        problems += [
            f"{tool} accepts {sample.op}" for sample, chunk in zip(samples, chunks, strict=True) if chunk.strip()
        ]
    return problems


def check_coverage(samples: list[Sample]) -> list[str]:
    """Every op of MLIR's has a sample. Their names are among the strings of its library."""
    program = Path(shutil.which("mlir-opt") or "").resolve()
    files = {program, *(path.resolve() for path in program.parents[1].glob("lib/libMLIR.so*"))}
    names = sorted({name.decode() for file in files for name in re.findall(rb"nvvm\.[\w.]+(?=\0)", file.read_bytes())})
    errors = run("mlir-opt --split-input-file", SPLIT.join(f"{name}\n" for name in names)).stderr
    ops = set(names) - set(re.findall(r"custom op '(\S+)' is unknown", errors))
    sampled = {re.split(r"[^\w.]", sample.op)[0] for sample in samples}
    return [f"no sample of {name}" for name in sorted(ops - sampled)] + [
        f"MLIR has no {name}" for name in sampled - ops
    ]


CHECKS = {
    "coverage": check_coverage,
    "text": check_text,
    "refusals": check_refusals,
    "assembly": check_assembly,
    "export": check_export,
}


def main() -> None:
    samples = [
        sample for sample in read("invalid.txt" if sys.argv[1] == "refusals" else "ops.txt") if sample.is_in_mlir
    ]
    report(CHECKS[sys.argv[1]](samples), len(samples))


main()
