// Affine expressions, and the maps and sets that hold them. They matter to Skerry only as parts of memref types.
#pragma once

#include "ir/context.h"

namespace skerry::affine {

/// An expression's node has this as its first byte, and whether it is free of dimensions as its second. A leaf's value
/// is its number, and any other's children are its operands.
enum class Form : char { Add, Mul, Mod, FloorDiv, CeilDiv, Constant, Dim, Symbol };

inline Form formOf(Attr expr) { return static_cast<Form>(expr.bytes()[0]); }
inline bool isSymbolic(Attr expr) { return expr.bytes()[1] != 0; }
inline std::optional<int64_t> constantOf(Attr expr) {
  return formOf(expr) == Form::Constant ? std::optional(static_cast<int64_t>(expr.value())) : std::nullopt;
}

/// A constant, a dimension or a symbol.
Attr leaf(Context& context, Form form, int64_t number);
/// Simplified as far as MLIR simplifies it, and no further, so that both print the same text.
Attr binary(Context& context, Form form, Attr lhs, Attr rhs);

// Of a map or a set.
inline unsigned dimCount(Attr map) { return static_cast<uint32_t>(map.value()); }
inline unsigned symbolCount(Attr map) { return static_cast<uint32_t>(map.value() >> 32); }

Attr identity(Context& context, size_t dims);
bool isIdentity(Attr map);

} // namespace skerry::affine
