// Folds constants, applies algebraic rules, merges equal ops and decides constant branches, all in one sweep.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves the constants at the start of the entry block, and leaves unused ops for `eliminateDeadCode`.
bool simplify(FunctionState& function);

} // namespace skerry
