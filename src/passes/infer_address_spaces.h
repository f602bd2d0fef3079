// Gives generic pointers the address space that they must point into, so that accesses need no check at run time.
#pragma once

#include "passes/state.h"

namespace skerry {

bool inferAddressSpaces(FunctionState& function);

} // namespace skerry
