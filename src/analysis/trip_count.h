// How often a loop runs, found by running its counters. That takes any arithmetic, and is cheap for short loops.
#pragma once

#include "analysis/loops.h"
#include "dialects/llvm/data_layout.h"

namespace skerry {

struct TripCount {
  /// An edge out of the loop that every iteration either takes or passes by, whatever the data.
  Edge exit;
  /// It is taken in this iteration, counting from 1, unless another exit is taken first.
  unsigned count = 0;
  /// The bits of each of the header's arguments in that iteration, where it is an integer and known.
  SmallVector<std::optional<uint64_t>, 4> lastArguments;
};

/// For a loop with one edge in and one edge back. None if it is not known to end within `most` iterations.
std::optional<TripCount> findTripCount(const Cfg& cfg, const DominatorTree& dominators, const Loops& loops, Loop loop,
                                       const ll::DataLayout& layout, unsigned most);

} // namespace skerry
