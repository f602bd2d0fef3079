// Takes accesses to a fixed address out of an innermost loop: a load goes before it, and a variable that it updates
// lives in a value until it ends. The target's compiler hoists arithmetic itself, but knows nothing of aliasing.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Tests the condition of a loop that has such accesses once before it, and then at its end. That makes the accesses
/// certain to run once the loop is entered, which `hoistAccesses` needs.
bool rotateLoops(FunctionState& function);

bool hoistAccesses(FunctionState& function);

} // namespace skerry
