"""Each binary goes to text and back, with and without debug information, and is valid and equivalent after.

round_trip.py ENVIRONMENT FILE.spv...
round_trip.py MANIFEST.tsv    for a corpus: a heading, then a path and an environment on each line
"""

import subprocess
import sys
from pathlib import Path

from equivalent import differences


def run(*command: str | Path, given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True, timeout=60).stdout


def faults(before: bytes, environment: str, debug: bool) -> list[str]:
    text = run("skerry", "translate", "--deserialize-spirv", *["--mlir-print-debuginfo"] * debug, given=before)
    after = run("skerry", "translate", "--serialize-spirv", given=text)
    run("spirv-val", "--target-env", environment, "-", given=after)
    return differences(before, after, debug)


def main(first: str, *paths: str) -> int:
    cases = [(Path(path), first) for path in paths]
    if not paths:
        rows = [line.split("\t") for line in Path(first).read_text().splitlines()[1:]]
        cases = [(Path(first).parent / row[0], row[1]) for row in rows]
    failed = 0
    for path, environment in cases:
        assemble = ("spirv-as", "--target-env", environment, str(path), "-o", "-")
        binary = path.read_bytes() if path.suffix == ".spv" else run(*assemble)
        if found := faults(binary, environment, debug=False) or faults(binary, environment, debug=True):
            failed += 1
            print(path, *found[:40], sep="\n")
    print(f"{len(cases) - failed} of {len(cases)} are equivalent")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
