// The optimiser that `skerry compile` runs for every target. docs/optimiser.md describes it.
#pragma once

#include "dialects/llvm/data_layout.h"

#include <functional>

namespace skerry {

class FunctionState;

/// The little that passes need to know about the target. The defaults suit NVIDIA's and AMD's GPUs.
struct TargetFacts {
  ll::DataLayout layout;
  /// Whether space 0 reaches all the others, and an access is cheaper through a pointer to the space itself.
  bool hasGenericSpace = true;
  unsigned globalSpace = 1;
  unsigned privateSpace = 5;
  /// The widest load or store that neighbouring ones are merged into; 0 leaves them apart.
  unsigned widestAccessBytes = 16;
  /// An access with this alignment may be as wide as any. One with less must be aligned to its size.
  unsigned sufficientAlignment = 16;
  /// Whether what follows knows llvm.intr.umulh and smulh, so that division by a constant is best expanded here.
  bool hasMultiplyHigh = false;
  /// Whether to unroll the loops that ptxas misses, and to write their addresses as it handles them best.
  bool isFollowedByPtxas = false;
};

struct PipelineOptions {
  /// 0 inlines only what must be, 1 adds the cheap clean-ups, 2 the loop and memory passes, and 3 has larger budgets.
  unsigned level = 2;
  TargetFacts target;
  /// `--fp-contract fast`: gives every float add, subtract and multiply the `contract` flag.
  bool contractEverywhere = false;
  /// The target's own rewriting of each function, run after inlining so that the clean-ups see its output.
  std::function<void(FunctionState&)> legalize;
  /// Called after each run of a pass, with the function or module that it ran on: `--print-after`, `--verify-each`.
  std::function<void(std::string_view pass, OpRef on)> afterPass;
};

/// Optimises the llvm.func ops directly inside `module`, a builtin.module or a gpu.module that has been verified.
void optimize(OpRef module, const PipelineOptions& options);

} // namespace skerry
