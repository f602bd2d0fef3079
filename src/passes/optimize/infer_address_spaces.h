// Gives generic pointers the address space that they must point into, so that accesses need no check at run time.
#pragma once

#include "passes/common/state.h"

namespace skerry {

/// For each function whose callers are all known, the space that those seen so far pass for each parameter.
using ArgumentSpaces = DenseMap<Attr, SmallVector<uint32_t, 4>>;

/// Takes its parameters' spaces from `passed`, and adds to the entries of its callees. So callers come first.
bool inferAddressSpaces(FunctionState& function, ArgumentSpaces& passed);
bool inferAddressSpaces(FunctionState& function);

} // namespace skerry
