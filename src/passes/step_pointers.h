// Strength reduction. In a short loop, an address that moves by the same number of bytes in each iteration becomes a
// pointer that the loop steps. ptxas cannot do that, since PTX does not say which indices never wrap.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves the old addresses for `eliminateDeadCode`, and the strides for `simplify`.
bool stepPointers(FunctionState& function);

} // namespace skerry
