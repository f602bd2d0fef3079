"""The lit suite: every .mlir, .ll, .ptx and .test file under tests/. $SKERRY names the program."""

# ruff: noqa: F821  (lit defines `config`)
import os
import shutil
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
skerry = Path(os.environ.get("SKERRY", tests.parent / "build/bin/skerry")).absolute()
cuda = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
llvm = os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin")

config.name = "Skerry"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".ll", ".ptx", ".test"]
config.excludes = ["Inputs", "unit", "python", "fuzz"]
config.test_source_root = str(tests)
config.test_exec_root = str(skerry.parents[1] / "tests/lit")

spirv_tools = [os.environ["SPIRV_TOOLS"]] if "SPIRV_TOOLS" in os.environ else []
path = os.pathsep.join([str(skerry.parent), llvm, str(cuda / "bin"), *spirv_tools, os.environ["PATH"]])
config.environment |= {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(tests)}
passed = ("CUDA_HOME", "ROCM_PATH", "VK_ICD_FILENAMES", "OCL_ICD_VENDORS")
config.environment |= {name: os.environ[name] for name in passed if name in os.environ}
libdevice = cuda / "nvvm/libdevice/libdevice.10.bc"
config.substitutions += [("%python", sys.executable), ("%libdevice", str(libdevice)), ("%root", str(tests.parent))]
config.substitutions.append(("%cuda", str(cuda)))
config.substitutions.insert(0, ("%npy", "%python %root/tests/run/Inputs/npy.py"))

# A test that REQUIRES what is missing is reported by name as unsupported.
programs = {"clang": "clang", "ptxas": "ptxas", "mlir": "mlir-opt", "qemu": "qemu-riscv64"}
programs |= {"glslang": "glslangValidator", "spirv-tools": "spirv-as"}
config.available_features |= {feature for feature, name in programs.items() if shutil.which(name, path=path)}
files = {"libdevice": libdevice, "libclc": Path("/usr/lib/clc"), "gpu": Path("/dev/nvidiactl")}
config.available_features |= {feature for feature, file in files.items() if file.exists()}
if "ROCM_PATH" in os.environ:
    config.available_features.add("rocm")

# These are conda-forge's drivers. Debian's lavapipe is too old for some tests, and its PoCL takes no SPIR-V.
drivers = {"vulkan": "VK_ICD_FILENAMES", "opencl": "OCL_ICD_VENDORS"}
config.available_features |= {feature for feature, name in drivers.items() if name in os.environ}
if "vulkan" in config.available_features or any(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*")):
    config.available_features.add("any-vulkan")
# `%watched COMMAND` runs it under Khronos's validation layer, which prints what it objects to.
layer = Path(os.environ.get("VULKAN_VALIDATION", "")).absolute()
watch = f"env VK_ADD_LAYER_PATH={layer}/share/vulkan/explicit_layer.d LD_LIBRARY_PATH={layer}/lib"
watch += " VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_VALIDATE_SYNC=1"
config.substitutions.append(("%watched", watch if "VULKAN_VALIDATION" in os.environ else ""))
config.environment["POCL_CACHE_DIR"] = str(skerry.parents[1] / "tests/pocl")
