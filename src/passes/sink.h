// Moves arithmetic down to the one block that uses it, so that it holds no register through the loops on the way.
#pragma once

#include "passes/state.h"

namespace skerry {

bool sinkToUsers(FunctionState& function);

} // namespace skerry
