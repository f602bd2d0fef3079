// Takes kernels from one platform to another, by way of OpenCL's built-in functions. docs/portability.md says what is
// kept.
#pragma once

#include "dialects/llvm/kernels.h"

namespace skerry::portable {

/// Whose kernels the module has, by the first of them.
ll::KernelPlatform platformOf(OpRef module);

/// Whether `raise` turns this function of libdevice or of ROCm's libraries into a built-in function.
bool hasCounterpart(std::string_view symbol);

/// Turns NVIDIA's or AMD's kernels into OpenCL's, in the address spaces of passes/common/renumber_spaces.h. A kernel
/// whose threads exchange values gets `warpSize` as its required sub-group size. Throws at an op without a counterpart.
void raise(OpRef module, ll::KernelPlatform from, unsigned warpSize);

/// Turns OpenCL's kernels into NVIDIA's or AMD's. Throws at a kernel that requires another `warpSize`.
void lower(OpRef module, ll::KernelPlatform to, unsigned warpSize, std::string_view target);

/// For OpenCL C that clang compiled for the vendor's own triple, of which only the built-in functions are foreign. It
/// is known by asking for a work-item's place, and any other module is left alone.
void lowerBuiltIns(OpRef module, ll::KernelPlatform own, unsigned warpSize);

} // namespace skerry::portable
