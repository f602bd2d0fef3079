// The steps of canonicalize that work on blocks and edges. Each says whether it changed anything, and takes and leaves
// the body settled.
#pragma once

#include "passes/mlir/op_facts.h"

namespace skerry::mlir {

/// The patterns of cf.br, cf.cond_br and cf.switch.
bool simplifyBranches(OpRef scope);
/// Removes the ops that `mayGo` and that nothing needs, and such block arguments too if `withArguments`.
bool removeDeadValues(OpRef scope, bool withArguments, function_ref<bool(OpRef)> mayGo = isRemovable);
/// Merges blocks that differ only in the outer values that they use, which become arguments.
bool mergeIdenticalBlocks(OpRef scope);
/// Removes the block arguments that get one value along every edge.
bool dropRedundantArguments(OpRef scope);

} // namespace skerry::mlir
