// Keeps SSA form valid while blocks are copied: values that are used outside them go through stack slots, which
// `promoteSlots` turns back into values afterwards.
#pragma once

#include "passes/state.h"

namespace skerry {

/// `groupOf` numbers the sets of blocks that will be copied, and is none for other blocks. Each value that is defined
/// in a group and used outside it is stored where it is defined and loaded where it is used. Returns the new slots.
SmallVector<Value, 8> demoteEscapingValues(FunctionState& function, function_ref<Loop(Block)> groupOf);

} // namespace skerry
