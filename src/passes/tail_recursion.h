// Turns a function's calls of itself into a loop, where they are the last thing that it does.
#pragma once

#include "passes/state.h"

namespace skerry {

bool eliminateTailRecursion(FunctionState& function);

} // namespace skerry
