// A shader's control flow: each choice heads a selection or leaves a construct, and each cycle is a loop.
#include "dialects/spirv/constructs.h"
#include "ir/dominance.h"
#include "ir/walk.h"
#include "spirv_binary/check/checks.h"
#include "spirv_binary/format.h"

namespace skerry::spirv::binary {
namespace {

bool hasMergeHint(OpRef op) { return op.attr(key::selectionMerge) || op.attr(key::loopMerge); }

/// Whether a branch to the block breaks out of the construct, continues it or repeats it.
bool leaves(OpRef construct, Block target) {
  if (!construct.is(Selection) && !construct.is(Loop)) return false;
  if (target == mergeBlockOf(construct)) return true;
  if (construct.is(Loop)) return target == continueBlockOf(construct) || target == construct.region().blocks()[1];
  return isBareExit(construct.body(), target);
}

void checkRegion(OpRef construct) {
  const RegionRef region = construct.region();
  if (region.blocks().size() < 2) return;
  Body& body = *region.body;
  for (const Block block : region.blocks())
    if (const OpRef branch = body.terminator(block); hasMergeHint(branch))
      fail(branch, "has a merge instruction that makes no region: its function's constructs cross, or nest too deeply");
  const Cfg cfg(region);
  for (const Block block : cfg.order()) {
    const OpRef branch = body.terminator(block);
    const ArrayRef<Successor> edges = branch.successors();
    for (const Successor& edge : edges)
      if (cfg.position(edge.block) <= cfg.position(block) && !(construct.is(Loop) && edge.block == region.blocks()[1]))
        fail(branch, "closes a cycle that is no 'spirv.mlir.loop', which a shader cannot have");
    if (edges.empty() || branch.is(Branch) || (construct.is(Selection) && block == region.entry())) continue;
    if (branch.is(Switch) ||
        !(leaves(construct, edges[0].block) || leaves(construct, edges[1].block) || edges[0].block == edges[1].block))
      fail(branch, "must head a 'spirv.mlir.selection'{}, since a shader's control flow is structured",
           branch.is(Switch) ? "" : " or leave a construct");
  }
}

} // namespace

void checkStructure(OpRef function) {
  walk(function, [](OpRef op) {
    if (op.regionCount() != 0) checkRegion(op);
  });
}

} // namespace skerry::spirv::binary
