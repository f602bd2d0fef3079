// A region's control-flow graph and dominator tree. Both are snapshots, built in near-linear time without recursion.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Successor number `index` of the terminator of `from`.
struct Edge {
  Block from;
  uint32_t index = 0;
};

/// A fact about each block of a region. A nested region's table spans only its own blocks' ids, since a body may hold
/// very many such regions.
template <class T>
class BlockTable {
public:
  BlockTable(RegionRef region, const T& initial) {
    size_t end = region.body->blockCount();
    if (region.body->data(region.id).parent && !region.empty()) {
      const auto [least, greatest] = std::ranges::minmax(region.blocks());
      first = least.index;
      end = greatest.index + 1;
    }
    items.assign(end - first, initial);
  }

  T& operator[](Block block) { return items[block.index - first]; }
  const T& operator[](Block block) const { return items[block.index - first]; }

private:
  uint32_t first = 0;
  SmallVector<T, 16> items;
};

class Cfg {
public:
  explicit Cfg(RegionRef region);

  RegionRef region() const { return source; }
  /// The reachable blocks in reverse post-order, so the entry is first and a block follows its dominators.
  ArrayRef<Block> order() const { return reversePostOrder; }
  bool isReachable(Block block) const { return facts[block].position != unreachable; }
  /// Its index in `order`.
  uint32_t position(Block block) const { return facts[block].position; }
  /// Every edge into the block, in the region's order, from unreachable blocks too.
  ArrayRef<Edge> predecessors(Block block) const {
    return ArrayRef(edges).slice(facts[block].firstEdge, facts[block].edgeCount);
  }

private:
  static constexpr uint32_t unreachable = ~0U;

  struct Facts {
    uint32_t position = unreachable, firstEdge = 0, edgeCount = 0;
  };

  RegionRef source;
  SmallVector<Block, 16> reversePostOrder;
  BlockTable<Facts> facts;
  SmallVector<Edge, 24> edges;
};

/// The immediate dominator of each node of any graph whose nodes are 0 to `count - 1`; ~0 for the root and for nodes
/// that it does not reach. Give it the reversed graph for post-dominators.
std::vector<uint32_t> immediateDominators(uint32_t count, uint32_t root,
                                          function_ref<void(uint32_t, SmallVectorImpl<uint32_t>&)> appendSuccessors);

class DominatorTree {
public:
  explicit DominatorTree(const Cfg& cfg);

  /// A block dominates itself, and every block dominates an unreachable one.
  bool dominates(Block a, Block b) const {
    return nodes[b].size == 0 || (nodes[b].enter >= nodes[a].enter && nodes[b].enter < nodes[a].enter + nodes[a].size);
  }
  /// None for the entry and for unreachable blocks.
  Block parent(Block block) const { return nodes[block].parent; }
  unsigned depth(Block block) const { return nodes[block].depth; }
  /// The reachable blocks, each before those it dominates; siblings are in reverse post-order.
  ArrayRef<Block> preorder() const { return walkOrder; }
  /// The blocks that `block` dominates, itself first.
  ArrayRef<Block> subtree(Block block) const { return preorder().slice(nodes[block].enter, nodes[block].size); }

private:
  struct TreeNode {
    Block parent;
    uint32_t enter = 0, size = 0, depth = 0;
  };
  BlockTable<TreeNode> nodes;
  SmallVector<Block, 8> walkOrder;
};

} // namespace skerry
