import linecache
import re

import numpy as np
import pytest
import skerry
import skerry.triton
import triton
import triton.language as tl
from skerry.triton._checked import Tensor, passed_values, specialise, target_named
from triton.compiler import make_backend
from triton_kernels import CASES, axpy_case, compiled_only, running_special_case


@pytest.fixture
def enabled():
    skerry.triton.enable(strict=True)
    yield
    skerry.triton.disable()


def compile_for(target, kernel, arguments, constants):
    """Triton's whole compile, as a launch on such a GPU would ask for it."""
    backend = make_backend(target_named(target))
    source, options, bound = specialise(kernel, backend, arguments, constants)
    compiled = triton.compile(source, backend.target, options.__dict__)
    return compiled, [
        value for name, kind in source.signature.items() for _, value in passed_values(kind, bound[name], name)
    ]


def compile_case(target, case, **options):
    return compile_for(target, case.kernel, case.arguments, case.constants | options)


def assert_right(case):
    np.testing.assert_allclose(case.arguments[0], case.expected, case.tolerance, case.tolerance)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("target", ["sm_80", "sm_90"])
def test_the_ptx_that_triton_assembles_is_skerrys_and_is_right(enabled, name, target):
    case = CASES[name]()
    compiled, values = compile_case(target, case)
    assert "llvm.func" in compiled.asm["llir"] and "NVPTX" not in compiled.asm["ptx"]
    assert compiled.asm["cubin"].startswith(b"\x7fELF") and compiled.name == case.kernel.__name__
    shape = {"grid": case.grid, "block": 32 * compiled.metadata.num_warps, "shared_bytes": compiled.metadata.shared}
    skerry.run(compiled.asm["ptx"], *values, None, None, **shape)
    assert_right(case)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("target", ["sm_80", "gfx942"])
def test_kernels_run_checked(name, target):
    case = CASES[name]()
    skerry.triton.checked(case.kernel, target)[case.grid](*case.arguments, **case.constants)
    assert_right(case)


@pytest.mark.parametrize("target", ["sm_90", "sm_100", "gfx942", "gfx1201"])
def test_wider_features_compile(enabled, target):
    for kernel, arguments, constants in compiled_only():
        compiled, _ = compile_for(target, kernel, arguments, constants)
        assert "llvm.func" in compiled.asm["llir"] and compiled.kernel.startswith(b"\x7fELF")


def test_nvidias_options_are_honoured(enabled):
    def ptx(case=axpy_case, **options):
        return compile_case("sm_90", case(), **options)[0].asm["ptx"]

    assert "mul.rn.f32" in ptx(enable_fp_fusion=False) and "mul.rn.f32" not in ptx(enable_fp_fusion=True)
    assert ".maxnreg 40" in ptx(maxnreg=40) and ".maxnreg" not in ptx()
    flushing = [ptx(running_special_case, enable_reflect_ftz=flag).count(".ftz") for flag in (False, True)]
    assert flushing[0] < flushing[1]


def test_amds_options_are_honoured(enabled):
    def field(name, **options):
        code = compile_case("gfx942", axpy_case(), **options)[0].asm["amdgcn"]
        return int(re.search(rf"{name}:? +(\d+)", code)[1])

    assert field("max_flat_workgroup_size", num_warps=2) == 128
    assert [field("float_denorm_mode_32", allow_flush_denorm=flag) for flag in (False, True)] == [3, 0]
    assert field("Occupancy", waves_per_eu=2) == 2 and field("kernarg_preload_length") > 0


@triton.jit
def tripled(x):
    at = tl.arange(0, 32)
    tl.store(x + at, call_triple(tl.load(x + at)))


@tl.core.extern
def call_triple(x, _semantic=None):
    kinds = {(tl.float32,): ("triple", tl.float32)}
    return tl.core.extern_elementwise("", "", [x], kinds, is_pure=True, _semantic=_semantic)


def test_an_external_library_is_linked(enabled, tmp_path):
    library = "define float @triple(float %x) {\n %y = fmul float %x, 3.0\n ret float %y }"
    (path := tmp_path / "own.bc").write_bytes(skerry.parse(library).write("bitcode"))
    x, options = np.arange(32, dtype=np.float32), {"extern_libs": {"own": str(path)}, "num_warps": 1}
    skerry.run(compile_for("sm_80", tripled, (x,), options)[0].asm["ptx"], x, None, None, block=32)
    skerry.triton.checked(tripled)[(1,)](x, **options)
    np.testing.assert_array_equal(x, 9 * np.arange(32))


def test_what_needs_a_newer_llvm_goes_to_tritons():
    case = CASES["product"]()
    skerry.triton.enable()
    try:
        with pytest.warns(UserWarning, match="Triton's LLVM"):
            fallen_back = compile_case("gfx1250", case)[0]
    finally:
        skerry.triton.disable()
    own = compile_case("gfx1250", case)[0]
    assert fallen_back.asm["amdgcn"] == own.asm["amdgcn"] and fallen_back.hash != own.hash


@triton.jit
def careless_sum(total, x, n):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    part = tl.sum(tl.load(x + at))  # bounds
    tl.store(total, tl.load(total) + part)  # race


@pytest.mark.parametrize(("size", "fault"), [(256, "race"), (100, "bounds")])
def test_a_fault_is_reported_at_its_python_line(size, fault):
    with pytest.raises(skerry.Error, match=fault) as caught:
        skerry.triton.checked(careless_sum)[lambda meta: (2,)](np.zeros(1, "f4"), np.ones(size, "f4"), size)
    first = caught.value.diagnostics[0]
    assert first.file == __file__ and linecache.getline(first.file, first.line).endswith(f"# {fault}\n")


def test_a_strided_view_is_passed_as_its_span():
    view = np.arange(24, dtype=np.float32).reshape(4, 6)[1:, :3].T
    assert list(Tensor(view).span()) == list(range(6, 21))
