"""Random cases, and the modules that run them on a GPU and on the host."""

import re
from dataclasses import dataclass
from random import Random

import memory
from expressions import leaf, observe, value
from function import AREA_ALIGNMENT, AREA_BYTES, BEYOND_R600, Area, Function, Helper
from statements import statements
from values import (
    DOUBLE,
    FLOAT,
    I8,
    I16,
    I32,
    I64,
    POINTER,
    Type,
    Value,
    array,
    constant,
    edge_bits,
    edge_constant,
    listed,
    pointer,
    random_type,
)

THREADS = 32
# What a thread's run of a case leaves: its area of global memory, and then its hash.
RESULT_BYTES = AREA_BYTES + AREA_ALIGNMENT
# The second has padding and spare bits, which must be copied too.
COPIED_TYPES = [f"[{AREA_BYTES} x i8]", f"[{AREA_BYTES // 8} x {{i1, i32}}]"]
READ_ONLY = f"readonly align {AREA_ALIGNMENT} dereferenceable({AREA_BYTES})"
SHARED = f"""@shared = internal addrspace(3) global [{THREADS} x [{AREA_BYTES} x i8]] undef, align {AREA_ALIGNMENT}
@mailbox = internal addrspace(3) global [{THREADS} x i32] undef, align 4
"""


@dataclass(frozen=True)
class Case:
    name: str
    text: str


def write_body(f: Function, size: int) -> None:
    """Leaves all that the statements did in the hash."""
    own_areas = [memory.new_stack_area(f) for _ in range(f.pick(0, 1, 1, 2) or not any(a.is_writable for a in f.areas))]
    f.areas += own_areas
    f.variables = [f.variable(value(f, type_, 1)) for type_ in f.types for _ in range(f.rng.randint(1, 3))]
    with f.scope(is_uniform=True, exits=["finish"]):
        statements(f, size)
    f.jump("finish")
    f.start("finish")
    for variable in f.variables:
        if f.chance(0.85):
            observe(f, f.read(variable))
    for area in own_areas:
        memory.observe_area(f, area)


def helper_text(rng: Random, helper: Helper, name: str, callable_: list[Helper], *, is_for_r600: bool) -> str:
    f, depth = Function(rng, callable_, is_for_r600=is_for_r600), Value(I32, "%depth")
    scalars = [Value(type_, f"%scalar{i}") for i, type_ in enumerate(helper.scalars)]
    f.types += [helper.result, *helper.scalars]
    f.values += [depth, *scalars]
    f.areas += [Area(Value(POINTER, f"%area{i}"), way != READ_ONLY) for i, way in enumerate(helper.areas)]
    areas = [Value(POINTER, f"{way} %area{i}") for i, way in enumerate(helper.areas)]
    for scalar in scalars:
        observe(f, scalar)
    if f.areas and f.chance(0.4):  # Accesses alone, so that a caller may pass what the function would load.
        f.pick(memory.same_place, memory.same_place, memory.neighbours)(f)
    else:
        write_body(f, rng.randint(0, 4))
    if f.chance(0.25) and not is_for_r600:
        f.branch(f.binary("icmp eq", depth, 0), "return", "recurse")
        f.start("recurse")
        with f.scope():
            arguments = listed(f.binary("sub", depth, 1), *(value(f, type_) for type_ in helper.scalars), *areas)
            f.do(f"ret {f.emit(helper.result, f'call {helper.result} {name}({arguments})')}")
        f.start("return")
    f.values = [f.read(f.hash)] if f.chance(0.7) else f.values
    f.do(f"ret {value(f, helper.result, 1) if helper.result.members else leaf(f, helper.result)}")
    inlining = f.pick("", "", "noinline", "noinline", "alwaysinline" * ("recurse:" not in f.lines))
    linkage = f.pick("internal", "internal", "")
    return f.text(f"{linkage} {helper.result} {name}({listed(depth, *scalars, *areas)}) {inlining}")


def passable_type(rng: Random) -> Type:
    """The PTX emitter refuses to pass an aggregate that holds a vector of i1."""
    type_ = random_type(rng)
    return I32 if type_.members and " x i1>" in type_.name else type_


def make_case(seed: int, index: int, *, uses_warp: bool, is_for_r600: bool) -> Case:
    rng = Random(f"{seed}.{index}")
    while True:
        case = draw_case(rng, f"@case{index}", uses_warp=uses_warp, is_for_r600=is_for_r600)
        if not is_for_r600 or not BEYOND_R600.search(case.text):
            return case


def draw_case(rng: Random, name: str, *, uses_warp: bool, is_for_r600: bool) -> Case:
    element = rng.choice([I8, I32, I64, FLOAT])
    table = edge_constant(rng, array(AREA_BYTES * 8 // element.bits, element))
    space = 4 if is_for_r600 else rng.choice([0, 1, 4])
    texts = [f"{name}.table = internal addrspace({space}) constant {table}, align {AREA_ALIGNMENT}\n"]
    helpers: list[Helper] = []
    for number in range(rng.choice([0, 0, 0, 1, 1, 2])):
        names = tuple(
            f"{name}.helper{number}{letter}" for letter in rng.choice(["a", "a", "a", "a" if is_for_r600 else "ab"])
        )
        scalars = tuple(passable_type(rng) for _ in range(rng.randint(0, 3)))
        by_value = f"byval({COPIED_TYPES[len(scalars) % 2]}) align {AREA_ALIGNMENT}"
        ways = tuple(rng.sample(["", rng.choice(["", by_value, READ_ONLY, READ_ONLY])], rng.choice([0, 1, 2, 2])))
        helper = Helper(names, rng.choice([I64, passable_type(rng)]), scalars, ways)
        texts += [helper_text(rng, helper, own, helpers[:], is_for_r600=is_for_r600) for own in names]
        helpers.append(helper)

    f = Function(rng, helpers, is_for_nvidia=uses_warp, is_for_r600=is_for_r600, is_converged=uses_warp)
    given, result, thread = Value(POINTER, "%given"), Value(POINTER, "%result"), Value(I32, "%thread")
    f.areas = [Area(given, is_writable=False), Area(result, takes_atomics=True)]
    f.values.append(thread)
    for _ in range(4):
        type_ = f.pick(I16, I32, I32, I64, I64, FLOAT, FLOAT if is_for_r600 else DOUBLE)
        memory.load_from(f, type_, f.advance(given, 8 * rng.randrange(AREA_BYTES // 8)), 8)
    if f.chance(0.3):
        f.areas.append(Area(Value(pointer(space), f"{name}.table"), is_writable=False))
    if has_shared := f.chance(0.4):
        shared = Area(f.advance(Value(pointer(3), "@shared"), thread, array(AREA_BYTES, I8)), takes_atomics=True)
        memory.bulk(f, "memcpy", memory.aligned(shared.start, 16), memory.aligned(given, 16), constant(I32, AREA_BYTES))
        f.areas.append(shared)
    # Most are small enough to read when they fail. A few go past the lengths at which passes stop looking.
    write_body(f, 150 if f.chance(0.02) else rng.choice([2, 4, 6, 10, 16, 24]))
    if has_shared:
        memory.observe_area(f, shared)
    f.do(f"store {f.read(f.hash)}, {f.advance(result, AREA_BYTES)}")
    # A flag that a pass wrongly keeps gives poison with the right bits, which the executor reports only at a branch.
    with f.only_if(f.binary("icmp eq", f.read(f.hash), 0)):
        f.do(f"store volatile i8 0, {result}")
    f.do("ret void")
    attributes = f"{f.pick('', 'noinline', 'noinline')} {'convergent' * uses_warp}"
    texts.append(
        f.text(f"{f.pick('internal', 'internal', '')} void {name}({listed(given, result, thread)}) {attributes}")
    )
    return Case(name, "\n".join(texts))


def random_memory(rng: Random, size: int) -> bytes:
    data = b""
    while len(data) < size:
        type_ = rng.choice([I8, I16, I32, I32, I64, I64, FLOAT, DOUBLE])
        data += b"".join(edge_bits(rng, type_).to_bytes(type_.bits // 8, "little") for _ in range(64 // type_.bits))
    return data


def run_cases(cases: list[Case], inputs: str, results: str) -> str:
    """The calls that %thread makes. Its results lie together."""
    lines = [
        f"%given = getelementptr [{AREA_BYTES} x i8], ptr {inputs}, i32 %thread",
        f"%own = getelementptr [{len(cases) * RESULT_BYTES} x i8], ptr {results}, i32 %thread",
    ]
    for index, case in enumerate(cases):
        lines.append(f"%result{index} = getelementptr i8, ptr %own, i32 {index * RESULT_BYTES}")
        lines.append(f"call void {case.name}(ptr %given, ptr %result{index}, i32 %thread)")
    return "\n  ".join(lines)


def device_module(cases: list[Case]) -> str:
    return f"""target triple = "nvptx64-nvidia-cuda"
{SHARED}
{"".join(case.text for case in cases)}
define ptx_kernel void @cases(ptr noalias align 16 %inputs, ptr align 16 %results) {{
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  {run_cases(cases, "%inputs", "%results")}
  ret void
}}
"""


def for_amd(module: str) -> str:
    """A device module without warp ops as HIP has it, where the stack is an address space with pointers of 32 bits."""
    cast = r"\1.own = alloca \2, addrspace(5)\n  \1 = addrspacecast ptr addrspace(5) \1.own to ptr"
    module = re.sub(r"(%slot\d+) = alloca (.*)", cast, module)
    module = re.sub(r"(lifetime\.\w+\(ptr) (%slot\d+)", r"\1 addrspace(5) \2.own", module)
    module = module.replace("nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa").replace("ptx_kernel", "amdgpu_kernel")
    return module.replace("nvvm.read.ptx.sreg.tid.x", "amdgcn.workitem.id.x")


def for_r600(module: str) -> str:
    """The same where all pointers have 32 bits."""
    return for_amd(module).replace('"amdgcn-amd-amdhsa"', '"r600"')


def host_module(cases: list[Case], inputs: bytes, results: bytes) -> str:
    """Runs one thread after another, and writes the results to standard output."""

    def variable(name: str, data: bytes) -> str:
        escaped = "\\" + data.hex("\\")
        return f'{name} = global [{len(data)} x i8] c"{escaped}", align {AREA_ALIGNMENT}'

    return f"""{SHARED}
{variable("@inputs", inputs)}
{variable("@results", results)}
declare i64 @write(i32, ptr, i64)
{"".join(case.text for case in cases)}
define i32 @main() {{
entry:
  br label %next
next:
  %thread = phi i32 [0, %entry], [%following, %next]
  {run_cases(cases, "@inputs", "@results")}
  %following = add i32 %thread, 1
  %more = icmp ult i32 %following, {THREADS}
  br i1 %more, label %next, label %done
done:
  call i64 @write(i32 1, ptr @results, i64 {len(results)})
  ret i32 0
}}
"""
