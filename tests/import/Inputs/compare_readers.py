"""Holds the direct .ll reader against LLVM's, on a file and on seeded mutations of it: FILE SCRATCH [COUNT [SEED]].

A `module asm` line is outside the direct reader's subset, so adding an empty one makes LLVM read the same text.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

TOKEN = re.compile(r'[%@!#$]?"[^"\n]*"|[%@!#$]?[-\w.+]+|[^\s]')


def compile_text(text: str, scratch: Path) -> tuple[str | None, bool]:
    """The module as LLVM IR (None if it is refused), and whether the direct reader read it."""
    scratch.write_text(text)
    command = ["skerry", "compile", str(scratch), "--target", "sm_90", "-O0", "--emit", "llvm", "--time-passes"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{scratch}: status {done.returncode}\n{done.stderr}")
    return done.stdout if done.returncode == 0 else None, "through LLVM" not in done.stderr


def mutate(text: str, generator: random.Random) -> str:
    """Drops a token, repeats it, or puts another in its place: usually one that looks alike."""
    tokens = list(TOKEN.finditer(text))
    victim = generator.choice(tokens)
    is_word = victim[0].isalpha()
    alike = [token[0] for token in tokens if (token[0].isalpha() if is_word else token[0][0] == victim[0][0])]
    choices = ["", f"{victim[0]} {victim[0]}", generator.choice(tokens)[0], *generator.choices(alike, k=3)]
    return text[: victim.start()] + generator.choice(choices) + text[victim.end() :]


def main(file: str, scratch_file: str, count: str = "0", seed: str = "1") -> int:
    original, scratch, generator = Path(file).read_text(), Path(scratch_file), random.Random(seed)
    if not all(compile_text(original, scratch)):
        sys.exit(f"{file} is not read directly")
    differences = 0
    for text in [original, *(mutate(original, generator) for _ in range(int(count)))]:
        ours, is_direct = compile_text(text, scratch)
        if is_direct and ours != compile_text(text + '\nmodule asm ""\n', scratch)[0]:
            differences += 1
            print("the readers differ on:", *(set(text.splitlines()) - set(original.splitlines())))
    return min(differences, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
