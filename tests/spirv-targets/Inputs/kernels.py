"""kernels.py SOURCE FOLDER API: runs each kernel of a CUDA, HIP or OpenCL C file on the API and on the CPU executor.

A line `// LAUNCH: kernel ARG...` gives one launch of two work-groups of 16, and `// LAUNCH vulkan:` one on that API alone. Its kernel starts with an array of 512 random
words and an array of results. What it prints must agree too, in any order.
"""

import re
import sys
from pathlib import Path

import numpy as np
from commands import run

DEVICE_ONLY = "--offload-device-only -nogpuinc -nogpulib -ffp-contract=off"
PRODUCERS = {
    ".cl": ["-target spir64 -cl-std=CL2.0"],
    ".cu": [
        f"-x cuda --offload-arch=sm_80 --cuda-feature=+ptx80 {DEVICE_ONLY}",
        f"-x hip --offload-arch=gfx942 {DEVICE_ONLY}",
    ],
}
ENVIRONMENTS = {"vulkan": "vulkan1.2", "opencl": "spv1.3"}


def launch(program, where, kernel, *arguments):
    results = folder / "results.npy"
    np.save(results, np.zeros(512, np.uint32))
    shape = "--kernel", kernel, "--grid", 2, "--block", 16, "--on", where
    given = [argument.replace("@", str(inputs)) for argument in arguments]
    printed = run("skerry", "run", program, *shape, f"in:{inputs}", f"inout:{results}", *given)
    return np.load(results).tolist(), sorted(printed.decode().splitlines())


source, folder, api = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
folder.mkdir(exist_ok=True)
inputs, module, binary = folder / "inputs.npy", folder / "module.ll", folder / "module.spv"
np.save(inputs, np.random.default_rng(1).integers(0, 1 << 32, 512, np.uint32))
launches = re.findall(rf"// LAUNCH(?: {api})?: (.*)", source.read_text())
faults = [] if launches else ["no launches"]
for flags in PRODUCERS[source.suffix]:
    for theirs, ours in [("-O2", "-O2"), ("-O0", "-O2"), ("-O0", "-O0")][: 2 if "hip" in flags else 3]:
        run("clang", *flags.split(), theirs, "-w", "-S", "-emit-llvm", source, "-o", module)
        run("skerry", "compile", module, "--target", api, ours, "--verify-each", "-o", binary)
        run("spirv-val", "--target-env", ENVIRONMENTS[api], binary)
        for words in map(str.split, launches):
            expected, got = launch(module, "cpu", *words), launch(binary, api, *words)
            if got != expected or not any(expected[0]):
                faults.append(f"{words[0]}, by clang {flags} {theirs} and {ours}:\n  {got}\nand not\n  {expected}")
sys.exit("\n".join(faults) or None)
