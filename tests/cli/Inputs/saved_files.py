"""Saves each kind of input in each way, in the current folder, and compares what Skerry makes of it."""

import sys
from pathlib import Path

import numpy as np
from expect import refuses, succeeds

SAVERS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blanks": lambda text: ("\n" + text.replace("\n", " \t\n")).encode(),
    "unended": lambda text: text.rstrip().encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
saxpy = sys.argv[1]
x = np.arange(64, dtype=np.float32)
np.save("x.npy", x)


def launch(name, x_file="x.npy", count=64, **how):
    words = ["--grid", "1", "--block", "64", "f32:2", f"in:{x_file}", "out:y.npy:f32:64", f"i32:{count}"]
    succeeds("run", name, *words, **how)
    return np.load("y.npy").tolist()


def command(*words):
    return lambda name, **how: succeeds(*words, name, **how)


def made(*words):
    return succeeds("compile", saxpy, "--no-line-info", *words).decode()


mlir = "// Größe\n" + Path(saxpy).read_text()
pieces = f"{mlir}// -----\n// expected-error@below {{{{}}}}\nllvm.func @f(%\n// -----\n{mlir}"
to_ptx = command("compile", "--target", "sm_90", "--no-line-info")
for suffix, text, use in (
    ("mlir", mlir, to_ptx),
    ("mlir", pieces, command("opt", "--split-input-file", "--verify-diagnostics")),
    ("ll", "; Größe\n" + made("--target", "sm_90", "--emit", "llvm"), to_ptx),
    ("ptx", "// Größe\n" + made("--target", "sm_90"), launch),
    ("s", "; Größe\n" + made("--target", "gfx942", "--emit", "asm"), command("compile")),
):
    Path(f"clean.{suffix}").write_text(text, "utf-8")
    expected = use(f"clean.{suffix}")
    for name, save in SAVERS.items():
        path = Path(f"{name}.{suffix}".upper())
        path.write_bytes(save(text))
        assert use(path) == expected, path
        assert use("-", input=save(text)) == expected, path

for encoding in ("utf-16-le", "utf-16-be", "utf-32"):
    refuses("UTF-32", "opt", input=mlir.encode(encoding))
refuses("PowerShell", "opt", input=succeeds("opt", saxpy, "--emit-bytecode").decode("cp437").encode("utf-16"))
refuses("^ this is the character U+00A0", "opt", input="module\u00a0{}".encode())
refuses("colour codes", "translate", "--import-llvm", input=b"\x1b[1mdeclare\x1b[0m void @f()")
refuses("^ this is the byte 0xE9", "opt", input=b"llvm.func @caf\xe9()")
refuses("<stdin>:3:1: error", "opt", input=b"// one\r// two\rnonsense\r")
succeeds("compile", saxpy, "--target", "sm_90", "-o", "OUT.BC")
assert Path("OUT.BC").read_bytes().startswith(b"BC")

doubled = (2 * x).tolist()
for version in (1, 2, 3):
    for array in (x, x.astype(">f4"), x.view(np.complex64).astype(">c8"), np.asfortranarray(x.reshape(64, 1))):
        with open("v.npy", "wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
        assert launch(saxpy, "v.npy") == doubled, (version, array.dtype)
for array, count in ((np.float32(0), 1), (np.zeros((0, 3), np.float32), 0), (np.zeros(4, bool), 1)):
    np.save("v.npy", array)
    assert not any(launch(saxpy, "v.npy", count))
np.save("v.npy", x.astype(">f4"))
succeeds("run", saxpy, "--grid", "1", "--block", "64", "f32:1", "in:x.npy", "inout:v.npy", "i32:64")
assert np.load("v.npy").tolist() == doubled
np.save("v.npy", x.reshape(8, 8).T)
refuses("Fortran order", "run", saxpy, "in:v.npy")
np.savez("v.npz", x)
refuses(".npz archive", "run", saxpy, "in:v.npz")
