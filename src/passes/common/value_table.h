// Value numbering: finds an earlier op that computes the same as a given one.
#pragma once

#include "ir/op_ref.h"

#include <bit>

namespace skerry {

/// Where two ops may differ and still count as equal.
struct Leeway {
  bool commutes = false;
  /// Gives the bits of an op's flags that do not matter.
  uint32_t (*ignoredFlags)(OpRef) = nullptr;
};

class ValueTable {
public:
  explicit ValueTable(Body& body, size_t expectedOps = 0) : body(body) { reset(expectedOps); }

  void reset(size_t expectedOps) {
    table.assign(std::bit_ceil(expectedOps + expectedOps / 2 + 16), Op());
    load = 0;
  }

  /// The equal op in the table, if it `isAvailable`; or else null, and `op` takes its place. That suits a walk of the
  /// dominator tree in preorder, where an op that does not dominate this one dominates no later one.
  template <class IsAvailable>
  OpRef findOrAdd(OpRef op, IsAvailable isAvailable, Leeway leeway = {}) {
    Op& entry = entryFor(op, leeway);
    if (entry && isAvailable(body[entry])) return body[entry];
    load += entry ? 0 : 1;
    entry = op.id();
    return {};
  }

private:
  Op& entryFor(OpRef op, Leeway leeway);
  void grow();

  Body& body;
  SmallVector<Op, 16> table;
  size_t load = 0;
};

} // namespace skerry
