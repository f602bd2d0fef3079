// Replaces struct and array values by their scalars wherever they are chosen between, loaded or stored.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Splits block arguments (but the entry block's), select, freeze, load and store, unless they have more than
/// 16,384 scalars. Their uses see an aggregate built by llvm.insertvalue, which `simplify` removes.
bool splitAggregates(FunctionState& function);

} // namespace skerry
