"""table.py PAGE FOLDER: one kernel, as each kind of input, for each kind of target."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from commands import run
from routes import CUDA, HIP, OPENCL

# Each work-group reverses its part through shared memory.
BODY = "tile[t] = in[g * 64 + t] * 2.0f; BARRIER; out[g * 64 + t] = tile[63 - t] + g;"
VENDORS = """extern "C" __attribute__((global)) void test(float* in, float* out) {{
  __attribute__((shared)) float tile[64]; int t = {}(), g = {}(); {} }}"""
AMD_BARRIER = "; ".join(
    f"__builtin_amdgcn_{call}"
    for call in ('fence(__ATOMIC_RELEASE, "workgroup")', "s_barrier()", 'fence(__ATOMIC_ACQUIRE, "workgroup")')
)
IN_OPENCL = f"""kernel void test(global float* in, global float* out) {{
  local float tile[64]; int t = get_local_id(0), g = get_group_id(0);
  {BODY.replace("BARRIER", "barrier(CLK_LOCAL_MEM_FENCE)")} }}"""
IN_GLSL = f"""#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A {{ float given[]; }}; layout(binding = 1) buffer B {{ float made[]; }};
shared float tile[64];
void main() {{ uint t = gl_LocalInvocationID.x, g = gl_WorkGroupID.x;
  {BODY.replace("BARRIER", "barrier()").replace("in[", "given[").replace("out[", "made[")} }}"""
# What to compile for, what to write, and where that runs.
TARGETS = {
    "NVIDIA": ("sm_90", ".ptx", "cpu"),
    "AMD": ("gfx1100", ".ll", "cpu"),
    "Vulkan": ("vulkan", ".spv", "vulkan"),
    "OpenCL": ("opencl", ".spv", "opencl"),
    "R600": ("cypress", ".o", "r600"),
    "RISC-V, host": ("host", ".o", None),
}
page, folder = Path(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(exist_ok=True)


def write(name, text):
    (folder / name).write_text(text)
    return folder / name


def from_clang(name, flags, text):
    run("clang", *flags, "-O1", "-S", "-emit-llvm", write(f"{name}.txt", text), "-o", folder / f"{name}.ll")
    return folder / f"{name}.ll"


def make_inputs():
    cuda = VENDORS.format(
        "__nvvm_read_ptx_sreg_tid_x", "__nvvm_read_ptx_sreg_ctaid_x", BODY.replace("BARRIER", "__syncthreads()")
    )
    hip = VENDORS.format(
        "__builtin_amdgcn_workitem_id_x", "__builtin_amdgcn_workgroup_id_x", BODY.replace("BARRIER", AMD_BARRIER)
    )
    opencl = from_clang("opencl", OPENCL, IN_OPENCL)
    run("glslangValidator", "-V", write("shader.comp", IN_GLSL), "-o", folder / "shader.spv")
    run("llc", "-mtriple=spirv64", "-filetype=obj", opencl, "-o", folder / "kernel.spv")
    return {
        "nvvm": from_clang("cuda", CUDA, cuda),
        "rocdl": from_clang("hip", HIP, hip),
        "OpenCL for spir64": opencl,
        "OpenCL for nvptx64": from_clang(
            "nvcl", ["-x", "cl", "-target", "nvptx64-nvidia-nvcl", "-nogpulib"], IN_OPENCL
        ),
        "OpenCL for amdgcn": from_clang("amdcl", ["-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib"], IN_OPENCL),
        "OpenCL for r600": from_clang("r600", ["-x", "cl", "-target", "r600", "-mcpu=cypress", "-nogpulib"], IN_OPENCL),
        "SPIR-V shader": folder / "shader.spv",
        "SPIR-V kernel": folder / "kernel.spv",
    }


def outcome(module, target, suffix, where):
    compiled = folder / f"compiled{suffix}"
    done = subprocess.run(
        ["skerry", "compile", module, "--target", target, "-o", compiled], capture_output=True, text=True
    )
    if done.returncode == 1 and done.stderr.startswith(str(module)):
        return f"no: {done.stderr.splitlines()[0]}"
    if done.returncode or not where:
        return f"exit {done.returncode}: {done.stderr}"
    np.save(folder / "x.npy", x := np.arange(128, dtype=np.float32))
    arguments = ["--grid", 2, "--block", 64, "--on", where, f"in:{folder}/x.npy", f"out:{folder}/y.npy:f32:128"]
    run("skerry", "run", compiled, *arguments)
    return (
        "yes" if (np.load(folder / "y.npy") == (2 * x.reshape(2, 64)[:, ::-1] + [[0], [1]]).ravel()).all() else "wrong"
    )


table = page.read_text().split("\n\n| ")[1].split("\n\n")[0].splitlines()
heads, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table)
inputs, faults = make_inputs(), []
assert heads[1:] == list(TARGETS) and len(rows) == len(inputs)
for (name, module), (head, *cells) in zip(inputs.items(), rows, strict=True):
    assert head.startswith(name), head
    for (column, route), cell in zip(TARGETS.items(), cells, strict=True):
        if not (got := outcome(module, *route)).startswith(cell.split()[0].strip(",:")):
            faults.append(f"{name} for {column}: {got}")
sys.exit("\n".join(faults) or None)
