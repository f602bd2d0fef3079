"""instructions.py FOLDER nvidia|warps|amd|subgroups TARGET...: one platform's instructions on another, against the executor."""

import sys
from pathlib import Path

from commands import run
from routes import CUDA, HIP, OPENCL, THREADS, differences, operands

# Each writes %0 from %1, %2 and %3, which have 32 bits.
INTEGER_PTX = [
    *(
        f"{name} %0, %1, %2;"
        for name in "shl.b32 shr.u32 shr.s32 add.sat.s32 sub.sat.s32 mul24.lo.s32 mul24.hi.u32".split()
    ),
    *(
        f"{{ .reg .b32 d; or.b32 d, %2, 1; {name} %0, %1, d; }}"
        for name in ("div.u32", "div.s32", "rem.u32", "rem.s32")
    ),
    *(f"{name} %0, %1;" for name in "popc.b32 clz.b32 brev.b32 bfind.s32 bfind.shiftamt.u32 cnot.b32".split()),
    *(f"{name} %0, %1;" for name in "cvt.sat.s8.s32 cvt.sat.u16.s32 cvt.sat.s32.u32".split()),
    *(f"{name} %0, %1, %2, %3;" for name in "shf.l.wrap.b32 shf.r.clamp.b32 bfe.u32 bfe.s32 prmt.b32 sad.s32".split()),
    *(f"{name} %0, %1, %2, %3;" for name in "mad24.lo.u32 dp4a.s32.u32 dp2a.hi.u32.s32".split()),
    *(f"cvt.{mode}.f32.{type} %0, %1;" for mode in ("rn", "rz", "rm", "rp") for type in ("s32", "u32")),
    *(
        f"{{ .reg .b32 m, n; and.b32 m, %1, 63; and.b32 n, %2, 39; {name} %0, {first}, n; }}"
        for mode in ("wrap", "clamp")
        for name, first in ((f"bmsk.{mode}.b32", "m"), (f"szext.{mode}.s32", "%1"), (f"szext.{mode}.u32", "%1"))
    ),
    *(
        f"{name} %0, %1, %2, %3;"
        for name in """vadd4.s32.s32.s32.sat vsub2.u32.u32.u32.sat vsub4.u32.u32.u32 vavrg4.s32.s32.s32 vavrg2.u32.u32.u32
        vabsdiff4.u32.u32.u32.add vmin2.s32.s32.u32 vmax4.u32.u32.s32 vset4.s32.s32.le vset2.u32.u32.gt.add""".split()
    ),
    "bfi.b32 %0, %1, %2, %3, 9;",
    "lop3.b32 %0, %1, %2, %3, 0xE6;",
    *(f"mov.u32 %0, %%{name};" for name in "laneid lanemask_lt lanemask_ge tid.x ntid.y nctaid.x".split()),
]
LANE_PTX = [
    *(
        f"shfl.sync.{mode}.b32 %0, %1, %2, {bound}, -1;"
        for mode in ("up", "down", "bfly", "idx")
        for bound in (0, 31, 0x181F)
    ),
    *(f"redux.sync.{name} %0, %1, -1;" for name in ("add.s32", "min.s32", "max.u32", "xor.b32")),
    "{ .reg .b32 m; and.b32 m, %1, 3; match.any.sync.b32 %0, m, -1; }",
    "{ .reg .b32 m; mov.u32 m, %%laneid; and.b32 m, m, 1; shl.b32 m, 0x55555555, m; redux.sync.add.s32 %0, %1, m; }",
    "{ .reg .pred p; setp.lt.s32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1; }",
    *(
        f"{{ .reg .pred p; setp.ne.s32 p, %1, {value}; vote.sync.{mode}.pred p, p, -1; selp.b32 %0, 1, 2, p; }}"
        for mode in ("all", "any", "uni")
        for value in (0, 12345)
    ),
    "{ .reg .pred p; setp.lt.s32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }",
]
FLOAT_PTX = [
    *((f"{name}.f32 %0, %1, %2;", 0) for name in "add.ftz mul.sat min.NaN max.ftz".split()),
    *((f"{name}.f32 %0, %1;", 0) for name in "rcp.rn cvt.rni.f32 cvt.rmi.f32 cvt.sat.f32".split()),
    *((f"{name}.f32 %0, %1;", 4) for name in "ex2.approx.ftz rsqrt.approx tanh.approx".split()),
    ("{ .reg .f32 t; fma.rn.f32 t, %1, %1, 0f40000000; lg2.approx.f32 %0, t; }", 4),
    ("div.full.f32 %0, %1, %2;", 2),
    *(
        (f"{{ .reg .b32 i; cvt.{mode}.f32 i, %1; cvt.rn.f32.s32 %0, i; }}", 0)
        for mode in ("rzi.s32", "rpi.u32", "rni.s16")
    ),
    *(
        (f"{{ .reg .b16 h; cvt.{mode}.f32 h, %1; cvt.f32.{mode.split('.')[-1]} %0, h; }}", 0)
        for mode in ("rz.f16", "rp.f16", "rn.bf16", "rn.relu.f16", "rn.satfinite.f16")
    ),
    *(
        (
            f"{{ .reg .b32 p; .reg .b16 l, h; cvt.rn.f16x2.f32 p, %1, %2; fma.rn.f16x2 p, p, p, p; mov.b32 {{l, h}}, p;"
            f" cvt.f32.f16 %0, {half}; }}",
            0,
        )
        for half in "lh"
    ),
]
AMD = [
    "ds_bpermute(b, a)",
    "readlane(a, 5)",
    "readfirstlane(a)",
    "ballot_w32(a < b)",
    "mbcnt_lo(a, 3)",
    "ds_swizzle(a, 0x801B)",
    "ds_swizzle(a, 0x041F)",
    "permlanex16(b, a, 0x76543210, 0x89ABCDEF, false, false)",
    "workgroup_size_x()",
    "grid_size_x()",
    *(
        f"update_dpp(b, a, {control}, 0xD, 0xE, {zeros})"
        for control in (0x1B, 0x103, 0x112, 0x125, 0x140)
        for zeros in (0, 1)
    ),
]
SUB_GROUPS = [
    *(
        f"sub_group_{kind}_{name}(a)"
        for kind in ("reduce", "scan_inclusive", "scan_exclusive")
        for name in ("add", "min")
    ),
    *(f"sub_group_non_uniform_{name}(a)" for name in ("reduce_max", "scan_exclusive_xor", "scan_inclusive_mul")),
    "sub_group_clustered_reduce_add(a, 8)",
    "sub_group_broadcast_first(a)",
    "sub_group_elect()",
    "sub_group_non_uniform_any(a == 7)",
    "sub_group_non_uniform_all_equal(a > 0)",
    "sub_group_ballot(a < b).x",
    "sub_group_ballot_exclusive_scan(sub_group_ballot(a < b))",
    "get_sub_group_id() * 100 + get_sub_group_local_id()",
]


def check(name, flags, header, scalar, statements, rows):
    lines = [header.replace("T", scalar), f"{scalar} a = in[i], b = in[i + {THREADS}], c = in[i + {2 * THREADS}], r;"]
    lines += [f"{text} out[i + {row * THREADS}] = r;" for row, text in enumerate(statements)]
    source = folder / f"{name}.txt"
    source.write_text("\n".join([*lines, "}"]))
    run("clang", *flags, "-O1", "-S", "-emit-llvm", source, "-o", module := source.with_suffix(".ll"))
    dtype = "f4" if scalar == "float" else "i4"
    return [
        fault for target in sys.argv[3:] for fault in differences(module, target, operands(dtype, 1, 2), rows, dtype)
    ]


def check_ptx(name, scalar, rows):
    header = "__attribute__((global)) void test(T* in, T* out) { int i = __nvvm_read_ptx_sreg_tid_x();"
    letter = "f" if scalar == "float" else "r"
    bound = ", ".join(f'"{letter}"({value})' for value in "abc")
    statements = [f'asm volatile("{text}" : "={letter}"(r) : {bound});' for text, _ in rows]
    return check(name, CUDA, header, scalar, statements, rows)


def exact(texts):
    return [(text, 0) for text in texts]


folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
if sys.argv[2] == "nvidia":
    faults = check_ptx("integers", "int", exact(INTEGER_PTX)) + check_ptx("floats", "float", FLOAT_PTX)
elif sys.argv[2] == "warps":
    faults = check_ptx("warps", "int", exact(LANE_PTX))
elif sys.argv[2] == "amd":
    header = "__attribute__((global)) void test(T* in, T* out) { int i = __builtin_amdgcn_workitem_id_x();"
    faults = check("amd", HIP, header, "int", [f"r = __builtin_amdgcn_{text};" for text in AMD], exact(AMD))
else:
    header = "__attribute__((intel_reqd_sub_group_size(32))) kernel void test(global T* in, global T* out) {"
    # Those that allow it are called by some of the lanes only.
    statements = [f"r = 0; if (c & 1 || {int('_non_' not in text)}) r = {text};" for text in SUB_GROUPS]
    faults = check("subgroups", OPENCL, f"{header} int i = get_local_id(0);", "int", statements, exact(SUB_GROUPS))
sys.exit("\n".join(faults) or None)
