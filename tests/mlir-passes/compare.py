"""compare.py FILE FLAG...: fails unless `skerry opt` and mlir-opt print the same for the file."""

import difflib
import subprocess
import sys
from pathlib import Path

SEPARATOR = "// -----\n"


def compare(modules: dict[str, str], flags: list[str]) -> int:
    """Runs each tool once, on all the modules, and shows the shortest on which they differ."""

    def outputs(*tool: str) -> list[str]:
        command = [*tool, *flags, "--split-input-file", "--allow-unregistered-dialect"]
        text = SEPARATOR.join(modules.values())
        return subprocess.check_output(command, input=text, text=True).split(SEPARATOR)

    pairs = zip(modules, outputs("mlir-opt"), outputs("skerry", "opt"), strict=True)
    differing = {name: (theirs, ours) for name, theirs, ours in pairs if theirs != ours}
    if differing:
        theirs, ours = differing[min(differing, key=lambda name: len(modules[name]))]
        sys.stdout.writelines(
            difflib.unified_diff(theirs.splitlines(True), ours.splitlines(True), "mlir-opt", "skerry")
        )
        print("these differ:", ", ".join(differing))
    print(f"{len(modules) - len(differing)} of {len(modules)} modules agree")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(compare({sys.argv[1]: Path(sys.argv[1]).read_text()}, sys.argv[2:]))
