// Unrolls by a factor the short innermost loops, and those that ask for a factor, and tells ptxas where not to go on.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves chains of blocks for `simplifyControlFlow`. Never copies a convergent op.
bool unrollPartly(FunctionState& function);

} // namespace skerry
