"""`images.py FOLDER TARGET TARGET`: OpenCL C's image functions, with each kind of sampler and channel, against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from reference import run, sample, texels

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
random = np.random.default_rng(3)
COUNT = 96
ADDRESSING = {"edge": "CLAMP_TO_EDGE", "border": "CLAMP", "repeat": "REPEAT", "mirror": "MIRRORED_REPEAT"}
MODES = [
    f"{filtering},{addressing}{scale}"
    for filtering in ("nearest", "linear")
    for addressing in ADDRESSING
    for scale in (",normalized", "")[: 2 if addressing in ("edge", "border") else 1]
]


def literal(mode: str) -> str:
    filtering, addressing = mode.split(",")[:2]
    normalized = str("normalized" in mode).upper()
    return f"CLK_FILTER_{filtering.upper()} | CLK_ADDRESS_{ADDRESSING[addressing]} | CLK_NORMALIZED_COORDS_{normalized}"


SOURCE = """
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
__attribute__((noinline)) void look(read_only image2d_t flat, read_only image3d_t solid, sampler_t sampler,
                                    global float4 *places, global float4 *out) {
  int i = get_global_id(0);
  out[2 * i] = read_imagef(flat, sampler, places[i].xy);
  out[2 * i + 1] = read_imagef(solid, sampler, places[i]);
}
kernel void given(read_only image2d_t flat, read_only image3d_t solid, sampler_t unused, sampler_t sampler,
                  global float4 *places, global float4 *out) {
  look(flat, solid, sampler, places, out);
}
kernel void integers(read_only image2d_t image, sampler_t sampler, global int2 *places, global int4 *out) {
  const sampler_t border = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
  int i = get_global_id(0);
  out[2 * i] = read_imagei(image, sampler, places[i]);
  out[2 * i + 1] = read_imagei(image, border, places[i]);
}
kernel void convert(write_only image2d_t bytes, read_only image2d_t unused, read_only image2d_t from,
                    write_only image2d_t shorts, write_only image3d_t halves, global int4 *facts) {
  int2 place = (int2)(get_global_id(0), get_global_id(1));
  float4 colour = read_imagef(from, place);
  write_imagef(bytes, place, colour);
  write_imagei(shorts, place, convert_int4(colour * 40000));
  write_imagef(halves, (int4)(place, 1, 0), colour);
  facts[0] = (int4)(get_image_dim(from), get_image_channel_data_type(bytes), get_image_channel_order(shorts));
  facts[1] = get_image_dim(halves);
  facts[2] = (int4)(get_image_width(from), get_image_height(from), get_image_depth(halves), 0);
}
""" + "".join(
    f"""kernel void fixed{i}(read_only image2d_t flat, read_only image3d_t solid, global float4 *places, global float4 *out) {{
      const sampler_t sampler = {literal(mode)};
      look(flat, solid, sampler, places, out);
    }}"""
    for i, mode in enumerate(MODES)
)


def check_sampling(program: Path) -> None:
    flat, solid = random.random((5, 7, 4), np.float32), random.random((3, 4, 6, 4), np.float32)
    images, out = [("image:in", flat), ("image:in", solid)], ("inout", np.zeros((COUNT, 2, 4), np.float32))
    for i, mode in enumerate(MODES):
        places = (random.random((COUNT, 4), np.float32) * 3 - 1) * np.float32(1 if "normalized" in mode else 4)
        expected = np.stack([sample(flat, places, mode), sample(solid, places, mode)], axis=1)
        (fixed,) = run(program, f"fixed{i}", str(COUNT), *images, ("in", places), out)
        (given,) = run(program, "given", str(COUNT), *images, "sampler:nearest", f"sampler:{mode}", ("in", places), out)
        np.testing.assert_allclose([fixed, given], [expected] * 2, atol=1e-5, err_msg=mode)


def check_integers(program: Path) -> None:
    image, places = random.integers(-128, 128, (5, 7, 2), np.int8), random.integers(-2, 9, (COUNT, 2), np.int32)
    out = ("inout", np.zeros((COUNT, 2, 4), np.int32))
    (got,) = run(program, "integers", str(COUNT), ("image:in", image), "sampler:edge", ("in", places), out)
    padded = np.pad(image, ((0, 0), (0, 0), (0, 2)))
    expected = [texels(padded, list(places.T), addressing) + [0, 0, 0, 1] for addressing in ("edge", "border")]
    channels = 3 if program.suffix == ".spv" else 4  # PoCL gives 0 for the missing alpha, and OpenCL says 1.
    np.testing.assert_array_equal(got[..., :channels], np.stack(expected, axis=1)[..., :channels])


def check_writes(program: Path) -> None:
    source = random.standard_normal((5, 7, 4)).astype(np.float32)
    bytes_, shorts, halves, facts = run(
        program,
        "convert",
        "7,5",
        ("image-norm:inout", np.zeros((5, 7, 4), np.uint8)),
        ("image:in", source * 0),
        ("image:in", source),
        ("image:inout", np.zeros((5, 7), np.int16)),
        ("image:inout", np.zeros((2, 5, 7, 4), np.float16)),
        ("inout", np.zeros((3, 4), np.int32)),
    )
    np.testing.assert_array_equal(bytes_, np.rint(source.clip(0, 1) * 255))
    np.testing.assert_array_equal(shorts, (source[..., 0] * 40000).astype(int).clip(-32768, 32767))
    np.testing.assert_array_equal(halves, [source * 0, source.astype(np.float16)])
    np.testing.assert_array_equal(facts, [[7, 5, 0x10D2, 0x10B0], [7, 5, 2, 0], [7, 5, 2, 0]])


for level, target in zip(["-O2", "-O0"], sys.argv[2:], strict=True):
    machine = ["--target=spir64"] if target == "opencl" else ["--target=r600", "-mcpu=cypress"]
    program = folder / ("images.spv" if target == "opencl" else "images.o")
    clang = ["clang", *machine, level, "-xcl", "-", "-S", "-emit-llvm", "-o", "images.ll"]
    subprocess.run(
        [*clang, "-Xclang", "-cl-ext=+cl_khr_3d_image_writes"], input=SOURCE, text=True, cwd=folder, check=True
    )
    subprocess.run(["skerry", "compile", folder / "images.ll", level, "--target", target, "-o", program], check=True)
    for check in (check_sampling, check_integers, check_writes):
        check(program)
