// Who uses a value. The IR keeps no use lists, so these sweep the region.
#pragma once

#include "ir/walk.h"

namespace skerry {

/// Calls `visit` on each operand of the ops inside `op`, leaving out regions that can use no outer value.
template <class Visit>
void forEachNestedOperand(OpRef op, Visit&& visit) {
  for (unsigned i = 0; i < op.regionCount() && !op.has(Isolated); ++i)
    forEachOp(op.region(i), [&](OpRef nested) {
      llvm::for_each(nested.operands(), visit);
      forEachNestedOperand(nested, visit);
    });
}

/// How many operands of the region's own ops each value is. The body is settled.
inline IdMap<Value, uint32_t> countUses(RegionRef region) {
  IdMap<Value, uint32_t> counts(region.body->nodeCount());
  for (const Block block : region.blocks())
    for (const Op op : region.body->ops(block))
      for (const Value operand : region.body->operands(op)) ++counts[operand];
  return counts;
}

} // namespace skerry
