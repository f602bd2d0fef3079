// The strongly connected components of any graph whose nodes are 0 to `count - 1`.
#pragma once

#include "support/adt.h"

namespace skerry {

class Components {
public:
  /// Every node must be reachable from node 0.
  Components(uint32_t count, function_ref<void(uint32_t, SmallVectorImpl<uint32_t>&)> appendSuccessors);

  /// Components are numbered from 0, each after those that it reaches.
  size_t count() const { return cyclic.size(); }
  uint32_t of(uint32_t node) const { return component[node]; }
  /// Whether it has an edge of its own.
  bool isCyclic(uint32_t number) const { return cyclic[number]; }

private:
  SmallVector<uint32_t, 32> component;
  SmallVector<bool, 32> cyclic;
};

} // namespace skerry
