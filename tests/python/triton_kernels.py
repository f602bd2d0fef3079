"""Triton kernels, each with a launch and NumPy's answer to it."""

from typing import NamedTuple

import numpy as np
import triton
import triton.language as tl
from triton.language.extra import libdevice

random = np.random.default_rng(5)


class Case(NamedTuple):
    kernel: object
    grid: tuple
    arguments: tuple
    """The first is the output."""
    constants: dict
    expected: np.ndarray
    tolerance: float = 1e-5


def normal(*shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


@triton.jit
def axpy(out, x, y, a, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, a * tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


def axpy_case():
    x, y = normal(1000), normal(1000)
    return Case(axpy, (4,), (np.zeros_like(x), x, y, 2.5, 1000), {"BLOCK": 256}, 2.5 * x + y)


@triton.jit
def log_sum_exp(out, x, width, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * width + at, at < width, float("-inf"))
    top = tl.max(row)
    tl.store(out + tl.program_id(0), top + tl.log(tl.sum(tl.exp(row - top))))


def log_sum_exp_case():
    x = normal(5, 300)
    return Case(log_sum_exp, (5,), (np.zeros(5, np.float32), x, 300), {"BLOCK": 512}, np.log(np.exp(x).sum(1)))


@triton.jit
def product(c, a, b, K, M: tl.constexpr, N: tl.constexpr, STEP: tl.constexpr):
    rows, columns, inner = tl.program_id(0) * M + tl.arange(0, M), tl.arange(0, N), tl.arange(0, STEP)
    total = tl.zeros((M, N), tl.float32)
    for k in range(0, K, STEP):
        left = tl.load(a + rows[:, None] * K + k + inner[None, :])
        total = tl.dot(left, tl.load(b + (k + inner[:, None]) * N + columns[None, :]), total)
    tl.store(c + rows[:, None] * N + columns[None, :], total)


def product_case():
    a, b = normal(128, 96, dtype=np.float16), normal(96, 64, dtype=np.float16)
    arguments = (np.zeros((128, 64), np.float32), a, b, 96)
    return Case(product, (2,), arguments, {"M": 64, "N": 64, "STEP": 32}, a.astype(float) @ b.astype(float), 1e-3)


@triton.jit
def count_residues(counts, x, n, divisor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(x + at, at < n, 0) % divisor, 1, at < n)


def count_residues_case():
    x = random.integers(0, 10**6, 700, np.int32)
    return Case(count_residues, (3,), (np.zeros(7, np.int32), x, 700, 7), {"BLOCK": 256}, np.bincount(x % 7))


@triton.jit
def running_special(out, x, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    value = tl.load(x + at)
    tl.store(out + at, tl.cumsum(libdevice.erf(value) + libdevice.asinh(value) * tl.sqrt(value * value + 1)))


def running_special_case():
    from math import erf

    x = normal(256)
    terms = np.vectorize(erf)(x) + np.arcsinh(x) * np.sqrt(x * x + 1)
    return Case(running_special, (1,), (np.zeros_like(x), x), {"BLOCK": 256}, np.cumsum(terms), 1e-4)


@triton.jit
def sorted_columns(out, x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows, columns = tl.arange(0, ROWS), tl.arange(0, COLUMNS)
    tile = tl.trans(tl.load(x + rows[:, None] * COLUMNS + columns[None, :]))
    tl.store(out + columns[:, None] * ROWS + rows[None, :], tl.sort(tile.to(tl.bfloat16).to(tl.float32), 1))


def sorted_columns_case():
    x = random.integers(-99, 99, (32, 16)).astype(np.float32)
    return Case(sorted_columns, (1,), (np.zeros((16, 32), np.float32), x), {"ROWS": 32, "COLUMNS": 16}, np.sort(x.T))


@triton.jit
def mixed_widths(out, x, scale, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    value = tl.load(x + at, at < n, 1)
    small = value.to(tl.float32).to(tl.float8e5).to(tl.float32).to(tl.float64)
    tl.store(out + at, small * scale + (value.to(tl.int64) << 33) // (at + 1), at < n)


def mixed_widths_case():
    x = random.integers(0, 8, 100, np.int8)
    expected = x * 0.5 + (x.astype(np.int64) << 33) // np.arange(1, 101)
    return Case(mixed_widths, (1,), (np.zeros(100), x, 0.5, 100), {"BLOCK": 128}, expected, 1e-12)


CASES = {name.removesuffix("_case"): make for name, make in list(globals().items()) if name.endswith("_case")}


# These are only compiled.


@triton.jit
def described_product(c, a, b, size, BLOCK: tl.constexpr, SPECIALISE: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [BLOCK, 64])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [BLOCK, 64])
    out = tl.make_tensor_descriptor(c, [size, size], [size, 1], [BLOCK, BLOCK])
    row, column = tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for k in tl.range(0, size, 64, warp_specialize=SPECIALISE):
        total = tl.dot(left.load([row, k]), right.load([column, k]).T, total)
    out.store([row, column], total.to(tl.float16))


@triton.jit
def scaled_product(c, a, b, scales, N: tl.constexpr):
    tile = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    scale = tl.load(scales + tl.arange(0, N)[:, None] * (N // 32) + tl.arange(0, N // 32)[None, :])
    tl.store(c + tile, tl.dot_scaled(tl.load(a + tile), scale, "e5m2", tl.load(b + tile), scale, "e5m2"))


@triton.jit
def typed_product(c, a, TYPE: tl.constexpr, N: tl.constexpr):
    tile = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    value = tl.load(a + tile).to(TYPE)
    tl.store(c + tile, tl.dot(value, value.T, out_dtype=tl.float64 if TYPE == tl.float64 else tl.float32))


@triton.jit(noinline=True)
def apart(out, value):
    tl.store(out, value * 3)


@triton.jit
def sundries(out, x, lock, seed, N: tl.constexpr):
    at = tl.arange(0, N)
    value = tl.load(x + at, cache_modifier=".cg") + tl.load(x + at + N, eviction_policy="evict_last")
    tl.device_assert(value < 100, "too large")
    tl.device_print("value", value)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.atomic_max(out + at, tl.clamp(value, -1.0, 1.0) + tl.rand(seed, at), sem="relaxed", scope="cta")
    tl.atomic_add(out.to(tl.pointer_type(tl.float16)) + at, tl.sigmoid(value).to(tl.float16))
    tl.atomic_add(out.to(tl.pointer_type(tl.bfloat16)) + at, tl.fdiv(value, tl.rsqrt(value)).to(tl.bfloat16))
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)
    rounded = tl.div_rn(tl.sqrt_rn(value), tl.cos(value)).to(tl.float16, fp_downcast_rounding="rtz")
    gathered = tl.gather(rounded.to(tl.float32), tl.histogram(at % 5, N), 0)
    tl.store(out + at, tl.maximum(gathered, tl.flip(value, 0), tl.PropagateNan.ALL), cache_modifier=".cs")
    apart(out + N, tl.argmax(tl.exp2(value), 0).to(tl.float32) + tl.num_programs(1))


def compiled_only():
    """Each kernel, with its arguments and constants."""
    floats, halves, octets = (np.zeros(1, dtype) for dtype in (np.float32, np.float16, np.uint8))
    for specialise in (False, True):
        yield described_product, (halves, halves, halves, 1024), {"BLOCK": 128, "SPECIALISE": specialise}
    yield scaled_product, (floats, octets, octets, octets), {"N": 128}
    for dtype in (tl.float32, tl.bfloat16, tl.float8e5, tl.float64):
        yield typed_product, (floats, floats), {"TYPE": dtype, "N": 64}
    yield sundries, (floats, floats, np.zeros(1, np.int32), 7), {"N": 256, "debug": True}
