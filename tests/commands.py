"""Running a program that must succeed. lit puts this folder on PYTHONPATH."""

import subprocess
import sys


def run(*command: object, given: bytes | None = None) -> bytes:
    """Its standard output. If it fails, the test ends with its messages."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=given, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(words)}\n{done.stderr.decode(errors='replace')[:4000]}")
    return done.stdout
