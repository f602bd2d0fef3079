#include "analysis/loops.h"

namespace skerry {

Loops::Loops(const Cfg& cfg, const DominatorTree& dominators) : body(cfg.region().body), innermost(body->blockCount()) {
  SmallVector<Block, 16> pending;
  for (const Block header : llvm::reverse(cfg.order())) {
    for (const Edge edge : cfg.predecessors(header))
      if (cfg.isReachable(edge.from) && dominators.dominates(header, edge.from)) pending.push_back(edge.from);
    if (!pending.empty()) discover(header, pending, cfg);
  }
  if (!loops.empty()) listBlocks(cfg);
}

Loop Loops::outermost(Loop loop) {
  while (loops[loop.index].outermost != loop) {
    Loop& next = loops[loop.index].outermost;
    loop = next = loops[next.index].outermost;
  }
  return loop;
}

/// Walks back from the latches to the header, stepping over each inner loop at once.
void Loops::discover(Block header, SmallVectorImpl<Block>& pending, const Cfg& cfg) {
  const Loop loop(loops.size());
  loops.push_back({.header = header, .parent = {}, .outermost = loop, .ownCount = 1, .totalCount = 1});
  innermost[header] = loop;
  while (!pending.empty()) {
    Block block = pending.pop_back_val();
    if (!innermost[block]) {
      innermost[block] = loop;
      ++loops.back().ownCount;
      ++loops.back().totalCount;
    } else {
      const Loop inner = outermost(innermost[block]);
      if (inner == loop) continue;
      loops[inner.index].parent = loops[inner.index].outermost = loop;
      loops.back().totalCount += loops[inner.index].totalCount;
      block = loops[inner.index].header;
    }
    for (const Edge edge : cfg.predecessors(block))
      if (cfg.isReachable(edge.from)) pending.push_back(edge.from);
  }
}

void Loops::listBlocks(const Cfg& cfg) {
  SmallVector<uint32_t, 8> nextFree(loops.size());
  uint32_t total = 0;
  for (size_t i = loops.size(); i-- > 0;) {
    Record& loop = loops[i];
    uint32_t& next = loop.parent ? nextFree[loop.parent.index] : total;
    loop.first = std::exchange(next, next + loop.totalCount);
    nextFree[i] = loop.first + loop.ownCount;
  }
  members.resize(total);
  for (size_t i = 0; i < loops.size(); ++i) nextFree[i] = loops[i].first;
  for (const Block block : cfg.order())
    if (const Loop loop = innermost[block]) members[nextFree[loop.index]++] = block;
}

SmallVector<Edge, 2> Loops::exits(Loop loop) const {
  SmallVector<Edge, 2> found;
  for (const Block block : blocks(loop))
    for (const auto [index, edge] : llvm::enumerate(body->successors(block)))
      if (!contains(loop, edge.block)) found.push_back({block, static_cast<uint32_t>(index)});
  return found;
}

std::optional<LoopEdges> findEdges(const Cfg& cfg, const Loops& loops, Loop loop) {
  const ArrayRef<Edge> edges = cfg.predecessors(loops.header(loop));
  if (edges.size() != 2) return std::nullopt;
  return loops.contains(loop, edges[0].from) ? LoopEdges{edges[1], edges[0]} : LoopEdges{edges[0], edges[1]};
}

bool hasCycle(const Cfg& cfg) {
  return llvm::any_of(cfg.order(), [&](Block block) {
    return llvm::any_of(cfg.predecessors(block), [&](Edge edge) { return isRetreating(cfg, edge.from, block); });
  });
}

} // namespace skerry
