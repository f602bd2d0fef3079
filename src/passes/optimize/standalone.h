// Runs one of the optimiser's passes by itself, for `skerry opt`.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

class FunctionState;
class ModuleState;

/// On `root` and each module inside it, with its own data layout and the default target facts.
void runOnEachModule(OpRef root, function_ref<void(ModuleState&)> pass);
/// On each function in them that `isOptimizable`.
void runOnEachFunction(OpRef root, bool (*pass)(FunctionState&));

} // namespace skerry
