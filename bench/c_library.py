"""The C interface through ctypes, which adds a few microseconds to a job."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray
from timing import SKERRY

BUFFER, INTEGER = 1, 4


class Source(Structure):
    _fields_ = (("name", c_char_p), ("data", c_char_p), ("size", c_size_t))


class Argument(Structure):
    _fields_ = (("kind", c_int), ("data", c_void_p), ("size", c_size_t), ("type", c_char_p), ("name", c_char_p))


class Launch(Structure):
    _fields_ = (("arguments", POINTER(Argument)), ("count", c_size_t), ("stop", c_void_p), ("stop_data", c_void_p))


library = ctypes.CDLL(str(SKERRY.parents[1] / "lib/libskerry.so"))
library.skerry_result_succeeded.restype, library.skerry_result_messages.restype = c_bool, c_char_p


def pointer_from(name: str, *arguments: object) -> c_void_p:
    function = getattr(library, f"skerry_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def call(name: str, *arguments: object) -> None:
    if not library.skerry_result_succeeded(result := pointer_from(name, *arguments)):
        raise RuntimeError(library.skerry_result_messages(result).decode())
    library.skerry_result_free(result)


def spelled(options: dict[str, object]) -> object:
    return (c_char_p * (len(options) + 1))(*(f"{name}={value}".encode() for name, value in options.items()))


def compile(data: bytes, target: str) -> None:
    call("compile", Source(None, data, len(data)), spelled({"target": target}))


def convert(data: bytes, passes: str, form: str) -> None:
    call("module_parse", module := pointer_from("module_new"), Source(None, data, len(data)), None)
    if passes:
        call("module_run_passes", module, passes.encode())
    call("module_write", module, form.encode())
    library.skerry_module_free(module)


def run(data: bytes, values: Sequence[NDArray[np.int32] | int], options: dict[str, object]) -> None:
    arrays = [np.array(value, np.int64) if isinstance(value, int) else value for value in values]
    arguments = [Argument(BUFFER if array.ndim else INTEGER, array.ctypes.data, array.nbytes) for array in arrays]
    launch = Launch((Argument * len(arguments))(*arguments), len(arguments))
    call("run", Source(None, data, len(data)), ctypes.byref(launch), spelled(options))
