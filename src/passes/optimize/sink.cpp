// Moves arithmetic down to the one block that uses it, so that it holds no register through the loops on the way.
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// Only index arithmetic moves: it hangs on a few values that stay alive anyway. It never moves into a loop.
bool shouldSink(FunctionState& function, OpRef op, Block user) {
  const Loop loop = function.loops().of(user);
  return (isInteger(op.resultType()) || ll::isPointer(op.resultType())) && !op.operands().empty() &&
         (!loop || function.loops().contains(loop, op.block())) && function.effectsOf(op).isMergeable();
}

} // namespace

bool sinkToUsers(FunctionState& function) {
  bool changed = removeUnreachableBlocks(function);
  if (!function.hasLoops()) return changed;
  Body& body = function.body;
  const Block several = function.region.entry(); // Nothing sinks to the entry block, so it can stand for that.
  IdMap<Value, Block> userOf(body.nodeCount());
  IdMap<Block, SmallVector<Op, 0>> arrivals(body.blockCount());
  for (const Block block : llvm::reverse(function.cfg().order())) {
    for (const Op id : llvm::reverse(body.ops(block))) {
      const OpRef op = body[id];
      const Block user = op.resultCount() == 1 ? userOf[op.result()] : Block();
      if (user && user != several && user != block && shouldSink(function, op, user)) {
        op.node().block = user;
        arrivals[user].push_back(id);
        changed = true;
      }
      for (const Value operand : op.operands())
        userOf[operand] = !userOf[operand] || userOf[operand] == op.block() ? op.block() : several;
    }
    llvm::erase_if(body.data(block).ops, [&](Op op) { return body.node(op).block != block; });
  }
  for (const Block block : function.region.blocks())
    body.data(block).ops.insert(body.data(block).ops.begin(), arrivals[block].rbegin(), arrivals[block].rend());
  return changed;
}

} // namespace skerry
