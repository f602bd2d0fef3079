#include "passes/structurize/targets.h"

#include "passes/structurize/steps.h"

namespace skerry::structure {
namespace {

/// Code before a break needs no flag, but runs once for each iteration in which some thread leaves.
constexpr uint32_t tooHeavy = 64;

} // namespace

Targets::Targets(RegionState& state, Block exit)
    : body(state.body), cfg(state.cfg()), loops(state.loops()), facts(body.blockCount()) {
  for (const Block block : cfg.order())
    for (const Successor& edge : body.successors(block))
      if (!isRetreating(cfg, block, edge.block)) ++facts[edge.block].forwardEdges;
  if (loops.count() == 0) return;
  weigh(state.dominators(), exit);
  place(state.dominators());
}

Target Targets::of(Block from, Block to) const {
  return firstAt(facts[to].depth + (isRetreating(cfg, from, to) ? 1 : 0)) + cfg.position(to);
}

void Targets::weigh(const DominatorTree& dominators, Block exit) {
  for (const Block block : llvm::reverse(cfg.order().drop_front())) {
    const Block parent = dominators.parent(block);
    uint32_t& weight = facts[block].weight;
    weight += static_cast<uint32_t>(body.ops(block).size());
    if (weight > tooHeavy || block == exit || isHeader(block) || isConvergent(body, block)) weight = tooHeavy;
    facts[parent].weight += loops.of(parent) == loops.of(block) ? weight : tooHeavy;
  }
}

void Targets::place(const DominatorTree& dominators) {
  IdMap<Loop, uint32_t> loopDepth(loops.count()), exitCount(loops.count());
  for (size_t i = loops.count(); i-- > 0;) {
    const Loop loop(i), parent = loops.parent(loop);
    loopDepth[loop] = 1 + (parent ? loopDepth[parent] : 0);
    exitCount[loop] = static_cast<uint32_t>(loops.exits(loop).size());
  }
  for (const Block block : cfg.order().drop_front()) {
    const Block parent = dominators.parent(block);
    const Loop left = loops.of(parent), own = loops.of(block);
    Facts& fact = facts[block];
    const bool isOneOfSeveralExits = left && left != own && fact.forwardEdges == 1 && exitCount[left] > 1;
    if (facts[parent].isOnWayOut || (isOneOfSeveralExits && fact.weight < tooHeavy)) {
      fact.isOnWayOut = true;
      fact.depth = facts[parent].depth + (isHeader(parent) ? 1 : 0);
    } else if (own) {
      fact.depth = loopDepth[own] - (isHeader(block) ? 1 : 0);
    }
  }
}

} // namespace skerry::structure
