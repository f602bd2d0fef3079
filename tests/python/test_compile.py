import os
import pickle
import resource
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
import skerry

BAD = "llvm.func @f() {\n  %0 = llvm.add %1, %1 : i32\n}"


def test_every_form_of_source_gives_the_commands_code(root, saxpy):
    path = root / "examples/saxpy.mlir"
    command = [sys.executable, "-m", "skerry", "compile", path, "--target", "sm_80", "-O1"]
    expected = subprocess.run(command, capture_output=True, check=True).stdout
    assert b".entry saxpy" in expected
    for source in (saxpy, saxpy.encode(), "\ufeff" + saxpy.replace("\n", "\r\n"), path, str(path), skerry.parse(saxpy)):
        assert skerry.compile(source, "sm_80", O=1).code == expected


def test_a_module_stays_as_it_is(saxpy):
    module = skerry.parse(saxpy)
    before = str(module)
    kinds = [skerry.compile(module, target).kind for target in ("gfx942", "sm_90")]
    assert (kinds, str(module)) == (["hsaco", "ptx"], before)


def test_an_error_carries_its_place_and_pickles():
    with pytest.raises(skerry.Error, match="bad.mlir:2:17: error") as caught:
        skerry.compile(BAD, "sm_90", name="bad.mlir")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert error.diagnostics[0][:4] == ("error", "bad.mlir", 2, 17)
        assert "llvm.add %1" in str(error)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"target": "sm_9"}, "unknown target"), ({"fp_contrac": "fast"}, "fp-contract"), ({"O": 7}, "levels")],
)
def test_wrong_options_are_named(saxpy, options, message):
    with pytest.raises(skerry.Error, match=message):
        skerry.compile(saxpy, **options)


def test_a_missing_file_and_bytes_that_are_no_text():
    with pytest.raises(skerry.Error, match="absent.mlir: error"):
        skerry.compile("absent.mlir", "sm_90")
    with pytest.raises(skerry.Error):
        skerry.compile(b"llvm.func \xff\xfe", "sm_90")


def test_a_warning_is_pythons():
    with pytest.warns(UserWarning, match="no initial value"):
        skerry.compile(
            "@s = addrspace(3) global i32 0\ndefine ptx_kernel void @k() {\n store i32 1, ptr addrspace(3) @s\n ret void }",
            "sm_80",
        )


def test_a_fatal_error_of_llvms_is_an_exception():
    text = "define amdgpu_kernel void @k(ptr %p) {\n %v = va_arg ptr %p, fp128\n %w = fdiv fp128 %v, %v\n store fp128 %w, ptr %p\n ret void }"
    for _ in range(3):
        with pytest.raises(skerry.Error, match="<source>:"):
            skerry.compile(text, "gfx942")


def test_the_report(saxpy):
    assert skerry.compile(saxpy, "gfx942").report is None
    report = skerry.compile(saxpy, "gfx942", report=True).report
    assert report["kernels"][0]["name"] == "saxpy" and 0 < report["kernels"][0]["registers"] < 32
    assert report["nanoseconds"]["read"] > 0


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_many_give_the_same_bytes_on_any_executor(saxpy, pool):
    sources = [saxpy.replace("saxpy", f"k{i}") for i in range(20)] + [skerry.parse(saxpy)]
    with pool(2) as executor:
        assert skerry.compile_many(sources, "sm_90", executor=executor, no_line_info=True) == [
            skerry.compile(source, "sm_90", no_line_info=True) for source in sources
        ]
        mixed = skerry.compile_many([BAD, saxpy], "sm_90", executor=executor, return_errors=True)
        assert (mixed[0].diagnostics[0].line, mixed[1].kind) == (2, "ptx")
        with pytest.raises(skerry.Error):
            skerry.compile_many([saxpy, BAD], "sm_90", executor=executor)


def test_other_threads_run_during_a_compile(saxpy, tmp_path):
    """The compile reads a pipe, which only this thread can fill."""
    os.mkfifo(pipe := tmp_path / "pipe.mlir")
    results = []
    thread = threading.Thread(target=lambda: results.append(skerry.compile(pipe, "sm_90")))
    thread.start()
    pipe.write_text(saxpy)
    thread.join()
    assert ".entry saxpy" in results[0].text


def test_memory_stays_flat(saxpy):
    module = skerry.parse(saxpy)

    def resident_bytes_after(rounds):
        with ThreadPoolExecutor(4) as pool:
            for _ in range(rounds):
                skerry.compile_many([saxpy, module, BAD] * 100, "sm_90", executor=pool, return_errors=True)
        with open("/proc/self/statm") as file:
            return int(file.read().split()[1]) * resource.getpagesize()

    warm = resident_bytes_after(5)
    assert resident_bytes_after(30) - warm < 1 << 20


@pytest.mark.skipif(not shutil.which("nm"), reason="needs nm")
def test_the_library_exports_only_its_own_names():
    with open("/proc/self/maps") as maps:
        library = next(line.split()[-1] for line in maps if "libskerry" in line)
    names = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True).split()
    assert "skerry_compile" in names and all(name.startswith("skerry_") for name in names)


def test_odd_text_and_names(root, saxpy, tmp_path):
    expected = skerry.compile(saxpy, "sm_80").code
    (tmp_path / "K.MLIR").write_text(saxpy, "utf-16")
    latin = b"// Gr\xf6\xdfe\n".decode(errors="surrogateescape") + saxpy
    for source in (str(tmp_path / "K.MLIR"), saxpy.encode("utf-16"), saxpy.replace("\n", "\r"), latin):
        assert skerry.compile(source, "sm_80").code == expected
    with pytest.raises(ValueError, match="NUL"):
        skerry.compile(root / "examples/saxpy.mlir\0.ll", "sm_80")
    with pytest.raises(ValueError, match="NUL"):
        skerry.compile(saxpy, "sm_80", emit="ptx\0x")
    with pytest.raises(TypeError, match="not NoneType"):
        skerry.compile(None, "sm_80")
    assert skerry.compile(saxpy + "// from k.mlir", "sm_80").code == expected
    with pytest.raises(skerry.Error, match=r"a\\00b"):
        skerry.parse('"a\\00b.c"() : () -> ()')


def test_linking_leaves_the_hosts_signals_alone(root):
    program = """if True:
        import os, signal, sys, skerry
        signal.signal(signal.SIGUSR1, lambda *_: print("caught"))
        skerry.compile(sys.argv[1], "gfx942")
        os.kill(os.getpid(), signal.SIGUSR1)"""
    command = [sys.executable, "-c", program, root / "examples/saxpy.mlir"]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"caught\n"
