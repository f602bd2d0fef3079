// Where the threads of a reducible function can be going, and in which loop each such place will lie.
#pragma once

#include "passes/common/state.h"

namespace skerry::structure {

/// A block, or the next iteration of a loop. Of the targets that one thread may have, those in outer loops are less.
using Target = uint32_t;

class Targets {
public:
  Targets(RegionState& state, Block exit);

  Target of(Block from, Block to) const;
  Block block(Target target) const { return cfg.order()[target % cfg.order().size()]; }
  /// The least target that lies in `depth` loops.
  Target firstAt(unsigned depth) const { return static_cast<Target>(depth * cfg.order().size()); }
  /// How many edges lead to it; 0 for a next iteration, which only the end of the loop's body can start.
  uint32_t edgeCount(Target target) const {
    return target < firstAt(facts[block(target)].depth + 1) ? facts[block(target)].forwardEdges : 0;
  }
  bool isHeader(Block block) const { return loops.of(block) && loops.header(loops.of(block)) == block; }
  /// Whether the block is placed in a loop that it never returns to, before a break.
  bool isOnWayOut(Block block) const { return facts[block].isOnWayOut; }

private:
  struct Facts {
    /// The loops around it, but for the one that it heads.
    uint32_t depth = 0;
    uint32_t forwardEdges = 0;
    /// The ops of all the blocks that it dominates, up to `tooHeavy`.
    uint32_t weight = 0;
    bool isOnWayOut = false;
  };

  void weigh(const DominatorTree& dominators, Block exit);
  void place(const DominatorTree& dominators);

  Body& body;
  const Cfg& cfg;
  const Loops& loops;
  IdMap<Block, Facts> facts;
};

} // namespace skerry::structure
