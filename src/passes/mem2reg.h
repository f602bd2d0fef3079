// Turns stack slots that are only loaded and stored whole into values and block arguments.
#pragma once

#include "passes/state.h"

namespace skerry {

bool promoteSlots(FunctionState& function);
/// Only those of `allocas` that can be promoted.
bool promoteSlots(FunctionState& function, ArrayRef<Value> allocas);

/// The results of the llvm.alloca ops that are directly in the function.
SmallVector<Value, 16> findSlots(FunctionState& function);

} // namespace skerry
