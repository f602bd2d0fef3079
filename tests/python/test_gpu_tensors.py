"""Tensors that are already on a GPU, with a stand-in for the driver."""

import ctypes
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import skerry

CUDA, ROCM, MANAGED = 2, 10, 13


class TensorHead(ctypes.Structure):
    _fields_ = [("data", ctypes.c_uint64), ("device_type", ctypes.c_int32), ("device_id", ctypes.c_int32)]


class OnGpu:
    """An array as the stand-in's GPU would hold it."""

    def __init__(self, array, gpu=0, place=CUDA):
        self.array, self.gpu, self.place = array, gpu, place

    def __dlpack__(self, **_):
        capsule = self.array.__dlpack__()
        address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        head = TensorHead.from_address(address_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor"))
        head.data |= (self.gpu + 1) << 56
        head.device_type, head.device_id = self.place, self.gpu
        return capsule


def y_after_saxpy(source, x, y, on):
    skerry.run(source, 2.0, x, y, 6, block=8, on=on)
    return y.array


@pytest.fixture(scope="module")
def run_apart(root, saxpy, tmp_path_factory):
    """A process of its own has the stand-in, which would hide a real driver from other tests."""
    driver = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    source = root / "tests/run/Inputs/fake_driver.c"
    subprocess.check_call(["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source, "-o", driver])
    with ProcessPoolExecutor(1, get_context("spawn"), ctypes.CDLL, (str(driver),)) as pool:
        yield lambda x, y, on="cuda", source=saxpy: pool.submit(y_after_saxpy, source, x, y, on).result()


X, Y = np.arange(6, dtype=np.float32), np.ones(6, np.float32)


@pytest.mark.parametrize(
    ("x", "y"),
    [(OnGpu(X), OnGpu(Y)), (OnGpu(X, 1), OnGpu(Y, 1)), (X, OnGpu(Y, 2)), (OnGpu(X, place=MANAGED), OnGpu(Y))],
)
def test_the_kernel_runs_where_its_tensors_are(run_apart, x, y):
    np.testing.assert_array_equal(run_apart(x, y), 2 * X + 1)


@pytest.mark.parametrize("on", ["cpu", "r600", "vulkan", "opencl"])
def test_other_executors_refuse_them(run_apart, on):
    with pytest.raises(skerry.Error, match="argument #3 is in a GPU's memory"):
        run_apart(X, OnGpu(Y), on)


def test_they_must_be_on_one_gpu_of_nvidias(run_apart):
    with pytest.raises(skerry.Error, match="argument #3 is on GPU 1, but an earlier one is on GPU 0"):
        run_apart(OnGpu(X), OnGpu(Y, 1))
    with pytest.raises(skerry.Error, match="Is argument #3 in a GPU's memory"):
        run_apart(X, OnGpu(Y, -1))
    with pytest.raises(ValueError, match="argument #3 is in neither"):
        run_apart(X, OnGpu(Y, place=ROCM))


def test_they_cannot_be_passed_by_value(run_apart):
    source = "define ptx_kernel void @k(float %a, [2 x float] %x, ptr %y, i32 %n) {\n ret void }"
    with pytest.raises(skerry.Error, match="by value, so #2 must be in the host's memory"):
        run_apart(OnGpu(X), OnGpu(Y), source=source)
