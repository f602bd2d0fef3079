// Copies a callee's body for one call, as MLIR's inliner does. passes/mlir/inline.cpp picks the calls.
#pragma once

#include "ir/builder.h"
#include "ir/symbol_table.h"

namespace skerry::mlir {

/// Where a call stands.
struct CallSite {
  OpRef call, callee;
  /// At the end of what comes before the call.
  Builder& builder;
  /// Ops for the start of the caller's entry block, last first.
  SmallVectorImpl<Op>& entryOps;
  const Symbols& symbols;
};

bool isReturn(OpRef op);
/// Whether the callee's body needs blocks of its own in the caller.
bool needsBlocks(OpRef callee);

/// Returns the copied blocks, which belong to no region. The first one's ops take the call's place. If there are more,
/// the last is empty, and is for the ops after the call. The call's results are replaced.
SmallVector<Block, 8> copyCallee(const CallSite& site);

} // namespace skerry::mlir
