// Merges loads, or stores, of neighbouring scalars in one block into one aligned access of a vector.
#pragma once

#include "passes/state.h"

namespace skerry {

bool vectorizeMemory(FunctionState& function);

} // namespace skerry
