// From kernels of the llvm dialect to a spirv.module for Vulkan or OpenCL. docs/spirv-targets.md describes it.
#pragma once

#include "passes/optimize.h"
#include "support/kernel_usage.h"
#include "targets/spirv/target.h"

namespace skerry::spirv {

/// What the back end leaves to its caller.
struct Hooks {
  /// Vulkan: gives a body to each function that `isLibraryMath`. `user` is a call of one.
  function_ref<void(OpRef user)> linkMath;
  function_ref<void(PipelineOptions)> optimize;
};

/// Whether libclc must provide the function, on Vulkan.
bool isLibraryMath(std::string_view symbol);

/// Whether the function is one of ROCm's for printf, which the back end has its own way for.
bool isHipPrintCall(std::string_view symbol);

/// `module` has OpenCL's kernels. Afterwards it holds only the spirv.module, which is given.
OpRef compileKernels(OpRef module, Options options, const Hooks& hooks, std::vector<KernelUsage>& usage);

} // namespace skerry::spirv
