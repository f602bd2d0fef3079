#include "passes/common/ssa_builder.h"

#include "passes/common/edit.h"

namespace skerry {

/// Marks the blocks that the variable's value is live into.
void SsaBuilder::markLive(Variable variable) {
  const Accesses& accesses = variables[variable];
  for (const Block block : accesses.writers) marks[block].writes = variable;
  SmallVector<Block, 32> pending(accesses.readers.begin(), accesses.readers.end());
  while (!pending.empty()) {
    const Block block = pending.pop_back_val();
    if (std::exchange(marks[block].isLiveIn, variable) == variable) continue;
    for (const Edge edge : state.cfg().predecessors(block))
      if (marks[edge.from].writes != variable) pending.push_back(edge.from);
  }
}

SmallVector<Block, 8> SsaBuilder::joinsOf(Variable variable) {
  Accesses& accesses = variables[variable];
  if (accesses.readers.empty()) return {};
  llvm::erase_if(accesses.writers, [&](Block block) { return !state.cfg().isReachable(block); });
  if (accesses.writers.size() <= 1) return {}; // That is the declaration's block, which dominates every read.
  if (!frontiers) frontiers.emplace(state.cfg(), state.dominators());
  SmallVector<Block, 8> joins = frontiers->iterated(accesses.writers);
  if (!joins.empty()) markLive(variable);
  llvm::erase_if(joins, [&](Block block) { return marks[block].isLiveIn != variable; });
  return joins;
}

void SsaBuilder::addArgument(Variable variable, Block block, Type type, Location location) {
  body.addArgument(block, type, location);
  marks[block].added.push_back(variable);
}

void SsaBuilder::renameIn(Block block, const Renamer& renamer) {
  const ArrayRef<Variable> added = marks[block].added;
  const SmallVector<Op, 0> ops = body.takeOps(block);
  Builder builder(body, block);
  for (const auto [variable, argument] : llvm::zip(added, body.arguments(block).take_back(added.size()))) {
    assign(variable, argument);
    renamer.enter(builder, variable, argument);
  }
  renamer.rewrite(builder, ops);
  if (llvm::all_of(body.successors(block), [&](const Successor& edge) { return marks[edge.block].added.empty(); }))
    return;
  editEdgeArguments(body.terminator(block), [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
    for (const Variable variable : marks[edge.block].added)
      arguments.push_back(current(variable) ? current(variable) : renamer.undefined(variable));
  });
}

void SsaBuilder::rewindTo(size_t size) {
  for (; history.size() > size; history.pop_back()) variables[history.back().first].current = history.back().second;
}

void SsaBuilder::rename(const Renamer& renamer) {
  if (state.region.blocks().size() == 1) return renameIn(state.region.entry(), renamer);
  const DominatorTree& dominators = state.dominators();
  for (const Block block : dominators.preorder()) {
    if (const Block parent = dominators.parent(block)) rewindTo(marks[parent].historySize);
    renameIn(block, renamer);
    marks[block].historySize = history.size();
  }
  for (const Block block : state.region.blocks()) {
    if (state.cfg().isReachable(block)) continue;
    rewindTo(0);
    renameIn(block, renamer);
  }
}

} // namespace skerry
