"""Kernels for Triton. Run as `blocks.py CHIP FOLDER`, it leaves each there as the MLIR that Triton hands to LLVM."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import triton
import triton.language as tl
from triton._C.libtriton import llvm
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def rms_norm(x, gain, y, columns):
    at = tl.arange(0, 2048)
    v = tl.load(x + tl.program_id(0) * columns + at, at < columns, 0.0).to(tl.float32)
    v *= tl.rsqrt(tl.sum(v * v) / columns + 1e-6) * tl.load(gain + at, at < columns)
    tl.store(y + tl.program_id(0) * columns + at, v, at < columns)


@triton.jit
def cross_entropy(logits, labels, losses, columns):
    row = logits + tl.program_id(0).to(tl.int64) * columns
    high, total = -float("inf"), 0.0
    for start in range(0, columns, 1024):
        at = start + tl.arange(0, 1024)
        v = tl.load(row + at, at < columns, -float("inf")).to(tl.float32)
        higher = tl.maximum(high, tl.max(v))
        total = total * tl.exp(high - higher) + tl.sum(tl.exp(v - higher))
        high = higher
    tl.store(losses + tl.program_id(0), high + tl.log(total) - tl.load(row + tl.load(labels + tl.program_id(0))))


@triton.jit
def embedding(table, tokens, out, count, width):
    rows, columns = tl.program_id(0) * 16 + tl.arange(0, 16), tl.program_id(1) * 128 + tl.arange(0, 128)
    inside = (rows < count)[:, None] & (columns < width)[None, :]
    chosen = tl.load(tokens + rows, rows < count)
    tl.store(out + rows[:, None] * width + columns, tl.load(table + chosen[:, None] * width + columns, inside), inside)


@triton.jit
def quantize(x, out, scales, width):
    rows = tl.program_id(0) * 8 + tl.arange(0, 8)
    at = rows[:, None] * width + tl.arange(0, 128)
    v = tl.load(x + at).to(tl.float32)
    scale = tl.max(tl.abs(v), 1) / 127
    tl.store(scales + rows, scale)
    tl.store(out + at, tl.clamp(tl.floor(v / scale[:, None] + 0.5), -127, 127).to(tl.int8))


@triton.jit
def column_sums(x, out, rows, width):
    columns = tl.program_id(0) * 64 + tl.arange(0, 64)
    sums = tl.zeros([32, 64], tl.float32)
    for start in range(tl.program_id(1) * 32, rows, tl.num_programs(1) * 32):
        at = start + tl.arange(0, 32)
        sums += tl.load(x + at[:, None] * width + columns, (at < rows)[:, None], 0.0)
    tl.atomic_add(out + columns, tl.sum(sums, 0))


@triton.jit
def packed_matmul(a, b, scales, c, depth, width):
    rows, columns, k = (
        tl.program_id(0) * 64 + tl.arange(0, 64),
        tl.program_id(1) * 64 + tl.arange(0, 64),
        tl.arange(0, 32),
    )
    sums = tl.zeros([64, 64], tl.float32)
    for start in range(0, depth, 32):
        words = tl.load(b + ((start + k) // 8)[:, None] * width + columns)
        weights = ((words >> (k % 8 * 4)[:, None] & 15) - 8).to(tl.float16) * tl.load(scales + columns)
        sums = tl.dot(tl.load(a + rows[:, None] * depth + start + k), weights, sums)
    tl.store(c + rows[:, None] * width + columns, sums)


@triton.jit
def batched_matmul(a, b, c, size):
    base = tl.program_id(1) * size * size
    tiles, k = tl.cdiv(size, 64), tl.arange(0, 16)
    rows, columns = tl.program_id(0) // tiles * 64 + tl.arange(0, 64), tl.program_id(0) % tiles * 64 + tl.arange(0, 64)
    left, right = a + base + rows[:, None] % size * size + k, b + base + k[:, None] * size + columns % size
    sums = tl.zeros([64, 64], tl.float32)
    for _ in range(0, size, 16):
        sums += tl.dot(tl.load(left), tl.load(right))
        left, right = left + 16, right + 16 * size
    inside = (rows < size)[:, None] & (columns < size)[None, :]
    tl.store(c + base + rows[:, None] * size + columns, tl.where(sums > 0, sums, 0.01 * sums), inside)


@triton.jit
def average_pool(x, y, count, height, width):
    at = tl.program_id(0) * 512 + tl.arange(0, 512)
    column, row = at % width, at // width % height
    total = tl.zeros([512], tl.float32)
    for dy in tl.static_range(-1, 2):
        for dx in tl.static_range(-1, 2):
            inside = (at < count) & (row + dy >= 0) & (row + dy < height) & (column + dx >= 0) & (column + dx < width)
            total += tl.load(x + at + dy * width + dx, inside, 0.0)
    tl.store(y + at, total / 9, at < count)


@triton.jit
def compose(a, b, c, d):
    return a * c, b * c + d


@triton.jit
def recurrence(gates, x, y, length):
    at = tl.program_id(0) * length + tl.arange(0, 1024)
    _, states = tl.associative_scan((tl.sigmoid(tl.load(gates + at)), tl.load(x + at)), 0, compose)
    tl.store(y + at, states)


@triton.jit
def bucketize(x, edges, out, count, buckets):
    at = tl.program_id(0) * 512 + tl.arange(0, 512)
    v = tl.load(x + at, at < count)
    low, high = tl.zeros([512], tl.int32), tl.full([512], buckets, tl.int32)
    for _ in range(10):
        middle = (low + high) // 2
        is_above = tl.load(edges + middle, low < high, float("inf")) < v
        low, high = tl.where(is_above, middle + 1, low), tl.where(is_above, high, middle)
    tl.store(out + at, low, at < count)


# Every pointer and integer is a multiple of 16, but for those marked with a question mark.
SIGNATURES = {
    rms_norm: "*bf16 *fp32 *bf16 i32",
    cross_entropy: "*fp16 *i64 *fp32 i32?",
    embedding: "*fp16 *i32 *fp16 i32? i32",
    quantize: "*fp16 *i8 *fp32 i32",
    column_sums: "*fp32 *fp32 i32? i32",
    packed_matmul: "*fp16 *i32 *fp16 *fp16 i32 i32",
    batched_matmul: "*fp32 *fp32 *fp32 i32",
    average_pool: "*fp32 *fp32 i32 i32? i32?",
    recurrence: "*fp32 *fp32 *fp32 i32",
    bucketize: "*fp32 *fp32 *i32 i32 i32?",
}


class Lowered(Exception):
    """Stops Triton once it has the MLIR."""


def stop(module, _):
    raise Lowered(str(module))


def main():
    chip, folder = sys.argv[1:]
    for kernel, signature in SIGNATURES.items():
        types = dict(zip(kernel.arg_names, signature.replace("?", "").split(), strict=True))
        hints = {(i,): [["tt.divisibility", 16]] for i, name in enumerate(signature.split()) if "?" not in name}
        with TemporaryDirectory() as triton.knobs.cache.dir, mock.patch.object(llvm, "to_module", stop):
            try:
                triton.compile(ASTSource(kernel, types, {}, hints), GPUTarget("cuda", int(chip[3:]), 32))
            except Lowered as lowered:
                # LLVM 22 has a newer name for this intrinsic.
                text = str(lowered).replace('ex2.approx.f"', 'ex2.approx.f32"')
                Path(folder, f"{kernel.__name__}.triton.{chip}.mlir").write_text(text)


if __name__ == "__main__":
    main()
