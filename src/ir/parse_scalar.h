// Scalars as a user writes them on the command line, or passes them from a program.
#pragma once

#include "ir/attributes.h"

namespace skerry {

/// `f16`, `i32`, `u8` and so on; null for any other name.
Type scalarTypeNamed(Context& context, llvm::StringRef name);
/// Null if the type is, or if the text is malformed or does not fit.
Attr parseScalar(Context& context, Type type, llvm::StringRef text);
/// An integer or float attribute as one of `type`; null if it is neither, or does not fit. A float is rounded, but
/// never becomes an integer. An integer fits if it does so as a signed or as an unsigned number.
Attr convertScalar(Context& context, Attr number, Type type);

} // namespace skerry
