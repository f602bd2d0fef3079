"""Compiles modules with odd names for each target, in the current folder, and has other tools read the results."""

import json
import subprocess
from pathlib import Path

from expect import refuses, succeeds

# Each of these fails an assembler if it gets out of its quotes or its comment.
PRINTABLE = [b'a"b', b"a\\b", b"a*/b//c;d#", b"-a b", b"$(exit 1)`x`{}%s", "π😀".encode(), "π😁".encode()]
CONTROL = [b'a\n.error "escaped"\n', b"a\x1b[2J\r"]
NOT_UTF8 = [b"a\xfe", b"a\xff"]
ALL = PRINTABLE + CONTROL + NOT_UTF8


def quoted(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'


def module(convention, names):
    file = b"".join(ALL) + b"\0"
    text = f"""!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly, producer: {quoted(file)})
!1 = !DIFile(filename: {quoted(file)}, directory: {quoted(file)})
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
"""
    for number, name in enumerate(names, 3):
        text += f"""define {convention} void @{quoted(name)}(ptr addrspace(1) %p) !dbg !{number} {{
  store i32 {number}, ptr addrspace(1) %p, !dbg !DILocation(line: 2, column: 3, scope: !{number})
  ret void
}}
!{number} = distinct !DISubprogram(name: {quoted(name)}, file: !1, unit: !0, spFlags: DISPFlagDefinition,
  type: !DISubroutineType(types: !{{}}))
"""
    return text.encode()


def compiled(text, *words):
    succeeds("compile", "-", "--target", *words, "-o", "out", input=text)
    return Path("out").read_bytes()


def tool(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout


ptx = compiled(module("ptx_kernel", ALL), "sm_90")
assert ptx.isascii() and len({line for line in ptx.splitlines() if b".entry" in line}) == len(ALL)
tool("ptxas", "-arch=sm_90", "-lineinfo", "out", "-o", "out.cubin")
compiled(module("ptx_kernel", ALL), "sm_90", "--emit", "llvm")
tool("llvm-as", "out", "-o", "out.bc")

for target in ("vulkan", "opencl"):
    compiled(module("spir_kernel", PRINTABLE + CONTROL), target, "--validate")
    kernels = json.loads(compiled(module("spir_kernel", PRINTABLE + CONTROL), target, "--reflect"))["kernels"]
    assert [kernel["name"].encode() for kernel in kernels] == PRINTABLE + CONTROL
    refuses("not UTF-8", "compile", "-", "--target", target, input=module("spir_kernel", NOT_UTF8))

for target, triple in (("host", []), ("riscv64", ["-triple=riscv64"]), ("gfx942", ["-triple=amdgcn-amd-amdhsa"])):
    compiled(module("", PRINTABLE + NOT_UTF8), target, "--emit", "asm")
    chip = ["-mcpu=gfx942"] if target == "gfx942" else []
    tool("llvm-mc", *triple, *chip, "-filetype=obj", "out", "-o", "out.o")
    assert all(name + b"\0" in Path("out.o").read_bytes() for name in PRINTABLE + NOT_UTF8)
    for name in (CONTROL[0], b"123"):
        refuses("assembly cannot", "compile", "-", "--target", target, "--emit", "asm", input=module("", [name]))
refuses("assembly cannot", "compile", "-", "--target=gfx942", "--emit=asm", input=module("amdgpu_kernel", [b"a b"]))
for target in ("gfx942", "cypress"):
    code = compiled(module("amdgpu_kernel", ALL), target)
    assert all(name + b"\0" in code for name in ALL)
listing = compiled(module("amdgpu_kernel", ALL), "cypress", "--emit", "asm")
assert listing.isascii() and b"\n.error" not in listing and listing.count(b'": ; kernel') == len(ALL)

twins = b'llvm.func @"a\\00b"() { llvm.return }\nllvm.func @"a\\00c"() { llvm.return }'
for words in (["translate", "--mlir-to-llvmir"], *(["compile", "--target", each] for each in ("vulkan", "cypress"))):
    refuses("has a NUL in the name", *words, "-", input=twins)

# Messages and reports show no control character, and no name passes for a line of their own.
name = b"-$(touch shell)'\"\nx\x1b[2J\xff\xcf\x80.ll"
shown = r"""-$(touch shell)'"\0Ax\1B[2J\FFπ.ll"""
with open(name, "wb") as file:
    file.write(module("amdgpu_kernel", ALL))
table = succeeds("compile", "--target", "gfx942", "--report", "-o", "-x-y", "--", name).decode()
assert Path("-x-y").exists()
assert shown in table and table.count("\nkernel ") == len(ALL) and "\x1b" not in table and "\n.error" not in table
report = json.loads(succeeds("compile", "--target", "gfx942", "--report=json", "-o", "out", b"./" + name).decode())
assert len(report["kernels"]) == len(ALL)
refuses(shown + ":1:1: error", "opt", "--", name)
refuses("-cse: error: cannot read", "opt", "--", "-cse")
message = refuses(r"\1B[2J\00\FF", "opt", input=b'"a\\0A\\1B[2J\\00\\FF.b"() : () -> () // \x1b\xff\xc2\x9b').decode()
assert "\x1b" not in message and "\x9b" not in message and not Path("shell").exists()
