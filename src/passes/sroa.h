// Scalar replacement: cuts a stack slot that is only reached at constant offsets into one slot for each scalar.
// It goes by bytes and not by types, so unions, memcpy and memset are no obstacle.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Leaves slots that `promoteSlots` takes.
bool splitSlots(FunctionState& function);

} // namespace skerry
