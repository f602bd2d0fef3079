// Sends an edge past a short block whose branch it decides, as when `&&` or an early exit has left a flag.
#pragma once

#include "passes/state.h"

namespace skerry {

bool threadJumps(FunctionState& function);

} // namespace skerry
