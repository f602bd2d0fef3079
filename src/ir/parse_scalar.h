// Scalars as a user writes them on the command line.
#pragma once

#include "ir/attributes.h"

namespace skerry {

/// `f16`, `i32`, `u8` and so on; null for any other name.
Type scalarTypeNamed(Context& context, llvm::StringRef name);
/// Null if the type is, or if the text is malformed or does not fit.
Attr parseScalar(Context& context, Type type, llvm::StringRef text);

} // namespace skerry
