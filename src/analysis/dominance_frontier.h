// Iterated dominance frontiers, where definitions from different paths meet (Sreedhar and Gao, "A linear time
// algorithm for placing phi-nodes"). No frontier is ever stored, since they can be quadratic in size.
#pragma once

#include "ir/dominance.h"

namespace skerry {

class DominanceFrontiers {
public:
  DominanceFrontiers(const Cfg& cfg, const DominatorTree& dominators);

  /// The iterated frontier of the reachable blocks `definitions`.
  SmallVector<Block, 8> iterated(ArrayRef<Block> definitions);

private:
  struct Marks {
    uint32_t shallowestJoin = ~0U; ///< The least depth that an edge from its subtree reaches, tree edges aside.
    uint32_t visited = 0, found = 0;
  };

  Body& body;
  const DominatorTree& dominators;
  IdMap<Block, Marks> marks;
  uint32_t query = 0;
};

} // namespace skerry
