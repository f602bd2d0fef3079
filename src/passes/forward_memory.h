// Replaces a load by the value that was last stored there or loaded from there, and removes a store that is
// overwritten before anything can read it.
#pragma once

#include "passes/state.h"

namespace skerry {

bool forwardMemory(FunctionState& function);

} // namespace skerry
