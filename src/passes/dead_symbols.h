// Removes functions and variables that nothing outside the module can need.
#pragma once

#include "passes/state.h"

namespace skerry {

bool eliminateDeadSymbols(ModuleState& module);

} // namespace skerry
