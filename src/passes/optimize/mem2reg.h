// Turns stack slots that are only loaded and stored whole into values and block arguments.
#pragma once

#include "ir/builder.h"
#include "passes/common/state.h"

namespace skerry {

bool promoteSlots(FunctionState& function);
/// Only those of `allocas` that can be promoted.
bool promoteSlots(FunctionState& function, ArrayRef<Value> allocas);

/// Says that the variable of the llvm.intr.dbg.declare has this value from here on.
void addDebugValue(Builder& builder, OpRef declaration, Value value);

/// The results of the llvm.alloca ops that are directly in the function.
SmallVector<Value, 16> findSlots(FunctionState& function);

} // namespace skerry
