// Moves arithmetic that is the same in every iteration out of its loop.
#include "dialects/llvm/instructions.ops.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// Predicate registers are few, and a constant offset is free where it is used: neither is worth keeping for a loop.
bool isWorthHoisting(OpRef op) {
  return op.resultCount() == 1 && op.resultType() != types::i1 && !(op.is(ll::Gep) && op.operands().size() == 1);
}

/// The last block before the outermost loop around `op` in which its operands do not change; none if it must stay.
Block placeBeforeLoops(FunctionState& function, OpRef op) {
  constexpr unsigned mostLevels = 4;
  const Loops& loops = function.loops();
  Block place;
  Loop loop = loops.of(op.block());
  for (unsigned level = 0; loop && level < mostLevels; ++level, loop = loops.parent(loop)) {
    const auto varies = [&](Value operand) { return loops.contains(loop, function.body.blockOf(operand)); };
    const Block before = function.dominators().parent(loops.header(loop));
    if (llvm::any_of(op.operands(), varies) || loops.of(before) != loops.parent(loop)) break;
    place = before;
  }
  return place;
}

} // namespace

bool hoistInvariants(FunctionState& function) {
  if (!function.hasLoops()) return false;
  Body& body = function.body;
  bool changed = false;
  for (const Block block : function.cfg().order()) {
    if (!function.loops().of(block)) continue;
    llvm::erase_if(body.data(block).ops, [&](Op id) {
      const OpRef op = body[id];
      const Block place =
          isWorthHoisting(op) && function.effectsOf(op).isSpeculatable() ? placeBeforeLoops(function, op) : Block();
      if (!place) return false;
      body.insert(place, body.ops(place).size() - 1, id);
      return changed = true;
    });
  }
  return changed;
}

} // namespace skerry
