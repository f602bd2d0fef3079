// Decides which calls to inline. On a GPU that is nearly all: a call costs a stack frame and hides address spaces.
#pragma once

#include "analysis/symbol_graph.h"
#include "passes/common/state.h"

namespace skerry {

class Inliner {
public:
  /// At level 0, only what is marked `always_inline`.
  explicit Inliner(ModuleState& module);

  /// The functions that are in use, callees first.
  ArrayRef<Op> order() const { return graph.postOrder(); }
  /// Whether the function will just move into its one caller, so that work on it beforehand would be done twice.
  bool willMove(OpRef function) const;
  bool isRecursive(OpRef function) const { return graph.isInCycle(function); }
  bool isCalled(OpRef function) const { return graph.callCount(function) != 0; }

  /// Also inlines the calls that this brings in.
  bool inlineCalls(FunctionState& caller);

private:
  bool isWelcome(OpRef callee) const;
  bool takes(OpRef call, OpRef callee);

  ModuleState& module;
  SymbolGraph graph;
  /// The ops that inlining may still add to the module. It keeps the work linear in the input.
  size_t budget = 0;
};

/// All of the above, with no other pass between.
void inlineCalls(ModuleState& module);

} // namespace skerry
