// MLIR's strip-debuginfo.
#include "ir/walk.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {

void stripDebugInfo(OpRef root) {
  const auto strip = [](Node& node) { node.location = node.location.with(unknownLoc); };
  walk(root, [&](OpRef op) {
    strip(op.node());
    for (unsigned i = 0; i < op.regionCount(); ++i) {
      const RegionRef region = op.region(i);
      for (const Block block : region.blocks())
        for (const Value argument : region.body->arguments(block)) strip(region.body->node(argument));
    }
  });
}

} // namespace skerry::mlir
