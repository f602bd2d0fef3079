// Linking SPIR-V modules, from binaries or MLIR.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// A verified builtin.module that holds one spirv.module, made of all those in the sources.
Module linkSpirv(Context& context, std::vector<Source> sources, bool keepsExports);

} // namespace skerry
