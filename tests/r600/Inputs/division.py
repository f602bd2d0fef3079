"""`division.py MODULE FOLDER CHIP...`: division and square root are exact, though the chips only estimate them."""

import subprocess
import sys
from pathlib import Path

import numpy as np

COUNT = 4096
folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)
random = np.random.default_rng(2)
EDGES = [1, 2, 3, 0x7FFFFF, 0x800000, 0x3F7FFFFF, 0x3F800000, 0x3FFFFFFF, 0x7F7FFFFF, 0x7F800000, 0x7FFFFFFF]
edges = np.array(EDGES + [edge | 1 << 31 for edge in [0, *EDGES]], np.uint32)
a, b = random.integers(1, 1 << 32, (2, COUNT), np.uint32)
b[::3] = b[::3] >> random.integers(0, 32, len(b[::3]), np.uint32) | 1
a[: len(edges) ** 2], b[: len(edges) ** 2] = np.repeat(edges, len(edges)), np.tile(edges, len(edges))
np.save(folder / "in.npy", np.stack([a, b], 1))
wide, ids = np.stack([a, b], 1).view(np.uint64).ravel(), np.arange(COUNT, dtype=np.uint64)
wide_quotients = wide[ids ^ 1] // np.maximum(wide >> ids % 64, 1)


def flushed(x: np.ndarray) -> np.ndarray:
    return np.where(abs(x) < np.finfo(np.float32).tiny, np.copysign(np.float32(0), x), x)


def bits(x: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(x), np.float32(np.nan), x).view(np.uint32)


for chip in sys.argv[3:]:
    launch = ["--on", "r600", "--target", chip, "--grid", str(COUNT // 64), "--block", "64", f"in:{folder}/in.npy"]
    outputs = f"out:{folder}/out.npy:i32:{COUNT}x4", f"out:{folder}/wide.npy:i64:{COUNT}"
    subprocess.run(["skerry", "run", sys.argv[1], *launch, *outputs], check=True)
    np.testing.assert_array_equal(np.load(folder / "wide.npy").view(np.uint64), wide_quotients)
    quotient, remainder, ratio, root = np.load(folder / "out.npy").view(np.uint32).T
    np.testing.assert_array_equal((quotient, remainder), np.divmod(a, b))
    with np.errstate(all="ignore"):
        x, y = flushed(a.view(np.float32)), flushed(b.view(np.float32))
        np.testing.assert_array_equal(bits(ratio.view(np.float32)), bits(flushed(x / y)))
        np.testing.assert_array_equal(bits(root.view(np.float32)), bits(np.sqrt(x)))
