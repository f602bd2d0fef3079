// Moves arithmetic that is the same in every iteration out of its loop.
#pragma once

#include "passes/state.h"

namespace skerry {

bool hoistInvariants(FunctionState& function);

} // namespace skerry
