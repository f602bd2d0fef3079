// Computes once the parts that addresses have in common, where value numbering cannot.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Moves an address that several conditional blocks compute, as unrolling leaves it, to before the first's branch.
bool mergeAddresses(FunctionState& function);

/// In loops, takes the multiplication out of a 64-bit address if its index is invariant or another address shares it.
/// Runs last, since `simplify` knows addresses only in their usual form.
bool scaleIndices(FunctionState& function);

} // namespace skerry
