// Unrolls loops completely, where the number of iterations is a constant.
// This is the one pass that copies convergent ops, and only from a loop whose single exit depends on no data: then
// each copy is run by just the threads that ran that iteration.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves chains of blocks for `simplifyControlFlow`, and constant counters for `simplify`.
bool unrollLoops(FunctionState& function);

} // namespace skerry
