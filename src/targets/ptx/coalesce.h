// Finds the registers that a copy joins and that can be one. ptxas does the same, but later than it checks that nothing
// touches the accumulators of a running wgmma: a copy of one makes it run them one after another.
#pragma once

#include "ir/dominance.h"

namespace skerry::ptx {

/// A place where a register is read or written. The first place of a register, edges apart, is its definition.
struct Occurrence {
  static constexpr uint32_t none = ~0U;

  uint32_t reg;
  /// Counts instructions from the function's start. One may write the register that it is the last to read.
  uint32_t position;
  /// For the destination of a copy, or of an edge's literal: the register that has, or stands for, its value.
  uint32_t source = none;
  bool isCopy = false;
  /// An edge sets the register, an argument of its target, which then holds until the end of this block.
  bool isOnEdge = false;
  /// The instruction runs only if that edge is taken.
  bool isConditional = false;
};

/// For each of `count` registers, the one that stands for it. `occurrences` are in order, and are all those of the
/// registers that copies name. The blocks are in the order of `cfg`, and `blockStarts` ends with where the last ends.
SmallVector<uint32_t, 0> coalesce(uint32_t count, ArrayRef<Occurrence> occurrences, const Cfg& cfg,
                                  ArrayRef<uint32_t> blockStarts);

} // namespace skerry::ptx
