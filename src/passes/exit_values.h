// After a short loop with a constant trip count that stays rolled, replaces its counters by their last values.
#pragma once

#include "passes/state.h"

namespace skerry {

bool foldExitValues(FunctionState& function);

} // namespace skerry
