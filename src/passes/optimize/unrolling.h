// What complete and partial unrolling share.
#pragma once

#include "passes/common/state.h"

namespace skerry {

enum class UnrollRequest : uint8_t { None, Forbidden, Asked };

struct LoopSurvey {
  /// How many iterations fit in `budget` instructions, if they share one compare and branch.
  unsigned copiesWithin(unsigned budget) const {
    constexpr unsigned test = 2;
    return (budget - test) / (std::max(size, test + 1) - test);
  }

  /// About how many instructions it is.
  unsigned size = 0;
  unsigned exitCount = 0;
  size_t opCount = 0;
  bool isConvergent = false, hasCall = false, canCopy = true;
  /// What the loop's annotation says: whether to unroll, into how many copies, and whether a remainder loop is allowed.
  UnrollRequest request = UnrollRequest::None;
  std::optional<unsigned> requestedCount;
  bool allowsRemainder = true;
};

LoopSurvey surveyLoop(FunctionState& function, Loop loop);

/// Sends the back edges of an iteration, whose first block is its header, to `next`, and drops their annotations.
void redirectBackEdges(Body& body, ArrayRef<Block> iteration, Block next);

} // namespace skerry
