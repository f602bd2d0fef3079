"""Launching a kernel on arrays."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._errors import warn
from ._sources import Source, spell_options

Size = int | Sequence[int]


class Local(NamedTuple):
    """An argument that points to so many bytes of shared memory."""

    size: int


def as_bytes(array: np.ndarray) -> np.ndarray:
    """A view that any type of element has, so that records and bfloat16 can be passed too."""
    return array.reshape(-1).view(np.uint8) if array.flags.c_contiguous and not array.dtype.hasobject else array


def argument_of(value: object, name: str) -> _core.Argument:
    if value is None:
        return _core.Argument()
    if isinstance(value, Local):
        return _core.Argument.local(value.size)
    if isinstance(value, (np.ndarray, np.generic)) and not value.dtype.isnative:
        raise ValueError(f"argument {name} is not in this machine's byte order")
    if isinstance(value, np.generic) and value.dtype.names is None:
        dtype = value.dtype
        special = {"bool": "i1", "bfloat16": "bf16"}
        type_name = special.get(dtype.name, f"{dtype.kind}{8 * dtype.itemsize}")
        return _core.Argument.scalar(as_bytes(np.array(value)), type_name, name)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise OverflowError(f"argument {name} does not fit in 64 bits")
        return _core.Argument.integer(value, name) if value < 2**63 else argument_of(np.uint64(value), name)
    if isinstance(value, float):
        return _core.Argument.real(value, name)
    return _core.Argument.buffer(
        as_bytes(np.asarray(value)) if isinstance(value, (np.ndarray, np.void)) else value, name
    )


def spell_size(size: Size | None) -> str | None:
    return None if size is None else ",".join(map(str, np.atleast_1d(size)))


def run(
    source: Source,
    *arguments: object,
    grid: Size = 1,
    block: Size | None = None,
    kernel: str | None = None,
    on: str = "cpu",
    name: str | None = None,
    **options: object,
) -> None:
    """Launch a kernel, which works on the arrays in place. On the CPU, a race or a bad access raises Error.

    An argument is a NumPy array, a DLPack tensor, a number, None for a null pointer, or a Local.
    A Python number takes its parameter's type; a NumPy scalar keeps its own. The options are those of `skerry run`.
    """
    bound = [argument_of(value, f"#{number}") for number, value in enumerate(arguments, 1)]
    launch(source, name, bound, grid=spell_size(grid), block=spell_size(block), kernel=kernel, on=on, **options)


def launch(source: Source, name: str | None, arguments: list[_core.Argument], **options: object) -> None:
    result = _core.run(source, name, arguments, spell_options(options))
    sys.stdout.write(result.output.decode(errors="replace"))
    warn(result.messages)
