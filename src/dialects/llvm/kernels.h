// Whose kernel a function is.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ll {

/// Each numbers its address spaces and passes its arguments in its own way.
enum class KernelPlatform : uint8_t { None, Nvidia, Amd, OpenCl };

/// By an llvm.func's calling convention, or its `nvvm.kernel` or `rocdl.kernel`.
KernelPlatform kernelPlatformOf(OpRef function);

/// Whether an llvm.func is a vertex or a pixel shader for an AMD chip.
bool isShader(OpRef function);

/// Whether the symbol is a shared array of no length, whatever its linkage. All of those start at one address, and the
/// launch gives their size.
bool isDynamicShared(OpRef symbol);

/// Throws at the first kernel of the module that is not for `platform`. `target` is for the message.
void refuseForeignKernels(OpRef module, KernelPlatform platform, std::string_view target);

} // namespace skerry::ll
