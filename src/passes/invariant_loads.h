// Marks a kernel's loads `invariant` when nothing can write their memory while it runs, so that they may use the
// read-only cache.
#pragma once

#include "passes/state.h"

namespace skerry {

bool markInvariantLoads(FunctionState& function);

} // namespace skerry
