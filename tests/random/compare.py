"""Runs random kernels by every route, and reports each route whose results differ from those of the IR as written.

lli      LLVM's JIT on the host, for seeds without warp ops.
llc      LLVM's PTX, through Skerry's PTX reader and executor, for the modules without what LLVM 22 gets wrong.
O0..O3   Skerry's PTX.
ptxas    It must accept Skerry's PTX.
export   The optimised IR, written as LLVM IR and read again.
amd      The same for an AMD GPU, for seeds without warp ops.
passes   The IR after each single pass of `skerry opt`, in a random order.
vulkan   Skerry's SPIR-V, which spirv-val must accept, on a Vulkan device. Only when asked for.
opencl   The same on an OpenCL device.
r600     Skerry's objects for two R600-family chips, on the simulator. Only when asked for: it narrows the kernels.
"""

import argparse
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import statements
from function import AREA_BYTES, Function
from program import RESULT_BYTES, THREADS, Case, device_module, for_amd, for_r600, host_module, make_case, random_memory

ROUTES = ["lli", "llc", "O0", "O1", "O2", "O3", "ptxas", "export", "amd", "passes"]
SPIRV_ROUTES = {"vulkan": "vulkan1.2", "opencl": "spv1.6"}
# SPIR-V has no recursion, and few devices on a CPU have subgroups of 32.
BEYOND_SPIRV = re.compile(r"^recurse:|nvvm\.(shfl|vote)", re.MULTILINE)
# The generator keeps its variables on the stack. LLVM's passes give the other forms that front ends hand over.
FORMS = ["verify", "mem2reg", "mem2reg", "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)", "default<O2>"]
LLC_FAULTS = [
    r"(itofp|fpto.i .* to|fsh.*,) (<\d x )?i(6[5-9]|[7-9]\d|1\d\d)\b",  # It stops.
    r"(itofp|fpto.i .* to) (<\d x )?i1\b",  # It gives true for 0.0, and the bfloat 1 for a signed true.
    r"^define .* x i1>",  # It overruns the parameter.
    r"memmove.*, i\d+ %",  # It drops a move of variable length from one address space to another.
    r"masked.load",  # It may ignore the value that passes through.
    r"byval\(\[\d+ x \{",  # It does not copy the padding.
]
BEYOND_LLC = re.compile("|".join(LLC_FAULTS), re.MULTILINE)
MLIR_PASSES = "--canonicalize --cse --inline --llvm-legalize-for-export --mem2reg --sccp --sroa --symbol-dce".split()
MLIR_PASSES += ["--canonicalize=region-simplify=aggressive"]
CHIPS = ["sm_90", "sm_80", "sm_75"]
PEER_CHIP = "sm_90"
ROUND_TO_BFLOAT = Path(__file__).parents[1] / "Inputs/round-to-bfloat.ll"
VLIW5_CHIPS = ["cypress", "cedar", "barts"]


class Failure(Exception):
    pass


def run(*command: str | Path) -> bytes:
    try:
        done = subprocess.run(command, capture_output=True, check=False, timeout=300)
    except subprocess.TimeoutExpired as error:
        raise Failure(str(error)) from None
    if done.returncode:
        message = done.stderr.decode(errors="replace")[:600]
        raise Failure(f"{' '.join(map(str, command))} exits with {done.returncode}\n{message}")
    return done.stdout


@cache
def single_passes() -> list[str]:
    names = re.findall(r"--skerry-\S+", run("skerry", "opt", "--list-passes").decode())
    return [name for name in names if name != "--skerry-optimize"] + MLIR_PASSES


class Trial:
    """The files of some of one seed's cases, in one folder."""

    def __init__(self, seed: int, cases: list[Case], folder: Path) -> None:
        self.seed, self.cases, self.folder = seed, cases, folder
        self.inputs = random_memory(Random(seed), THREADS * AREA_BYTES)
        self.results = random_memory(Random(~seed), RESULT_BYTES) * THREADS * len(cases)
        self.chip = CHIPS[seed % len(CHIPS)]
        self.written, self.source = folder / "written.ll", folder / "source.ll"
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "inputs.npy", np.frombuffer(self.inputs, np.uint8))
        self.written.write_text(device_module(cases))

    def execute(self, module: Path, where: str = "cpu", *flags: str) -> bytes:
        results = self.folder / "results.npy"
        np.save(results, np.frombuffer(self.results, np.uint8))
        launch = "--kernel", "cases", "--grid", "1", "--block", str(THREADS), "--timeout", "100", "--on", where
        run("skerry", "run", module, *launch, *flags, f"in:{self.folder / 'inputs.npy'}", f"inout:{results}")
        return bytes(np.load(results))

    def by_lli(self) -> bytes:
        (host := self.folder / "host.ll").write_text(host_module(self.cases, self.inputs, self.results))
        # Some CPUs have an instruction that rounds to bfloat, and flushes subnormal numbers.
        return run("lli", "-O0", "--jit-kind=mcjit", "-mcpu=generic", "--extra-module", ROUND_TO_BFLOAT, host)

    def by_llc(self) -> bytes:
        ptx = self.folder / "llc.ptx"
        run("llc", "-O1", f"-mcpu={PEER_CHIP}", "-mattr=+ptx83", "-nvptx-fma-level=0", self.source, "-o", ptx)
        return self.execute(ptx)

    def by_skerry(self, level: str, *, assembles: bool = False) -> bytes:
        ptx = self.folder / f"{level}.ptx"
        run("skerry", "compile", self.source, "--target", self.chip, f"-{level}", "--verify-each", "-o", ptx)
        if assembles:
            run("ptxas", "-O0", f"-arch={self.chip}", ptx, "-o", ptx.with_suffix(".cubin"))
        return self.execute(ptx)

    def by_spirv(self, api: str) -> bytes:
        binary, level = self.folder / f"{api}.spv", f"-O{(2, 1, 2, 3, 0)[self.seed // 5 % 5]}"
        run("skerry", "compile", self.source, "--target", api, level, "--verify-each", "-o", binary)
        run("spirv-val", "--target-env", SPIRV_ROUTES[api], binary)
        return self.execute(binary, api)

    def by_export(self, source: Path, chip: str) -> bytes:
        exported = self.folder / f"{chip}.ll"
        run("skerry", "compile", source, "--target", chip, "--verify-each", "--emit", "llvm", "-o", exported)
        return self.execute(exported)

    def by_simulator(self, source: Path, chip: str) -> bytes:
        code = self.folder / f"{chip}.o"
        run("skerry", "compile", source, "--target", chip, f"-O{1 + self.seed // 3 % 3}", "--verify-each", "-o", code)
        return self.execute(code, "r600", "--keep-denormals")

    def after_pass(self, before: Path, name: str, after: Path) -> bytes:
        if not before.exists():
            run("skerry", "translate", "--import-llvm", self.source, "-o", before)
        run("skerry", "opt", before, name, "-o", after)
        return self.execute(after)

    def routes(self, wanted: list[str]) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """Each one's name, and what runs it."""
        if "lli" in wanted and not uses_warp(self.seed):
            yield "lli", self.by_lli
        run("opt", "-S", f"-passes={FORMS[self.seed % len(FORMS)]}", self.written, "-o", self.source)
        if "llc" in wanted and not BEYOND_LLC.search(self.source.read_text()):
            yield "llc", self.by_llc
        yield from ((level, partial(self.by_skerry, level)) for level in wanted if level.startswith("O"))
        if "ptxas" in wanted:
            yield "ptxas", partial(self.by_skerry, f"O{self.seed // 4 % 4}", assembles=True)
        yield from ((api, partial(self.by_spirv, api)) for api in SPIRV_ROUTES if api in wanted)
        if "export" in wanted:
            yield "export", partial(self.by_export, self.source, self.chip)
        if "amd" in wanted and not uses_warp(self.seed):
            (source := self.folder / "amd.ll").write_text(for_amd(self.written.read_text()))
            yield "amd", partial(self.by_export, source, "gfx942")
        if "r600" in wanted:
            (source := self.folder / "r600.ll").write_text(for_r600(self.written.read_text()))
            run("opt", "-S", "-mcpu=cypress", f"-passes={FORMS[self.seed % len(FORMS)]}", source, "-o", source)
            for chip in VLIW5_CHIPS[self.seed % len(VLIW5_CHIPS)], "cayman":
                yield "r600", partial(self.by_simulator, source, chip)
        if "passes" in wanted:
            before = self.folder / "source.mlir"
            # By itself, the legaliser refuses a target's intrinsics.
            names = [name for name in single_passes() if name != "--skerry-legalize" or not uses_warp(self.seed)]
            for step, name in enumerate(Random(self.seed).sample(names, len(names))):
                after = self.folder / f"{step:02}{name}.mlir"
                yield "passes", partial(self.after_pass, before, name, after)
                before = after

    def first_failures(self, wanted: list[str]) -> dict[str, tuple[str, list[Case]]]:
        """For each route that fails, why, and the cases that may be to blame."""
        failures: dict[str, tuple[str, list[Case]]] = {}
        try:
            expected = self.execute(self.written)
            for route, results in self.routes(wanted):
                if route not in failures and (failure := self.check(results, expected)):
                    failures[route] = failure
        except Failure as failure:
            failures["ir"] = str(failure), self.cases
        return failures

    def check(self, results: Callable[[], bytes], expected: bytes) -> tuple[str, list[Case]] | None:
        try:
            got = results()
        except Failure as failure:
            return str(failure), self.cases
        differs = np.frombuffer(got, np.uint8) != np.frombuffer(expected, np.uint8)
        threads, cases, offsets = differs.reshape(THREADS, len(self.cases), RESULT_BYTES).nonzero()
        if not threads.size:
            return None
        step = getattr(results, "args", ())[-1:]
        why = f"thread {threads[0]} of {self.cases[cases[0]].name} differs at byte {offsets[0]} {' '.join(map(str, step))}"
        return why, [self.cases[index] for index in sorted(set(cases))]


def uses_warp(seed: int) -> bool:
    return seed % 4 == 3


def keep_smallest(seed: int, route: str, suspects: list[Case], trial: Trial, folder: Path) -> str:
    """Leaves in `folder` the smallest case that fails alone, or else the whole trial."""
    for case in sorted(suspects, key=lambda case: len(case.text)):
        shutil.rmtree(folder, ignore_errors=True)
        if failure := Trial(seed, [case], folder).first_failures([route]).get(route):
            return failure[0]
    shutil.rmtree(folder)
    shutil.copytree(trial.folder, folder)
    return "no case fails alone"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=sys.maxsize, help="how many; by default, until the time is up")
    parser.add_argument("--seconds", type=float, default=60, help="start no seed after so long")
    parser.add_argument("--cases", type=int, default=8, help="in each seed's module")
    parser.add_argument(
        "--routes", nargs="+", choices=[*ROUTES, *SPIRV_ROUTES, "r600"], default=ROUTES, metavar="ROUTE"
    )
    parser.add_argument("--keep", type=Path, default=Path("failures"), help="the folder for the files of failures")
    parser.add_argument("--gotos", action="store_true", help="make half of the loops jumps at random")
    options = parser.parse_args()
    statements.LOOPS += [statements.gotos] * 5 * options.gotos
    Function.flushes = "vulkan" in options.routes
    deadline, counts = time.monotonic() + options.seconds, Counter[str]()
    for seed in range(options.seed, min(options.seed + options.seeds, sys.maxsize)):
        if time.monotonic() > deadline:
            break
        is_for_r600 = "r600" in options.routes
        has_warp = uses_warp(seed) and not is_for_r600
        cases = [make_case(seed, index, uses_warp=has_warp, is_for_r600=is_for_r600) for index in range(options.cases)]
        if SPIRV_ROUTES.keys() & options.routes:
            cases = [case for case in cases if not BEYOND_SPIRV.search(case.text)]
        elif seed % 2 == 0 and not is_for_r600:  # So that half of the modules suit llc.
            cases = [case for case in cases if not BEYOND_LLC.search(case.text)] or cases
        counts["cases"] += len(cases)
        with TemporaryDirectory() as scratch:
            trial = Trial(seed, cases, Path(scratch))
            for route, (why, suspects) in trial.first_failures(options.routes).items():
                folder = options.keep / f"{seed}-{route}"
                alone = keep_smallest(seed, route, suspects, trial, folder)
                print(f"seed {seed}, {route}, kept in {folder}: {why if 'alone' in alone else alone}", flush=True)
                counts["failures"] += 1
    print(f"{counts['cases']} cases, {counts['failures']} failures")
    return bool(counts["failures"])


if __name__ == "__main__":
    sys.exit(main())
