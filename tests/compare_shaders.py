"""Runs each compute shader of a folder three ways on seeded buffers, and compares what they leave there.

The ways are: on Vulkan; on Vulkan after a round trip through the spirv dialect; and on the CPU executor. With --opencl
it does the same for OpenCL kernels. A module is left out, with the reason, if it cannot be launched, if the executor
finds that it has no one right result (a race, an undefined value, an access out of bounds), or if the driver fails.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SKERRY = os.path.abspath(os.environ["SKERRY"]) if "SKERRY" in os.environ else "skerry"
WORDS = 1 << 14
SECONDS = 20
FAULTS = r"race|out of bounds|uninitialised|poison|misaligned|by zero|undefined|null pointer|not reach|deadlock|timeout"
Words = NDArray[np.uint32]


class Outcome(Exception):
    """`kind` is "differs", "failed", or why the module was left out."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail


def call(*words: str | Path, folder: Path) -> tuple[int, str]:
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, timeout=3 * SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return 1, "timeout"
    return done.returncode, done.stderr.decode(errors="replace").split("error: ", 1)[-1].strip()


def seeded(filling: str, seed: int) -> Words:
    """A module does not say what its buffers mean, so several fillings are tried."""
    random = np.random.default_rng(seed)
    if filling == "floats":
        return random.uniform(0.25, 1, WORDS).astype(np.float32).view(np.uint32)
    if filling == "small":
        return random.integers(1, 8, WORDS, dtype=np.uint32)
    if filling == "wide":
        return random.integers(1, 8, WORDS // 2, dtype=np.uint64).view(np.uint32)
    return np.zeros(WORDS, np.uint32)


def agree(ours: Words, theirs: Words, tolerance: float) -> NDArray[np.bool_]:
    """Words that are equal, or are normal floats, or parts of doubles, that are close."""
    same: NDArray[np.bool_] = ours == theirs
    with np.errstate(all="ignore"):
        for kind, words in ((np.float32, 1), (np.float64, 2)):
            a, b = ours.view(kind), theirs.view(kind)
            plausible = ((np.abs(a) > 1e-30) | (a == 0)) & ((np.abs(b) > 1e-30) | (b == 0))
            close = plausible & (np.abs(a - b) <= tolerance * np.maximum(np.abs(b), 0.01))
            same |= np.repeat(close | (np.isnan(a) & np.isnan(b)), words)
    return same


@dataclass
class Trial:
    folder: Path
    options: argparse.Namespace
    parameters: list[str]
    kernel: list[str]
    has_floats: bool

    def run(self, module: str, where: str, filling: str, *more: str) -> tuple[str, list[Words]]:
        """The error, or else the buffers."""
        arguments, files = [], []
        for index, parameter in enumerate(self.parameters):
            if "buffer" in parameter or "a file of" in parameter:
                files.append(self.folder / f"{index}.npy")
                np.save(files[-1], seeded(filling, index))
                arguments.append(f"inout:{files[-1]}")
            elif parameter.endswith("local:BYTES"):
                arguments.append("local:4096")
            else:
                scalar = parameter.split()[-1]
                arguments.append(f"{scalar}:{1 if scalar == 'i1' else 0.75 if 'f' in scalar else 4 + index}")
        launch = ["--grid", str(self.options.grid), "--timeout", str(SECONDS), "--threads", "1", *self.kernel]
        status, error = call(SKERRY, "run", module, "--on", where, *launch, *arguments, *more, folder=self.folder)
        if status < 0 and where == "cpu":
            raise Outcome("failed", f"signal {-status}")
        return (error.split("\n")[0] or f"exit {status}", []) if status else ("", [np.load(file) for file in files])

    @staticmethod
    def expect_same(way: str, filling: str, ours: list[Words], theirs: list[Words], tolerance: float) -> None:
        for index, (got, wanted) in enumerate(zip(ours, theirs, strict=True)):
            wrong = np.flatnonzero(~agree(got, wanted, tolerance))
            if wrong.size:
                at = wrong[0]
                values = " against ".join(f"{x[at]:#x} ({x.view(np.float32)[at]})" for x in (got, wanted))
                raise Outcome("differs", f"{way}, on {filling}: {wrong.size} words; buffer {index}[{at}] is {values}")

    def compare_ptx(self, filling: str) -> None:
        """Against the executor, since a warp is wider than the driver's subgroup."""
        status, error = call(SKERRY, "compile", "given.spv", "--target", "sm_90", "-o", "given.ptx", folder=self.folder)
        if status:
            raise Outcome("failed", f"for sm_90: {error.splitlines()[0]}")
        head = (self.folder / "given.ptx").read_text().split(f".entry {self.kernel[1]}(")[-1].split("{")[0]
        block = [f"--block={sizes.replace(' ', '')}" for sizes in re.findall(r"\.reqntid (.*)", head)]
        sizes = [f"i64:{4 * WORDS}"] * (head.count(".param") - len(self.parameters))
        error, compiled = self.run("given.ptx", "cpu", filling, *sizes, *block)
        if error:
            raise Outcome("failed", f"as PTX: {error}")
        self.expect_same("PTX", filling, compiled, self.run("given.spv", "cpu", filling)[1], self.options.tolerance)

    def compare(self, filling: str, ours: list[Words]) -> bool:
        """Whether the module wrote anything."""
        device = "opencl" if self.options.opencl else "vulkan"
        error, theirs = self.run("given.spv", device, filling)
        if error:
            raise Outcome("the driver cannot run it", error)
        error, again = self.run("again.spv", device, filling)
        if error:
            raise Outcome("failed", f"after the round trip: {error}")
        self.expect_same("the CPU", filling, ours, theirs, self.options.tolerance)
        self.expect_same("the round trip", filling, again, theirs, 0)
        if self.options.ptx:
            self.compare_ptx(filling)
        arrays = [i for i, parameter in enumerate(self.parameters) if "buffer" in parameter or "a file of" in parameter]
        return any((buffer != seeded(filling, index)).any() for index, buffer in zip(arrays, ours, strict=True))


def prepare(path: Path, folder: Path, options: argparse.Namespace) -> Trial:
    if path.suffix == ".spv":
        (folder / "given.spv").write_bytes(path.read_bytes())
    else:
        tool = ["glslangValidator", "--quiet", "-V"] if path.suffix == ".comp" else ["spirv-as"]
        environment = "vulkan1.3" if path.suffix == ".comp" else options.environments.get(path, "spv1.4")
        if (made := call(*tool, "--target-env", environment, path, "-o", "given.spv", folder=folder))[0]:
            raise Outcome("failed", f"{tool[0]}: {made[1]}")
    if call("spirv-dis", "given.spv", "-o", "given.txt", folder=folder)[0]:
        raise Outcome("failed", "spirv-dis")
    model = "Kernel" if options.opencl else "GLCompute"
    text = (folder / "given.txt").read_text("latin-1")
    names = re.findall(rf'OpEntryPoint {model} \S+ "([^"]*)"', text)
    if not names:
        raise Outcome("other")
    kernel = ["--kernel", names[0]]
    # With far too many arguments, the error lists the parameters.
    error = call(SKERRY, "run", "given.spv", *kernel, *["null"] * 999, folder=folder)[1]
    if "999 arguments" not in error:
        raise Outcome("it cannot be launched", error.split("\n")[0])
    for flags in (
        ["--deserialize-spirv", "given.spv", "-o", "again.mlir"],
        ["--no-implicit-module", "--serialize-spirv", "again.mlir", "-o", "again.spv"],
    ):
        if (step := call(SKERRY, "translate", *flags, folder=folder))[0]:
            raise Outcome("failed", step[1].split("\n")[0])
    return Trial(folder, options, re.findall(r"(?m)^  \d+\. (.*)$", error), kernel, "OpTypeFloat" in text)


def judge(path: Path, options: argparse.Namespace) -> Outcome:
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial = prepare(path, Path(folder), options)
            wrote, error = [], ""
            for filling in ("floats", "small", "wide", "zeros"):
                # Small integers are subnormal floats, which a driver may flush.
                if len(wrote) >= (1 if trial.has_floats and not options.opencl else 2):
                    break
                error, ours = trial.run("given.spv", "cpu", filling, "--subgroup-size", str(options.subgroup_size))
                if not error:
                    wrote.append(trial.compare(filling, ours))
                elif not re.search(FAULTS, error):
                    raise Outcome("the executor cannot run it", error)
            if not wrote:
                raise Outcome("it has no one right result", error)
            return Outcome("same" if any(wrote) else "same, but it wrote nothing")
    except Outcome as outcome:
        return outcome


def environments_in(folder: Path) -> dict[Path, str]:
    """From a manifest.tsv, whose rows start with a file and its environment for spirv-as."""
    rows = [line.split("\t") for file in folder.glob("manifest.tsv") for line in file.read_text().splitlines()]
    return {folder / row[0]: row[1] for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="with .spv, .spvasm and .comp files")
    parser.add_argument("--only", default="", help="only the files whose path matches this pattern")
    parser.add_argument("--opencl", action="store_true")
    parser.add_argument("--grid", type=int, default=1)
    parser.add_argument("--ptx", action="store_true", help="also compile each for sm_90, and run that on the executor")
    parser.add_argument("--subgroup-size", type=int, default=8, help="the driver's; lavapipe is told to use it")
    parser.add_argument("--tolerance", type=float, default=1e-3, help="relative, for floats")
    parser.add_argument("--strict", action="store_true", help="fail if a module is left out or writes nothing")
    parser.add_argument("-v", "--verbose", action="store_true", help="say why each module was left out")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    options = parser.parse_args()
    os.environ["LP_NATIVE_VECTOR_WIDTH"] = str(32 * options.subgroup_size)
    options.environments = environments_in(options.folder)
    paths = sorted(path for path in options.folder.rglob("*") if path.suffix in (".spv", ".spvasm", ".comp"))
    paths = [path for path in paths if re.search(options.only, str(path.relative_to(options.folder)))]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for path, outcome in zip(paths, pool.map(lambda path: judge(path, options), paths), strict=True):
            counts[outcome.kind] += 1
            if outcome.detail and (options.verbose or options.strict or outcome.kind in ("differs", "failed")):
                print(f"{path.relative_to(options.folder)}: {outcome.kind}: {outcome.detail}", flush=True)
    del counts["other"]
    print("; ".join(f"{kind}: {count}" for kind, count in counts.most_common()))
    is_good = counts.keys() == {"same"} if options.strict else not counts.keys() & {"differs", "failed"}
    return 0 if is_good and counts["same"] else 1


if __name__ == "__main__":
    sys.exit(main())
