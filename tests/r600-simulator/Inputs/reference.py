"""What the tests of images and shaders share: a way to run, and sampling by the formulas of OpenCL's specification."""

import itertools
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Argument = str | tuple[str, Array]


def run(program: Path, name: str, items: str, *arguments: Argument) -> list[Array]:
    """An argument with an array is saved first. Gives the arrays of those that are `inout`."""
    files = {i: program.with_name(f"{i}.npy") for i, each in enumerate(arguments) if isinstance(each, tuple)}
    for i, file in files.items():
        np.save(file, arguments[i][1])
    words = [each if isinstance(each, str) else f"{each[0]}:{files[i]}" for i, each in enumerate(arguments)]
    where = "opencl" if program.suffix == ".spv" else "r600"
    subprocess.run(
        ["skerry", "run", program, "--on", where, f"--kernel={name}", f"--block={items}", *words], check=True
    )
    return [np.load(file) for i, file in files.items() if "inout" in words[i].split(":")]


def texels(image: Array, indices: list[Array], addressing: str) -> Array:
    """`indices` are X, Y and perhaps Z. The image has four channels."""
    placed, inside = [], np.ones(len(indices[0]), bool)
    for index, size in zip(indices, image.shape[-2::-1], strict=True):
        if addressing == "mirror":
            index = np.minimum(index % (2 * size), (-1 - index) % (2 * size))
        inside &= (addressing != "border") | (index >= 0) & (index < size)
        placed.append(index % size if addressing == "repeat" else index.clip(0, size - 1))
    return np.asarray(image[tuple(placed[::-1])] * inside[:, None])


def sample(image: Array, places: Array, mode: str) -> Array:
    """`mode` is as in a `sampler:` argument, with the addressing second."""
    addressing, axes = mode.split(",")[1], image.ndim - 1
    places = places[:, :axes].astype(float) * (image.shape[-2::-1] if "normalized" in mode else 1)
    if "nearest" in mode:
        return texels(image, list(np.floor(places).astype(int).T), addressing)
    first = np.floor(places - 0.5)
    weights, total = places - 0.5 - first, np.zeros((len(places), 4))
    for corner in itertools.product([0, 1], repeat=axes):
        weight = np.where(corner, weights, 1 - weights).prod(axis=1)
        total += weight[:, None] * texels(image, list((first + corner).astype(int).T), addressing)
    return total
