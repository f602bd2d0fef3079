// The steps of canonicalize that work on blocks and edges. Each says whether it changed anything, and takes and leaves
// the body settled.
#pragma once

#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {

/// Says which patterns may still apply in one iteration.
class PatternGate {
public:
  explicit PatternGate(const CanonicalizeOptions& options) : options(options), left(options.maxRewrites) {}

  bool isOpen() const { return left != 0; }
  /// `name` is MLIR's for the pattern; most have none.
  bool allows(std::string_view name = {}) const;
  /// Counts the pattern if it has applied, and says whether it has.
  bool count(bool hasApplied) {
    left -= hasApplied && left > 0 ? 1 : 0;
    return hasApplied;
  }

private:
  const CanonicalizeOptions& options;
  int64_t left;
};

/// The patterns of cf.br, cf.cond_br and cf.switch.
bool simplifyBranches(OpRef scope, PatternGate& gate);
/// Removes the ops that `mayGo` and that nothing needs, and such block arguments too if `withArguments`.
bool removeDeadValues(OpRef scope, bool withArguments, function_ref<bool(OpRef)> mayGo = isRemovable);
/// Merges blocks that differ only in the outer values that they use, which become arguments.
bool mergeIdenticalBlocks(OpRef scope);
/// Removes the block arguments that get one value along every edge.
bool dropRedundantArguments(OpRef scope);

} // namespace skerry::mlir
