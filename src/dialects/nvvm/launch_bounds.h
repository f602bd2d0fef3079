// A kernel's launch bounds, which are attributes of this dialect in MLIR, and strings in LLVM.
#pragma once

#include "ir/op_ref.h"

namespace skerry::nvvm {

/// The name of the string attribute, whose value is numbers with commas between them; none for any other attribute.
std::optional<std::string_view> llvmNameOfBound(std::string_view name);

/// Turns those strings in an llvm.func's `passthrough`, where an import leaves them, into this dialect's attributes.
void adoptLaunchBounds(OpRef function);

} // namespace skerry::nvvm
