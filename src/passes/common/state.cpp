#include "passes/common/state.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"

namespace skerry {

const Cfg& RegionState::cfg() { return cachedCfg ? *cachedCfg : cachedCfg.emplace(region); }

const DominatorTree& RegionState::dominators() {
  return cachedDominators ? *cachedDominators : cachedDominators.emplace(cfg());
}

const Loops& RegionState::loops() { return cachedLoops ? *cachedLoops : cachedLoops.emplace(cfg(), dominators()); }

void RegionState::controlFlowChanged() {
  cachedLoops.reset();
  cachedDominators.reset();
  cachedCfg.reset();
}

size_t countOps(FunctionState& function, Opcode one, Opcode other) {
  size_t count = 0;
  for (const Block block : function.region.blocks())
    for (const Op op : function.body.ops(block))
      count += function.body.node(op).opcode == one || function.body.node(op).opcode == other ? 1 : 0;
  return count;
}

bool isOptimizable(OpRef function) {
  if (!function.is(ll::Func) || function.region().empty()) return false;
  Body& body = *function.region().body;
  for (const Block block : function.region().blocks()) {
    const OpRef last = body.terminator(block);
    if (!last.is(ll::Br) && !last.is(ll::CondBr) && !last.is(ll::Switch) && !last.is(ll::Return) &&
        !last.is(ll::Unreachable))
      return false;
    for (const Op op : body.ops(block))
      if (body[op].regionCount() != 0 || body[op].is(ll::BlockTag)) return false;
  }
  return true;
}

} // namespace skerry
