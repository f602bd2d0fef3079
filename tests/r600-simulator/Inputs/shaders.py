"""`shaders.py llc|skerry FOLDER CHIP...` compiles the shaders with that compiler, and holds their exports against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from reference import Argument, Array, run, sample

compiler, folder, inputs = sys.argv[1], Path(sys.argv[2]), Path(__file__).parent
folder.mkdir(exist_ok=True)
random = np.random.default_rng(2)
COUNT = 72
a, b = (random.standard_normal((2, COUNT, 4)) * 2).astype(np.float32)
constants = random.standard_normal((80, 4)).astype(np.float32)
picture = random.random((5, 7, 4), np.float32)
blank = np.full((COUNT, 4), -9, np.float32)
indices = random.integers(0, 80, (COUNT, 1)).astype(np.float32)
pixel, position, parameter = (("pixel:inout", blank), ("position:inout", blank), ("parameter:inout", blank))


def build(name: str, chip: str) -> Path:
    llc = ["llc", "-mtriple=r600", f"-mcpu={chip}", "-filetype=obj"]
    command = llc if compiler == "llc" else ["skerry", "compile", f"--target={chip}"]
    subprocess.run([*command, inputs / name, "-o", folder / "shaders.o"], check=True)
    return folder / "shaders.o"


def check(program: Path, name: str, arguments: list[Argument], *expected: Array) -> None:
    for got, wanted in zip(run(program, name, str(COUNT), *arguments), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=2e-5, err_msg=name)


def sky(faces: Array, directions: Array) -> Array:
    """By the table of OpenGL's "Cube Map Texture Selection"."""
    colours = []
    for x, y, z in directions:
        major, s, t, face = max(
            [(x, -z, -y, 0), (-x, z, -y, 1), (y, x, z, 2), (-y, x, -z, 3), (z, x, -y, 4), (-z, -x, -y, 5)]
        )
        colours.append(sample(faces[face], np.array([[s, t]]) / major / 2 + 0.5, "nearest,edge,normalized")[0])
    return np.array(colours)


def check_common(program: Path, chip: str) -> None:
    arguments: list[Argument]
    moved = np.c_[a @ constants[[0, 1, 70]].T, np.ones(COUNT)]
    turned = np.c_[b[:, 2], b[:, 0], a[:, 3], b[:, 0]]
    lit = np.c_[b[:, 2], 1 / np.linalg.norm(turned, axis=1), np.sin(moved[:, 0]), b @ [0.5, 2, 3, 0]]
    if compiler == "llc" and chip == "r600":  # It scales the sine by pi, and not its argument by 2 pi.
        lit[:, 2] = np.pi * np.sin((moved[:, 0] / (2 * np.pi) + 0.5) % 1 - 0.5)
    stream = ("stream:inout", np.zeros((COUNT, 6), np.float32))
    arguments = ["null", ("in", a), ("in", b), ("constants:in", constants), position, parameter, parameter, stream]
    check(program, "transform", arguments, moved, lit, turned, np.pad(b[:, :3], ((0, 0), (2, 1))))

    chosen = constants[indices[:, 0].astype(int)]
    check(program, "palette", [("in", indices), ("constants@1:in", constants), position], chosen)

    bytes_ = (picture * 255).astype(np.uint8)
    tinted = sample(bytes_ / 255, a[:, :2] + [1 / 7, -0.5 / 5], "linear,repeat,normalized") * constants[0]
    arguments = [("in", a), ("image-norm@3:in", bytes_), "sampler@1:linear,repeat", ("constants:in", constants), pixel]
    check(program, "textured", arguments, np.where(a[:, 3:] < 0, blank, tinted))

    passes = (a[:, 3:] <= sample(picture, a, "nearest,mirror")[:, :1]) * np.ones(4)
    check(program, "shadow", [("in", a), ("image:in", picture), "sampler:mirror", pixel], passes)

    faces = random.random((6, 4, 4, 4), np.float32)
    check(program, "sky", [("in", a), ("cube:in", faces), "sampler:nearest", pixel], sky(faces, a[:, :3]))

    large = abs(a) * 100
    steps = np.ceil(np.log2(large[:, 0])).clip(1)
    check(program, "halvings", [("in", large), pixel], np.c_[large[:, 0], steps**2, large[:, 2:]])


def check_more(program: Path) -> None:
    arguments: list[Argument]
    places = random.integers(0, 5, (COUNT, 4), np.int32)
    nearest, quads = sample(picture, a, "nearest,edge"), a.reshape(-1, 4, 4)[:, :, :2]
    gradients = np.c_[quads[:, 1] - quads[:, 0], quads[:, 2] - quads[:, 0]].repeat(4, axis=0)
    expected = [2 * nearest, picture[places[:, 1], places[:, 0] + 1], np.tile([7, 5, 1, 1], (COUNT, 1)), gradients]
    arguments = [("in", a), ("in", places), ("image:in", picture), "sampler:nearest", *[pixel] * 5]
    check(program, "fetches", arguments, *expected, (a[:, 2:3] <= nearest[:, :1]) * np.full(4, 2))

    check(program, "branches", [("in", a), pixel], np.where(a[:, :1] > 0, 2 * a, np.where(a[:, 1:2] < 0, blank, a)))

    words = constants.ravel()[indices.astype(int) + [0, 1]]
    arguments = [("in", indices), ("constants@1:in", constants), ("image:in", picture), position]
    check(program, "word", arguments, np.c_[words, np.tile([7, 5], (COUNT, 1))])


for chip in sys.argv[3:]:
    check_common(build("shaders.ll", chip), chip)
    if compiler == "skerry":
        check_more(build("more_shaders.ll", chip))
