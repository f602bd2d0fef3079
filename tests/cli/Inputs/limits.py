"""Inputs that stand for far more than they spell. Each run gets a few seconds of the processor."""

import resource
import struct

from expect import refuses, skerry, succeeds


def briefly():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def refused(message, command, text):
    refuses(
        message, *command.split(), "-", input=text if isinstance(text, bytes) else text.encode(), preexec_fn=briefly
    )


def taken(command, text):
    return succeeds(*command.split(), "-", input=text if isinstance(text, bytes) else text.encode(), preexec_fn=briefly)


def chain(count, link):
    return "".join(link.format(last=i, next=i + 1) + "\n" for i in range(count))


def copying(type, before=""):
    return (
        f"{before}define void @f(ptr %p) {{\n%v = load {type}, ptr %p\nstore volatile {type} %v, ptr %p\nret void\n}}"
    )


EXPORT, IMPORT = "translate --mlir-to-llvmir", "translate --import-llvm"

for command in ("compile --target gfx942", "compile --target host"):
    for type in ("[268435456 x i32]", "[268435456 x {}]", "<16777216 x i32>"):
        refused("more than 65536 parts", command, copying(type))
    refused(
        "65536 parts", command, copying("%t99", "%t0 = type {}\n" + chain(99, "%t{next} = type {{%t{last}, %t{last}}}"))
    )
    refused("up to 16384 bits", command, copying("i65536"))
    refused("is aligned to more than", command, "@g = global i32 1, align 4294967296")
    fill = "call void @llvm.memset.inline.p0.i64(ptr %p, i8 1, i64 1099511627776, i1 0)"
    refused("at most 1048576 bytes", command, f"define void @f(ptr %p) {{\n{fill}\nret void\n}}")

calls = chain(
    40, "define internal void @f{next}() alwaysinline {{\ncall void @f{last}()\ncall void @f{last}()\nret void}}"
)
calls += "declare void @f0()\ndefine void @k() {\ncall void @f40()\nret void\n}"
assert taken("compile --target gfx942 -O0 --emit llvm", calls).count(b"alwaysinline") == 0

doubling = "!t0 = i32\n" + chain(99, "!t{next} = !llvm.struct<(!t{last}, !t{last})>")
refused("give its structs names", EXPORT, doubling + "llvm.func @f(!t99)")
structs = "!t0 = !llvm.struct<(i32)>\n#v0 = [1 : i32]\n"
structs += chain(99, "!t{next} = !llvm.array<2 x !t{last}>\n#v{next} = [#v{last}, #v{last}]")
refused("spells out more than", EXPORT, structs + "%0 = llvm.mlir.constant(#v99) : !t99")

callers = '#l0 = loc("a":1:1)\n' + chain(50_000, '#l{next} = loc(callsite("a":1:1 at #l{last}))')
refused("nests more than 2000", EXPORT, callers + "llvm.func @f() {\nllvm.return loc(#l50000)\n}")

refused("at most 100000 digits", IMPORT, "@g = global i32 " + "9" * 1_000_000)
refused("at most 16777216 lanes", IMPORT, "@g = global <2147483648 x i16> splat (i16 -1)")
taken(IMPORT, "@g = global <65536 x i16> splat (i16 -1)")
taken(IMPORT, f'@g = global [200000 x i8] c"{"9" * 200_000}"')
for number in (0, -1, 10**18, -(2**127), 10**4000 + 7):
    assert f"= {number} :".encode() in taken("opt", f"module attributes {{a.b = {number} : i8000000}} {{}}")
wide = "define ptx_kernel void @k() {\n%v = load volatile i8000000, ptr null\nret void\n}"
refused("more than 16384 scalars", "run --grid 1 --block 1", wide)


def little_memory():
    resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))


if skerry("--version", preexec_fn=little_memory).returncode == 0:  # A sanitiser needs more addresses.
    refuses("out of memory", "opt", "/dev/zero", preexec_fn=little_memory)


def small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, 512 << 10))


# Dialects' types and attributes take the most stack for each level, so their reader and printer find more when they must.
deep = ("module attributes {a.b = " + "!spirv.struct<(" * 490 + "i32" + ")>" * 490 + "} {\n}").encode()
assert succeeds("opt", input=deep, preexec_fn=small_stack).strip() == deep
maps = "#m0 = 1\n" + chain(3000, '#m{next} = #dlti.map<"a" = #m{last}>') + "module attributes {a.b = #m3000} {}"
refuses("nests too deep", "opt", input=maps.encode(), preexec_fn=small_stack)


def instruction(code, *operands):
    return struct.pack(f"<{len(operands) + 1}I", (len(operands) + 1) << 16 | code, *operands)


# A constant of SPIR-V in which each struct holds the one before twice.
binary = struct.pack("<5I", 0x07230203, 0x10000, 0, 300, 0) + instruction(17, 1) + instruction(17, 5)
binary += instruction(14, 0, 1) + instruction(21, 2, 32, 0) + instruction(43, 2, 3, 1)
for id in range(4, 200, 2):
    binary += instruction(30, id, id - 2, id - 2) + instruction(44, id, id + 1, id - 1, id - 1)
binary += instruction(33, 200, 198) + instruction(54, 198, 201, 0, 200) + instruction(248, 202)
binary += instruction(254, 199) + instruction(56)
assert len(taken("link --keep-exports", binary)) < 2 * len(binary)
