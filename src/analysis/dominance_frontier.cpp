#include "analysis/dominance_frontier.h"

namespace skerry {

DominanceFrontiers::DominanceFrontiers(const Cfg& cfg, const DominatorTree& dominators)
    : body(*cfg.region().body), dominators(dominators), marks(body.blockCount()) {
  for (const Block block : llvm::reverse(dominators.preorder())) {
    uint32_t& shallowest = marks[block].shallowestJoin;
    for (const Successor& edge : body.successors(block))
      if (dominators.parent(edge.block) != block) shallowest = std::min(shallowest, dominators.depth(edge.block));
    if (const Block parent = dominators.parent(block))
      marks[parent].shallowestJoin = std::min(marks[parent].shallowestJoin, shallowest);
  }
}

SmallVector<Block, 8> DominanceFrontiers::iterated(ArrayRef<Block> definitions) {
  ++query;
  SmallVector<Block, 8> frontier;
  SmallVector<std::pair<unsigned, Block>, 16> deepestFirst;
  const auto enqueue = [&](Block block) {
    deepestFirst.emplace_back(dominators.depth(block), block);
    std::ranges::push_heap(deepestFirst);
  };
  llvm::for_each(definitions, enqueue);
  while (!deepestFirst.empty()) {
    std::ranges::pop_heap(deepestFirst);
    const auto [depth, root] = deepestFirst.pop_back_val();
    for (ArrayRef<Block> rest = dominators.subtree(root); !rest.empty();) {
      const Block block = rest.front();
      if (marks[block].shallowestJoin > depth || std::exchange(marks[block].visited, query) == query) {
        rest = rest.drop_front(dominators.subtree(block).size());
        continue;
      }
      rest = rest.drop_front();
      for (const Successor& edge : body.successors(block)) {
        if (dominators.depth(edge.block) > depth || std::exchange(marks[edge.block].found, query) == query) continue;
        frontier.push_back(edge.block);
        enqueue(edge.block);
      }
    }
  }
  return frontier;
}

} // namespace skerry
