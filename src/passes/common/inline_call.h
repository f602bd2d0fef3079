// Puts a copy of a function's body in the place of a call. passes/optimize/inliner.h decides where.
#pragma once

#include "ir/builder.h"
#include "passes/common/state.h"

namespace skerry {

/// Whether the llvm.call fits the callee's signature, and the callee's body means the same anywhere else.
bool canInline(OpRef call, OpRef callee);
/// The same but for the ops of the body, which the callee must have.
bool allowsInlining(OpRef call, OpRef callee);

class CallInliner {
public:
  explicit CallInliner(FunctionState& caller) : caller(caller) {}

  /// `builder` is at the end of a block that is being refilled, where the call would go; afterwards it is where the
  /// ops after the call go. The callee's other blocks go to the end of the caller.
  void inlineCall(Builder& builder, OpRef call, OpRef callee);
  /// Moves the callees' fixed-size slots to the entry block, and settles the body.
  void finish();

private:
  FunctionState& caller;
  SmallVector<Op, 8> entryOps;
};

} // namespace skerry
