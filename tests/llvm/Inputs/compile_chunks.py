"""Compiles each chunk of a file at its own line numbers, and prints the first line of each one's diagnostics."""

import subprocess
import sys
from pathlib import Path

skipped = ""
for chunk in Path(sys.argv[1]).read_text().split("// -----"):
    command = ["skerry", "compile", "-", "--target", "sm_80"]
    done = subprocess.run(command, input=skipped + chunk, capture_output=True, text=True)
    print(done.stderr.partition("\n")[0] if done.returncode == 1 else f"ended with {done.returncode}")
    skipped += "\n" * chunk.count("\n")
