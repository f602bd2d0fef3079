// Takes accesses to a fixed address out of an innermost loop: a load goes before it, and a variable that it updates
// lives in a value until it ends. The target's own compiler knows too little of aliasing to do this.
#pragma once

#include "passes/state.h"

namespace skerry {

/// An access must be certain to run once the loop is entered, so `rotateLoops` comes first.
bool hoistAccesses(FunctionState& function);

} // namespace skerry
