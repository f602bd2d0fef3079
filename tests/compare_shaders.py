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
from seeded_buffers import BYTES, Bytes, Declarations, Offsets, differences, filled

SKERRY = os.path.abspath(os.environ["SKERRY"]) if "SKERRY" in os.environ else "skerry"
SECONDS = 5
FAULTS = r"race|out-of-bounds|uninitialised|poison|misaligned|by zero|undefined|not all of|deadlock|timeout"
# A module does not say which integers are indices and counts, so several ranges are tried.
FILLINGS = (range(1, 8), range(2), range(1, 2), range(1))


class Outcome(Exception):
    """`kind` is "differs", "failed", or why the module was left out."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail


def call(*words: str | Path, folder: Path) -> tuple[int, str]:
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, timeout=120, check=False)
    except subprocess.TimeoutExpired:
        return 1, "timeout"
    return done.returncode, done.stderr.decode(errors="replace").split("error: ", 1)[-1].strip()


@dataclass
class Trial:
    folder: Path
    options: argparse.Namespace
    kernel: str
    # As `skerry run` describes each, and the scalars in it.
    parameters: list[tuple[str, list[tuple[str, Offsets]]]]

    def inputs(self, filling: range) -> dict[int, Bytes]:
        arrays = [(i, scalars) for i, (text, scalars) in enumerate(self.parameters) if re.search("buffer|a file", text)]
        return {index: filled(scalars, filling, index) for index, scalars in arrays}

    def run(self, module: str, where: str, filling: range, *more: str) -> tuple[str, dict[int, Bytes]]:
        """The error, or else the buffers."""
        inputs, arguments = self.inputs(filling), []
        for index, (text, _) in enumerate(self.parameters):
            scalar = text.split()[-1]
            if index in inputs:
                np.save(self.folder / f"{index}.npy", inputs[index])
                arguments.append(f"inout:{index}.npy")
            elif scalar == "local:BYTES":
                arguments.append("local:4096")
            else:
                arguments.append(
                    f"{scalar}:{1 if scalar == 'i1' else 0.75 if 'f' in scalar else filling[~index % len(filling)]}"
                )
        launch = [
            "--kernel",
            self.kernel,
            "--grid",
            str(self.options.grid),
            "--timeout",
            str(SECONDS),
            "--threads",
            "1",
        ]
        status, error = call(SKERRY, "run", module, "--on", where, *launch, *arguments, *more, folder=self.folder)
        if status < 0 and where == "cpu":
            raise Outcome("failed", f"signal {-status}")
        if status:
            return error.split("\n")[0] or f"exit {status}", {}
        return "", {index: np.load(self.folder / f"{index}.npy") for index in inputs}

    def expect_same(
        self, way: str, ours: tuple[str, dict[int, Bytes]], theirs: dict[int, Bytes], tolerance: float
    ) -> None:
        if ours[0]:
            raise Outcome("failed", f"{way}: {ours[0]}")
        for index, wanted in theirs.items():
            for difference in differences(self.parameters[index][1], ours[1][index], wanted, tolerance):
                raise Outcome("differs", f"{way}, in argument {index + 1}: {difference}")

    def compare_ptx(self, filling: range) -> None:
        """Against the executor, since a warp is wider than the driver's subgroup."""
        status, error = call(SKERRY, "compile", "given.spv", "--target", "sm_90", "-o", "given.ptx", folder=self.folder)
        if status:
            raise Outcome("failed", f"for sm_90: {error.splitlines()[0]}")
        head = (self.folder / "given.ptx").read_text().split(f".entry {self.kernel}(")[-1].split("{")[0]
        block = [f"--block={sizes.replace(' ', '')}" for sizes in re.findall(r"\.reqntid (.*)", head)]
        sizes = [f"i64:{BYTES}"] * (head.count(".param") - len(self.parameters))
        compiled = self.run("given.ptx", "cpu", filling, *sizes, *block)
        self.expect_same("as PTX", compiled, self.run("given.spv", "cpu", filling)[1], self.options.tolerance)

    def compare(self, filling: range, ours: dict[int, Bytes]) -> bool:
        """Whether the module wrote anything."""
        device = "opencl" if self.options.opencl else "vulkan"
        error, theirs = self.run("given.spv", device, filling)
        if error:
            raise Outcome("the driver cannot run it", error)
        self.expect_same("on the CPU", ("", ours), theirs, self.options.tolerance)
        self.expect_same("after the round trip", self.run("again.spv", device, filling), theirs, 0)
        if self.options.ptx:
            self.compare_ptx(filling)
        return any((ours[index] != given).any() for index, given in self.inputs(filling).items())


def prepare(path: Path, folder: Path, options: argparse.Namespace) -> Trial:
    if path.suffix == ".spv":
        (folder / "given.spv").write_bytes(path.read_bytes())
    else:
        is_glsl = b"OpMemoryModel" not in path.read_bytes()
        tool = ["glslangValidator", "--quiet", "-V"] if is_glsl else ["spirv-as"]
        environment = "vulkan1.3" if is_glsl else options.environments.get(path, "spv1.4")
        if (made := call(*tool, "--target-env", environment, path, "-o", "given.spv", folder=folder))[0]:
            raise Outcome("failed", f"{tool[0]}: {made[1]}")
    if call("spirv-dis", "--raw-id", "given.spv", "-o", "given.txt", folder=folder)[0]:
        raise Outcome("failed", "spirv-dis")
    text = (folder / "given.txt").read_text("latin-1")
    entry = re.search(rf'OpEntryPoint {"Kernel" if options.opencl else "GLCompute"} (\S+) "([^"]*)"', text)
    if not entry:
        raise Outcome("other")
    # With far too many arguments, the error lists the parameters.
    error = call(SKERRY, "run", "given.spv", "--kernel", entry[2], *["null"] * 999, folder=folder)[1]
    if "999 arguments" not in error:
        raise Outcome("it cannot be launched", error.split("\n")[0])
    for flags in (
        ["--deserialize-spirv", "given.spv", "-o", "again.mlir"],
        ["--no-implicit-module", "--serialize-spirv", "again.mlir", "-o", "again.spv"],
    ):
        if (step := call(SKERRY, "translate", *flags, folder=folder))[0]:
            raise Outcome("failed", step[1].split("\n")[0])
    declarations = Declarations(text)
    scalars = declarations.kernel_parameters(entry[1]) if options.opencl else declarations.shader_parameters()
    described = re.findall(r"(?m)^  \d+\. (.*)$", error)
    return Trial(folder, options, entry[2], list(zip(described, scalars + [[]] * len(described), strict=False)))


def judge(path: Path, options: argparse.Namespace) -> Outcome:
    try:
        with tempfile.TemporaryDirectory() as folder:
            trial = prepare(path, Path(folder), options)
            wrote: list[bool] = []
            for filling in FILLINGS:
                if len(wrote) == 2:
                    break
                error, ours = trial.run("given.spv", "cpu", filling, "--subgroup-size", str(options.subgroup_size))
                if not error:
                    wrote.append(trial.compare(filling, ours))
                elif not re.search(FAULTS, error):
                    raise Outcome("the executor cannot run it", error)
            if not wrote:
                raise Outcome("the executor finds a fault in it", error)
            return Outcome("same" if any(wrote) else "same, but it wrote nothing")
    except Outcome as outcome:
        return outcome


def environments_in(folder: Path) -> dict[Path, str]:
    """From a manifest.tsv, whose rows start with a file and its environment for spirv-as."""
    rows = [line.split("\t") for file in folder.glob("manifest.tsv") for line in file.read_text().splitlines()]
    return {folder / row[0]: row[1] for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "folder",
        type=lambda text: Path(text).resolve(),
        help="with .spv files, assembly (.spvasm or .comp) and GLSL (.comp)",
    )
    parser.add_argument("--only", default="", help="only the files whose path matches this pattern")
    parser.add_argument("--skip", default="^$", help="not those that match this one")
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
    paths = sorted(path for path in options.folder.rglob("*") if re.match(r"\.(spv|comp$)", path.suffix))
    paths = [path for path in paths if re.search(options.only, str(path.relative_to(options.folder)))]
    paths = [path for path in paths if not re.search(options.skip, str(path))]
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
