// Lets stack slots whose lifetimes never overlap use the same memory, as those of inlined calls do.
#pragma once

#include "passes/state.h"

namespace skerry {

bool shareSlots(FunctionState& function);

} // namespace skerry
