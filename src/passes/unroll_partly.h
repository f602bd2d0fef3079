// Unrolls by a factor the short innermost loops that ptxas would leave rolled, and those that ask for a factor.
// ptxas itself unrolls a loop that has one exit, where an integer counter is stepped and then compared.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves chains of blocks for `simplifyControlFlow`. Never copies a convergent op.
bool unrollPartly(FunctionState& function);

} // namespace skerry
