// Visiting nested ops.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Calls `visit` on each op that is directly in the region and not erased. It may append ops and blocks, and those are
/// visited too.
template <class Visit>
void forEachOp(RegionRef region, Visit&& visit) {
  Body& body = *region.body;
  for (size_t b = 0; b < region.blocks().size(); ++b) {
    const Block block = region.blocks()[b];
    for (size_t i = 0; i < body.ops(block).size(); ++i)
      if (const OpRef op = body[body.ops(block)[i]]; !op.is(pseudo::Erased)) visit(op);
  }
}

/// Calls `visit` on `root` and then on all that it holds, each op before its regions.
template <class Visit>
void walk(OpRef root, Visit&& visit) {
  visit(root);
  for (unsigned i = 0; i < root.regionCount(); ++i) forEachOp(root.region(i), [&](OpRef op) { walk(op, visit); });
}

} // namespace skerry
