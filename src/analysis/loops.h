// The natural loops of a region, as a forest. A cycle with several entries is not a loop here.
#pragma once

#include "ir/dominance.h"

namespace skerry {

using Loop = Id<struct LoopTag>;

class Loops {
public:
  Loops(const Cfg& cfg, const DominatorTree& dominators);

  /// Loops are numbered from 0, each before the loops around it.
  size_t count() const { return loops.size(); }
  Block header(Loop loop) const { return loops[loop.index].header; }
  Loop parent(Loop loop) const { return loops[loop.index].parent; }
  bool isInnermost(Loop loop) const { return loops[loop.index].ownCount == loops[loop.index].totalCount; }
  /// The innermost loop that holds the block; none for a block made since.
  Loop of(Block block) const { return innermost.lookup(block); }
  bool contains(Loop loop, Block block) const {
    return of(block) && loops[of(block).index].first - loops[loop.index].first < loops[loop.index].totalCount;
  }
  /// Its own blocks, and then its inner loops'.
  ArrayRef<Block> blocks(Loop loop) const {
    return ArrayRef(members).slice(loops[loop.index].first, loops[loop.index].totalCount);
  }
  /// The edges that leave it, as its blocks are now.
  SmallVector<Edge, 2> exits(Loop loop) const;

private:
  struct Record {
    Block header;
    Loop parent;
    Loop outermost; ///< While loops are being found: some loop around this one, or itself.
    uint32_t first = 0, ownCount = 0, totalCount = 0;
  };

  void discover(Block header, SmallVectorImpl<Block>& pending, const Cfg& cfg);
  Loop outermost(Loop loop);
  void listBlocks(const Cfg& cfg);

  Body* body;
  SmallVector<Record, 4> loops;
  IdMap<Block, Loop> innermost;
  SmallVector<Block, 16> members;
};

struct LoopEdges {
  Edge in, back;
};
/// None unless the loop's header has just these two.
std::optional<LoopEdges> findEdges(const Cfg& cfg, const Loops& loops, Loop loop);

/// Whether the edge goes against reverse post-order. Every cycle has such an edge.
inline bool isRetreating(const Cfg& cfg, Block from, Block to) {
  return cfg.isReachable(from) && cfg.position(from) >= cfg.position(to);
}
bool hasCycle(const Cfg& cfg);

} // namespace skerry
