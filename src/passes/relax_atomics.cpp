#include "passes/relax_atomics.h"

#include "dialects/llvm/instructions.ops.h"
#include "ir/walk.h"

namespace skerry {

void relaxAtomics(OpRef module) {
  walk(module, [](OpRef op) {
    if (const auto update = op.as<ll::AtomicRmwOp>(); update && update.ordering() == ll::AtomicOrdering::seq_cst)
      update.setOrdering(ll::AtomicOrdering::monotonic);
  });
}

} // namespace skerry
