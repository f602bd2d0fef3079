"""`corrupt.py OBJECT ARG...` lists and runs damaged copies of an object: each must end with an error or cleanly."""

import os
import random
import subprocess
import sys
from pathlib import Path

whole, damaged = Path(sys.argv[1]).read_bytes(), Path(sys.argv[1] + ".damaged")
used = [at for at, byte in enumerate(whole) if byte not in (0, 0x80, 0xBF)]
run = ["run", str(damaged), "--on", "r600", "--timeout", "0.1", *sys.argv[2:]]
for seed in range(int(os.environ.get("DAMAGED_COPIES", 60))):
    random.seed(seed)
    data = bytearray(whole[: random.randrange(len(whole))] if seed % 16 == 0 else whole)
    for _ in range(random.choice([1, 4, 30])):
        data[(random.choice(used) + random.randrange(4)) % len(data)] ^= 1 << random.randrange(8)
    damaged.write_bytes(data)
    for command in (["compile", str(damaged)], run, [*run, "--no-check"]):
        done = subprocess.run(["skerry", *command], capture_output=True, timeout=60)
        assert done.returncode == (b"error:" in done.stderr), (seed, done)
