// The counter that decides, at a loop's end, whether it goes round again.
#pragma once

#include "analysis/loops.h"
#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/instructions.ops.h"

namespace skerry {

struct Counter {
  /// An integer or a pointer among the header's arguments, to which each iteration adds `step`.
  Value argument;
  int64_t step = 0;
  /// The loop goes on while `counter predicate bound`. That is `ne`, or an order that the step moves towards ending.
  ll::ICmpPredicate predicate{};
  Value bound;
  bool isTestedAfterStep = false;
};

/// How far `next` is past `argument`; 0 if that is not a constant.
int64_t stepTo(Body& body, Value argument, Value next, const ll::DataLayout& layout);

/// `latch` is the branch that has the loop's only back edge. The step fits in 32 bits, and the bound is invariant.
std::optional<Counter> findCounter(const Loops& loops, Loop loop, OpRef latch, const ll::DataLayout& layout);

} // namespace skerry
