// The rules for builtin types and attributes, which every reader applies to what it makes.
#pragma once

#include "ir/context.h"

namespace skerry {

inline bool isNumber(Type type) { return isInteger(type) || isFloat(type) || type == types::index; }

/// Checks element types, sizes, layouts, memory spaces and sparse indices. It does not look into children.
void verifyBuiltin(Attr node, Location location);

/// These leave out an identity layout and memory space 0, as MLIR does. Either may be null.
Type memRefType(Context& context, ArrayRef<int64_t> shape, Type element, Attr layout, Attr space);
Type unrankedMemRefType(Context& context, Type element, Attr space);

} // namespace skerry
