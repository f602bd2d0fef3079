// Merges blocks, skips empty ones, and turns short branches into selects. No op is copied, and only ops without
// effects that are not convergent move from one block to another.
#pragma once

#include "passes/state.h"

namespace skerry {

/// If it changes anything, it leaves the blocks in reverse post-order.
bool simplifyControlFlow(FunctionState& function);

} // namespace skerry
