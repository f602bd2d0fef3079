"""Damaged binaries get an error or are read; and what is read can be printed, parsed and written. Nothing crashes.

damage.py SEED COUNT FILE.spv...
"""

import array
import random
import subprocess
import sys
from pathlib import Path

HEADER_WORDS = 5


def instructions_of(words: list[int]) -> list[list[int]]:
    found, at = [], HEADER_WORDS
    while at < len(words):
        found.append(words[at : at + (words[at] >> 16)])
        at += len(found[-1])
    return found


def damaged(binary: bytes, chance: random.Random) -> bytes:
    words = list(array.array("I", binary))
    code = instructions_of(words)
    for _ in range(chance.choice([1, 1, 2, 4])):
        index, other = chance.randrange(len(code)), chance.choice(code)
        picked = code[index]
        place = chance.randrange(len(picked))
        match chance.randrange(7):
            case 0:
                del code[index]
            case 1:
                code.insert(chance.randrange(len(code)), code.pop(index))
            case 2:
                code[index] = [picked[0] & 0xFFFF | (place + 1) << 16, *picked[1 : place + 1]]
            case 3:
                picked[0] = picked[0] & ~0xFFFF | other[0] & 0xFFFF
            case _ if place:
                picked[place] = chance.choice(
                    [0, 1, 0xFFFFFFFF, picked[place] ^ 1, *other[1:], chance.randrange(words[3])]
                )
    return array.array("I", words[:HEADER_WORDS] + [word for each in code for word in each]).tobytes()


def survive(flags: list[str], given: bytes, may_refuse: bool = True) -> bytes:
    done = subprocess.run(["skerry", *flags], input=given, capture_output=True, timeout=20)
    if done.returncode != 0 and not (may_refuse and done.returncode == 1 and b"error: " in done.stderr):
        raise RuntimeError(f"{flags}: status {done.returncode}: {done.stderr[:300]!r}")
    return done.stdout


def check(binary: bytes) -> None:
    if text := survive(["translate", "--deserialize-spirv", "--mlir-print-debuginfo"], binary):
        survive(["opt"], text, may_refuse=False)
        survive(["compile", "-", "--target", "opencl" if b" OpenCL " in text[:2000] else "vulkan"], binary)
        survive(["translate", "--serialize-spirv"], text)


if __name__ == "__main__":
    seed, count, *paths = sys.argv[1:]
    generator = random.Random(int(seed))
    for _ in range(int(count)):
        check(damaged(Path(generator.choice(paths)).read_bytes(), generator))
