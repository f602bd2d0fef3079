// Copies blocks within a function and keeps SSA form: values that are used outside the copied blocks go through stack
// slots, which `finish` turns back into values.
#pragma once

#include "ir/clone.h"
#include "passes/common/state.h"

namespace skerry {

class BlockCopier {
public:
  using Group = Id<struct GroupTag>;

  /// `groupOf` numbers the sets of blocks that will be copied together, and is none for other blocks, or where only
  /// the original's values are used outside.
  BlockCopier(FunctionState& function, function_ref<Group(Block)> groupOf);

  /// Appends copies to the function, and returns them in the same order.
  SmallVector<Block, 8> copy(ArrayRef<Block> blocks);
  /// Call once the edges are in place.
  void finish();

private:
  void demote(ArrayRef<Value> escaping, function_ref<bool(Value, Block user)> escapes);

  FunctionState& function;
  Cloner cloner;
  SmallVector<Value, 8> slots;
};

/// Whether a second copy of the op means the same as the op. Convergence is the caller's concern.
bool canCopy(OpRef op);

/// Whether the block has no effects, and costs at most `budget`.
bool isCheapToCopy(FunctionState& function, Block block, unsigned budget);

} // namespace skerry
