"""`against_llc.py CHIP FOLDER`: llc compiles one expression after another, the simulator runs them, and NumPy checks."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

chip, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(exist_ok=True)
random = np.random.default_rng(1)
COUNT = 192
edges = [0, 1, 2, 31, 32, 0xFFFFFF, 0x1000000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]
words = random.integers(0, 1 << 32, (2, COUNT)) >> random.integers(0, 32, (2, COUNT))
words[:, :100] = [np.repeat(edges, 10), np.tile(edges, 10)]
a, b = words.astype(np.uint32)
x, y = (random.standard_normal((2, COUNT)) * 9).astype(np.float32)
x[:4], y[:4] = [2.5, -3.5, 4, 7], [2.5, 0.25, np.nan, -7]
sa, sb, shift, odd = a.view(np.int32), b.view(np.int32), b & 31, b >> 1 | 1
wide = a.astype(np.uint64) << np.uint64(32) | b


def bits(count: Callable[[int], int]) -> list[int]:
    return [count(int(value)) for value in a]


# Each gives %r from the integers %a and %b, %s = %b & 31 and %odd, or from the floats %x and %y.
INTEGERS = {
    "add i32 %a, %b": a + b,
    "sub i32 %a, %b": a - b,
    "mul i32 %a, %b": a * b,
    "udiv i32 %a, %odd": a // odd,
    "urem i32 %a, %odd": a % odd,
    "srem i32 %a, %odd": np.fmod(sa, odd.view(np.int32)),
    "sdiv i32 %a, 7": (sa - np.fmod(sa, 7)) // 7,
    "shl i32 %a, %s": a << shift,
    "lshr i32 %a, %s": a >> shift,
    "ashr i32 %a, %s": sa >> shift.view(np.int32),
    "xor i32 %a, -1": ~a,
    "call i32 @llvm.smax.i32(i32 %a, i32 %b)": np.maximum(sa, sb),
    "call i32 @llvm.smin.i32(i32 %a, i32 %b)": np.minimum(sa, sb),
    "call i32 @llvm.umax.i32(i32 %a, i32 %b)": np.maximum(a, b),
    "call i32 @llvm.umin.i32(i32 %a, i32 %b)": np.minimum(a, b),
    "call i32 @llvm.fshr.i32(i32 %a, i32 %b, i32 %b)": wide >> shift,
    "call i32 @llvm.ctpop.i32(i32 %a)": bits(int.bit_count),
    "call i32 @llvm.ctlz.i32(i32 %a, i1 false)": bits(lambda n: 32 - n.bit_length()),
    "call i32 @llvm.cttz.i32(i32 %a, i1 false)": bits(lambda n: (n & -n).bit_length() - 1 if n else 32),
    "shl i32 %a, 24; ashr i32 %0, 24": a.astype(np.int8),
    "lshr i32 %a, 5; and i32 %0, 2047": a >> 5 & 2047,
    "xor i32 %b, %odd; and i32 %0, %a; xor i32 %1, %odd": a & b | ~a & odd,
    "and i32 %a, 65535; mul i32 %0, %s; add i32 %1, %b": (a & 65535) * shift + b,
    "zext i32 %a to i64; zext i32 %b to i64; mul i64 %0, %1; lshr i64 %2, 32; trunc i64 %3 to i32": (
        a.astype(np.uint64) * b >> np.uint64(32)
    ),
    "zext i32 %a to i64; zext i32 %b to i64; add i64 %0, %1; lshr i64 %2, 32; trunc i64 %3 to i32": a + b < a,
    "zext i32 %a to i64; zext i32 %b to i64; sub i64 %0, %1; lshr i64 %2, 63; trunc i64 %3 to i32": a < b,
    "fptosi float %x to i32": x.astype(np.int32),
    "call float @llvm.fabs.f32(float %x); fptoui float %0 to i32": abs(x).astype(np.uint32),
    "fptrunc float %x to half; bitcast half %0 to i16; zext i16 %1 to i32": x.astype(np.float16).view(np.uint16),
}
for relation, holds in {
    "eq": a == b,
    "ne": a != b,
    "sgt": sa > sb,
    "sle": sa <= sb,
    "ugt": a > b,
    "uge": a >= b,
}.items():
    INTEGERS[f"icmp {relation} i32 %a, %b; select i1 %0, i32 %a, i32 %odd"] = np.where(holds, a, odd)
for relation, holds in {"oeq": x == y, "une": x != y, "ogt": x > y, "ole": x <= y, "ult": ~(x >= y)}.items():
    INTEGERS[f"fcmp {relation} float %x, %y; sext i1 %0 to i32"] = -holds.astype(np.int32)
FLOATS = {
    "fsub float %x, %y": x - y,
    "fmul float %x, %y": x * y,
    "fdiv float %x, %y": x / y,
    "call float @llvm.fmuladd.f32(float %x, float %x, float 3.0)": x * x + 3,
    "call float @llvm.maxnum.f32(float %x, float %y)": np.fmax(x, y),
    "call float @llvm.minnum.f32(float %x, float %y)": np.fmin(x, y),
    "call float @llvm.floor.f32(float %x)": np.floor(x),
    "call float @llvm.ceil.f32(float %x)": np.ceil(x),
    "call float @llvm.rint.f32(float %x)": np.rint(x),
    "call float @llvm.exp2.f32(float %x)": np.exp2(x),
    "call float @llvm.sin.f32(float %x)": np.sin(x),
    "call float @llvm.cos.f32(float %x)": np.cos(x),
    "call float @llvm.fabs.f32(float %x); call float @llvm.log2.f32(float %0)": np.log2(abs(x)),
    "call float @llvm.fabs.f32(float %x); call float @llvm.sqrt.f32(float %0)": np.sqrt(abs(x)),
    "fcmp ogt float %x, 0.0; select i1 %0, float %x, float %y": np.where(x > 0, x, y),
    "sitofp i32 %a to float": sa.astype(np.float32),
    "uitofp i32 %a to float": a.astype(np.float32),
}
KERNEL = """define amdgpu_kernel void @k{number}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
entry:
  %i = call i32 @llvm.r600.read.tidig.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %i
  %row = load <4 x i32>, ptr addrspace(1) %from
  %floats = bitcast <4 x i32> %row to <4 x float>
  %a = extractelement <4 x i32> %row, i32 0
  %b = extractelement <4 x i32> %row, i32 1
  %x = extractelement <4 x float> %floats, i32 2
  %y = extractelement <4 x float> %floats, i32 3
  %s = and i32 %b, 31
  %half = lshr i32 %b, 1
  %odd = or i32 %half, 1
  {steps}
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store {type} %{last}, ptr addrspace(1) %to
  ret void
}}
"""
cases = INTEGERS | FLOATS
module = "".join(
    KERNEL.format(
        number=number,
        steps="\n".join(f"%{i} = {step}" for i, step in enumerate(text.split(";"))),
        type="float" if text in FLOATS else "i32",
        last=text.count(";"),
    )
    for number, text in enumerate(cases)
)
llc = ["llc", "-mtriple=r600", f"-mcpu={chip}", "-filetype=obj", "-o", "all.o"]
subprocess.run(llc, input=module, text=True, cwd=folder, check=True)
np.save(folder / "in.npy", np.stack([a, b, x.view(np.uint32), y.view(np.uint32)], axis=1))
for number, (text, expected) in enumerate(cases.items()):
    arguments = [f"--kernel=k{number}", f"--block={COUNT}", "in:in.npy", f"out:out.npy:u32:{COUNT}"]
    subprocess.run(["skerry", "run", "all.o", "--on", "r600", *arguments], cwd=folder, check=True)
    got = np.load(folder / "out.npy")
    if text in FLOATS:
        np.testing.assert_allclose(got.view(np.float32), expected, rtol=1e-6, atol=1e-5, err_msg=text)
    else:
        np.testing.assert_array_equal(got, np.array(expected).astype(np.uint32), err_msg=text)
