"""Fuzzes Skerry under the sanitisers, with seeds made from its own tests. docs/fuzzing.md says how to build for it."""

import argparse
import hashlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LARGEST_SEED = 6000
# How each binary format is made from a piece of a test.
CONVERSIONS = {
    "bytecode": [["opt", "--emit-bytecode"], ["opt", "--emit-bytecode", "--emit-bytecode-version=1"]],
    "spirv": [["translate", "--serialize-spirv"], ["compile", "--target=vulkan"], ["compile", "--target=opencl"]],
    "ptx": [["compile", "--target=sm_90", "--no-line-info"]],
    "r600": [["compile", "--target=cypress"], ["compile", "--target=cayman"], ["compile", "--target=rv770"]],
}
SUBJECTS = ["text", *CONVERSIONS, "npy", "llvm", "passes", "back-ends"]


def pieces(*suffixes):
    """The parts of the tests' files, without their comments."""
    for path in sorted(path for folder in ("tests", "examples") for path in (ROOT / folder).rglob("*")):
        if path.suffix in suffixes:
            for part in re.split(rb"(?m)^(?://|;|#) ?---.*$", path.read_bytes()):
                piece = re.sub(rb"(?m)^\s*(//|;|RUN:|CHECK).*\n", b"", part).strip()
                if 0 < len(piece) <= LARGEST_SEED:
                    yield piece


def arrays():
    for array in (np.zeros((2, 3), "f4"), np.zeros((), "i8"), np.zeros(2, [("a", "u1", (2,)), ("b", "f2")])):
        for version in ((1, 0), (2, 0), (3, 0)):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, version)
            yield file.getvalue()


def converted(skerry, commands):
    for piece in pieces(".mlir", ".ll", ".test"):
        for command in commands:
            done = subprocess.run([skerry, *command, "-", "-o", "-"], input=piece, capture_output=True, check=False)
            if done.returncode == 0 and len(done.stdout) <= LARGEST_SEED:
                yield done.stdout


def seeds(subject, skerry):
    if subject == "npy":
        return arrays()
    if subject == "llvm":
        return [*pieces(".ll"), *converted(skerry, [["translate", "--mlir-to-llvmir"]])]
    if subject in CONVERSIONS:
        return [*converted(skerry, CONVERSIONS[subject]), *(pieces(".ptx", ".test") if subject == "ptx" else [])]
    return [*pieces(".mlir", ".test"), *converted(skerry, [["translate", "--import-llvm"]])]


def fuzz(subject, arguments):
    folder = arguments.build / "fuzz" / subject
    corpus = folder / "corpus"
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for seed in seeds(subject, os.environ.get("SKERRY", ROOT / "build/bin/skerry")):
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    flags = [f"-max_len={LARGEST_SEED}", "-timeout=20", "-seed=1", f"-artifact_prefix={folder}/", *arguments.flags]
    # LLVM's libraries are not instrumented, so they would not undo what its allocators' headers poison.
    environment = os.environ | {"SKERRY_FUZZ": subject, "ASAN_OPTIONS": "allow_user_poisoning=0"}
    command = [arguments.build / "bin/skerry-fuzz", *flags, corpus]
    with (folder / "log").open("w") as log:
        done = subprocess.run(command, env=environment, stderr=log, check=False)
    lines = (folder / "log").read_text(errors="replace").splitlines()
    print(f"{subject}:", "\n".join(lines[-60 if done.returncode else -1 :]), flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to libFuzzer: -max_total_time=1200")
    parser.add_argument("--subject", action="append", choices=SUBJECTS, help="by default, each in turn")
    parser.add_argument("--build", type=Path, default=ROOT / "build-sanitizers")
    arguments, flags = parser.parse_known_args()
    arguments.flags = flags
    results = [fuzz(subject, arguments) for subject in arguments.subject or SUBJECTS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
