import os
import signal
import threading

import numpy as np
import pytest
import skerry

STORE = "define ptx_kernel void @k(ptr %out, {0} %x) {{\n store {0} %x, ptr %out\n ret void }}"
SPIN = (
    "define ptx_kernel void @k(ptr %p) {\n br label %again\nagain:\n store volatile i32 0, ptr %p\n br label %again }"
)


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack, memoryview])
@pytest.mark.parametrize("form", [str, skerry.parse, lambda text: skerry.compile(text, "sm_80").code])
def test_arrays_change_in_place(saxpy, wrap, form):
    x, y = np.arange(1000, dtype=np.float32), np.ones((10, 100), np.float32)
    skerry.run(form(saxpy), 2.0, wrap(x), wrap(y), 1000, grid=4, block=(256, 1))
    np.testing.assert_array_equal(y.ravel(), 2 * x + 1)


@pytest.mark.parametrize(
    ("type", "dtype", "value"),
    [("i64", "i8", -5), ("i64", "u8", 2**63 + 1), ("i8", "u1", 200), ("double", "f8", 0.1), ("half", "f2", 3)]
    + [("float", "f4", np.float32(0.1)), ("i16", "i2", np.int16(-7)), ("i1", "u1", True)],
)
def test_scalars_take_their_parameters_type(type, dtype, value):
    out = np.zeros(1, dtype)
    skerry.run(STORE.format(type), out, value)
    assert out[0] == value


@pytest.mark.parametrize(("type", "value"), [("i8", 256), ("i32", 0.5), ("float", np.float64(1)), ("i32", None)])
def test_a_scalar_that_does_not_fit_is_refused(type, value):
    with pytest.raises(skerry.Error, match="does not suit"):
        skerry.run(STORE.format(type), np.zeros(1), value)


def test_faults_have_their_line(saxpy):
    x = np.zeros(8, np.float32)
    with pytest.raises(skerry.Error, match="out-of-bounds") as caught:
        skerry.run(saxpy, 1.0, x, x, 9, block=32, name="saxpy.mlir")
    assert caught.value.diagnostics[0][1:3] == ("saxpy.mlir", 13)
    with pytest.raises(skerry.Error, match="race"):
        skerry.run(
            STORE.format("i32")
            .replace("%x,", "%t,")
            .replace("{\n", "{\n%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"),
            x,
            0,
            block=64,
        )


def test_arrays_that_a_kernel_would_misread_are_refused(saxpy):
    x, frozen = np.ones(8, np.float32), np.ones(8, np.float32)
    frozen.flags.writeable = False
    skerry.run(saxpy, 1.0, frozen, x, 8, block=8)
    assert (x == 2).all()
    with pytest.raises(skerry.Error, match="read-only"):
        skerry.run(saxpy, 1.0, x, frozen, 8, block=8)
    assert (frozen == 1).all()
    with pytest.raises(skerry.Error, match="overlap"):
        skerry.run(saxpy, 1.0, x[:5], x[3:], 4, block=8)
    for strange in (x[::2], np.ones((2, 4), np.float32).T, x.astype(">f4")):
        with pytest.raises(ValueError):
            skerry.run(saxpy, 1.0, strange, x.copy(), 4, block=8)
    with pytest.raises(TypeError):
        skerry.run(saxpy, 1.0, [1.0], x, 1)


def test_a_record_is_passed_by_value():
    text = """define ptx_kernel void @k(ptr %out, ptr byval({i32, float}) %pair) {
      %at = getelementptr i8, ptr %pair, i64 4
      %x = load float, ptr %at
      store float %x, ptr %out
      ret void }"""
    out = np.zeros(1, np.float32)
    skerry.run(text, out, np.array([(1, 2.5)], "i4,f4")[0])
    assert out[0] == 2.5


def test_what_a_kernel_prints_is_pythons_output(capsys):
    text = """@text = constant [4 x i8] c"hi\\0A\\00"
    declare i32 @vprintf(ptr, ptr)
    define ptx_kernel void @k() {
      %n = call i32 @vprintf(ptr @text, ptr null)
      ret void }"""
    skerry.run(text, grid=2)
    assert capsys.readouterr().out == "hi\nhi\n"


def test_ctrl_c_and_timeouts_stop_a_kernel():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts with it ignored.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        skerry.run(SPIN, np.zeros(1))
    with pytest.raises(skerry.Error, match="timeout"):
        skerry.run(SPIN, np.zeros(1), timeout=0.1)
