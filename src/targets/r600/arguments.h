// A kernel finds its arguments in constant buffer 0, each aligned from where the first one starts.
#pragma once

#include "dialects/llvm/data_layout.h"

namespace skerry::r600::codegen {

/// Replaces the uses of the kernel's parameters with loads. Gives the offset of the implicit arguments, which follow.
uint32_t lowerArguments(OpRef kernel, const ll::DataLayout& layout);

} // namespace skerry::r600::codegen
