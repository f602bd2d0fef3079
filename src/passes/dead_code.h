// Removes ops and block arguments that nothing with an effect depends on, dead cycles included, and stack slots
// that are only written.
#pragma once

#include "passes/state.h"

namespace skerry {

bool eliminateDeadCode(FunctionState& function);

} // namespace skerry
