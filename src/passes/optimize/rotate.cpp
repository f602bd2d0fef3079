// Gives loops the shape that ptxas recognises, and so can unroll: a test at the end that is true to go round again.
#include "dialects/llvm/arithmetic.h"
#include "passes/common/edit.h"
#include "passes/optimize/copy_blocks.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

constexpr unsigned headerBudget = 12;
/// In a longer loop one branch is nothing, and nobody unrolls it.
constexpr size_t longestLoop = 200;

bool shouldRotate(FunctionState& function, Loop loop) {
  const Loops& loops = function.loops();
  const Block header = loops.header(loop);
  if (!loops.isInnermost(loop) || function.cfg().predecessors(header).size() != 2) return false;
  size_t opCount = 0;
  for (const Block block : loops.blocks(loop)) {
    opCount += function.body.ops(block).size();
  }
  const SmallVector<Edge, 2> exits = loops.exits(loop);
  const auto isLatch = [&](Edge exit) {
    return llvm::any_of(function.body.successors(exit.from),
                        [&](const Successor& edge) { return edge.block == header; });
  };
  return opCount <= longestLoop && !exits.empty() && exits.front().from == header &&
         function.body.terminator(header).is(ll::CondBr) && llvm::none_of(exits, isLatch) &&
         isCheapToCopy(function, header, headerBudget);
}

} // namespace

bool rotateLoops(FunctionState& function) {
  if (function.region.blocks().size() == 1) return false;
  Body& body = function.body;
  const Loops& loops = function.loops();
  SmallVector<std::pair<Loop, Block>, 4> rotated;
  for (Loop loop(0); loop.index < loops.count(); ++loop.index)
    if (shouldRotate(function, loop)) rotated.emplace_back(loop, Block());
  if (rotated.empty()) return false;

  IdMap<Block, BlockCopier::Group> groups(body.blockCount());
  for (auto& [loop, preheader] : rotated) {
    groups[loops.header(loop)] = BlockCopier::Group(loop.index);
    preheader = addPreheader(function, loop);
  }
  BlockCopier copier(function, [&](Block block) { return groups.lookup(block); });
  for (const auto& [loop, preheader] : rotated) {
    const Block header = loops.header(loop), guard = copier.copy(header).front();
    body.terminator(preheader).successors()[0].block = guard;
    // The old header is the new latch, so the loop's hints move there.
    for (const Edge edge : function.cfg().predecessors(header)) {
      const OpRef latch = body.terminator(edge.from);
      if (!loops.contains(loop, edge.from) || !latch.attr(Common::LoopAnnotation)) continue;
      body.terminator(header).setAttr(Common::LoopAnnotation, latch.attr(Common::LoopAnnotation));
      latch.setAttr(Common::LoopAnnotation, {});
    }
  }
  copier.finish();
  return true;
}

bool orientLatches(FunctionState& function) {
  Body& body = function.body;
  SmallVector<Block, 4> latches;
  for (const Block block : function.region.blocks()) {
    const OpRef branch = body.terminator(block);
    const auto test = (branch.is(ll::CondBr) ? body.definition(branch.operand(0)) : OpRef()).as<ll::ICmpOp>();
    if (test && (!isEquality(test.predicate()) || body.node(test.rhs()).opcode == ll::Constant) &&
        !branch.attr(Common::BranchWeights) && !isRetreating(function.cfg(), block, branch.successors()[0].block) &&
        isRetreating(function.cfg(), block, branch.successors()[1].block))
      latches.push_back(block);
  }
  for (const Block block : latches) {
    const OpRef branch = body.terminator(block);
    const OpAttrs attrs = branch.attrs();
    const ll::ICmpOp test(body.definition(branch.operand(0)));
    const Successor exit = branch.successors()[0], back = branch.successors()[1];
    Builder builder = replaceTerminator(body, block);
    const Value goesOn = ll::compare(builder, inverse(test.predicate()), test.lhs(), test.rhs());
    ll::conditionalBranch(builder, goesOn, back.block, branch.argumentsOf(back), exit.block, branch.argumentsOf(exit))
        .setAttrs(attrs);
  }
  if (!latches.empty()) function.controlFlowChanged();
  return !latches.empty();
}

} // namespace skerry
