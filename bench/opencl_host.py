"""Runs one OpenCL kernel on the first device and prints its seconds: SOURCE KERNEL GRID BLOCK ARG..., as for `skerry run`."""

import ctypes
import sys
import time
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np

ALL_DEVICES, COPY_HOST_MEMORY = 0xFFFFFFFF, 1 << 5
ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
opencl = ctypes.CDLL(None)  # Oclgrind preloads functions of the same names, which must win.


def call(name: str, *arguments: object) -> None:
    if status := getattr(opencl, f"cl{name}")(*arguments):
        sys.exit(f"cl{name} failed with {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function = getattr(opencl, f"clCreate{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments, None) or sys.exit(f"clCreate{name} failed"))


def main() -> None:
    source, name, grid, block, *arguments = sys.argv[1:]
    platform, device = c_void_p(), c_void_p()
    call("GetPlatformIDs", 1, byref(platform), None)
    call("GetDeviceIDs", platform, c_uint64(ALL_DEVICES), 1, byref(device), None)
    context = create("Context", None, 1, byref(device), None, None)
    queue = create("CommandQueue", context, device, c_uint64(0))
    program = create("ProgramWithSource", context, 1, byref(c_char_p(Path(source).read_bytes())), None)
    call("BuildProgram", program, 1, byref(device), b"-w", None, None)
    kernel = create("Kernel", program, name.encode())

    for index, argument in enumerate(arguments):
        kind, _, value = argument.partition(":")
        if kind == "local":
            call("SetKernelArg", kernel, index, c_size_t(int(value)), None)
        elif kind == "null":
            call("SetKernelArg", kernel, index, c_size_t(ctypes.sizeof(ctypes.c_void_p)), None)
        elif kind.startswith("in"):
            data = np.load(value).tobytes()
            buffer = create("Buffer", context, c_uint64(COPY_HOST_MEMORY), c_size_t(len(data)), data)
            call("SetKernelArg", kernel, index, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
        else:
            number = np.array(float(value) if kind[0] == "f" else int(value))
            data = number.astype(f"{kind[0]}{int(kind[1:]) // 8}").tobytes()
            call("SetKernelArg", kernel, index, c_size_t(len(data)), data)

    local = [int(size) for size in block.split(",")]
    total = [int(count) * size for count, size in zip(grid.split(","), local, strict=True)]
    start = time.perf_counter()
    call("EnqueueNDRangeKernel", queue, kernel, 3, None, (c_size_t * 3)(*total), (c_size_t * 3)(*local), 0, None, None)
    call("Finish", queue)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
