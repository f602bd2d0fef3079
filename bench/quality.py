#!/usr/bin/env python3
"""Compares the machine code that ptxas makes of Skerry's PTX and of LLVM's, for the kernels in bench/quality.

It prints a Markdown table of the kernels that are far from LLVM's, and one of geometric means. It needs ptxas,
nvdisasm and libdevice. Triton's kernels are left out unless Python can import Triton 3.6.
"""

import argparse
import importlib.util
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from producers import CUDA, from_clang, peer_compile
from timing import LLVM, ROOT, SKERRY, Command, run

SOURCES = ROOT / "bench/quality"
LOWERING = "convert-scf-to-cf,convert-gpu-to-nvvm,convert-math-to-llvm,canonicalize,cse,reconcile-unrealized-casts"
LARGEST_RATIO, SMALLEST_RATIO = 1.15, 0.5


class Code(NamedTuple):
    instructions: int
    registers: int
    stack_bytes: int

    def is_far_from(self, peer: "Code") -> bool:
        size = self.instructions / peer.instructions
        is_larger = max(size, self.registers / peer.registers) > LARGEST_RATIO or self.stack_bytes > peer.stack_bytes
        return is_larger or size < SMALLEST_RATIO


def output_of(command: Command) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True).stdout


def make_modules(chip: str, folder: Path) -> None:
    """Each is named SOURCE.PRODUCER.CHIP."""
    for source in SOURCES.glob("*.cu"):
        for level in (0, 2):
            from_clang(source, chip, level, folder / f"{source.stem}.clang-O{level}.{chip}.ll")
    for source in SOURCES.glob("*.mlir"):
        text = output_of([LLVM / "mlir-opt", source, f"--pass-pipeline=builtin.module(gpu.module({LOWERING}))"])
        # mlir-translate skips what is inside a gpu.module.
        inner = "\n".join(text.strip().splitlines()[2:-2])
        (folder / f"{source.stem}.mlir.{chip}.mlir").write_text(inner)
    if importlib.util.find_spec("triton"):
        run([sys.executable, SOURCES / "blocks.py", chip, folder])


def assemble(ptx: Path, chip: str) -> dict[str, Code]:
    """Each kernel's code, with the functions that it calls. The result is kept for as long as the PTX is the same."""
    cubin, listing, assembled = (ptx.with_suffix(suffix) for suffix in (".cubin", ".sass", ".assembled"))
    # With line tables llc writes `.target …, debug`, and ptxas then does not optimise. Triton removes the word too.
    text = re.sub(r"(?m)^(\.target.*), debug", r"\1", ptx.read_text())
    if not assembled.exists() or assembled.read_text() != text:
        ptx.write_text(text)
        log = output_of([CUDA / "bin/ptxas", "-v", f"-arch={chip}", ptx, "-o", cubin])
        listing.write_text(log + output_of(["nvdisasm", "-c", cubin]))
        assembled.write_text(text)
    log, *sections = re.split(r"(?m)^\.text\.(\w+):", listing.read_text())
    codes = {}
    for name, body in zip(sections[::2], sections[1::2], strict=True):
        report = log.split(f"Compiling entry function '{name}'")[1].split("Compiling entry function")[0]
        registers = int(re.findall(r"Used (\d+) registers", report)[0])
        stack = sum(map(int, re.findall(r"(\d+) bytes (?:stack frame|spill stores)", report)))
        codes[name] = Code(len(re.findall(r"/\*[0-9a-f]{4,}\*/ +(?! |NOP)", body)), registers, stack)
    return codes


def compare(module: Path, folder: Path) -> dict[str, tuple[Code, Code]]:
    chip = module.stem.split(".")[2] + "a" * ("wgmma" in module.read_text())
    ours, theirs = (folder / f"{module.stem}.{side}.ptx" for side in ("skerry", "llvm"))
    if not theirs.exists():
        for command in peer_compile(module, chip, theirs):
            run(command)
    run([SKERRY, "compile", module, "--target", chip, "-o", ours])
    own = assemble(ours, chip)
    return {name: (own[name], code) for name, code in assemble(theirs, chip).items()}


def report(options: argparse.Namespace, folder: Path) -> None:
    by_producer = defaultdict[str, list[tuple[Code, Code]]](list)
    print("| kernel | producer | chip | instructions | registers | stack |\n|---|---|---|--:|--:|--:|")
    for chip in options.chips:
        if not (modules := folder / chip).exists():
            modules.mkdir(parents=True)
            make_modules(chip, modules)
        for module in sorted(path for path in modules.iterdir() if options.only in path.name):
            producer = module.stem.split(".")[1]
            for name, (ours, theirs) in sorted(compare(module, folder).items()):
                by_producer[producer].append((ours, theirs))
                if options.all or ours.is_far_from(theirs):
                    figures = " | ".join(f"{a} / {b}" for a, b in zip(ours, theirs, strict=True))
                    print(f"| {name} | {producer} | {chip} | {figures} |", flush=True)
    print("\n| producer | kernels | instructions | registers | far from LLVM's |\n|---|--:|--:|--:|--:|")
    for producer, pairs in sorted(by_producer.items()):
        means = " | ".join(f"{geometric_mean(a[i] / b[i] for a, b in pairs):.3f}" for i in (0, 1))
        print(f"| {producer} | {len(pairs)} | {means} | {sum(a.is_far_from(b) for a, b in pairs)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chips", nargs="+", default=["sm_80", "sm_90"], metavar="CHIP")
    parser.add_argument("--only", default="", help="only the modules whose names contain this")
    parser.add_argument("--all", action="store_true", help="list every kernel")
    parser.add_argument("--keep", type=Path, help="keep the modules, PTX and listings here, and use them again")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        report(options, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
