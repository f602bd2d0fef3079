// Turns a function's calls of itself into a loop, where they are the last thing that it does.
#include "analysis/functions.h"
#include "dialects/llvm/symbols.h"
#include "passes/common/edit.h"
#include "passes/optimize/mem2reg.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// Whether all that the block does after its last op but one is to return that op's result.
bool returnsAtOnce(Body& body, Block block, OpRef call) {
  const Value result = call.resultCount() != 0 ? call.result() : Value();
  const OpRef last = body.terminator(block);
  if (last.is(ll::Return)) return ll::ReturnOp(last).arg() == result;
  if (!last.is(ll::Br)) return false;
  const Block next = last.successors()[0].block;
  const auto exit = body[body.ops(next).front()].as<ll::ReturnOp>();
  if (!exit || !result) return bool(exit);
  return body.isArgument(exit.arg()) && body.blockOf(exit.arg()) == next
             ? last.operand(body.numberOf(exit.arg())) == result
             : exit.arg() == result;
}

bool endsInTailCall(FunctionState& function, Block block) {
  Body& body = function.body;
  const ArrayRef<Op> ops = body.ops(block);
  const OpRef call = ops.size() > 1 ? body[ops[ops.size() - 2]] : OpRef();
  const ll::FuncOp self(function.op);
  return call && calleeName(call) == self.symName() && ll::calleeType(call) == self.functionType() &&
         ll::CallOp(call).tailCallKind() != ll::TailCallKind::notail && ll::CallOp(call).opBundleOperands().empty() &&
         returnsAtOnce(body, block, call);
}

} // namespace

bool eliminateTailRecursion(FunctionState& function) {
  Body& body = function.body;
  SmallVector<Block, 4> callers;
  llvm::copy_if(function.region.blocks(), std::back_inserter(callers),
                [&](Block block) { return endsInTailCall(function, block); });
  const Block header = function.region.entry();
  // Each level of the recursion has its own slots and copies, and its own promise that a parameter has no alias.
  const auto isPerCall = [&](Value parameter) {
    return parameterAttr(body, parameter, "llvm.byval") || parameterAttr(body, parameter, "llvm.noalias");
  };
  if (callers.empty() || !hasExactDefinition(function.op) || ll::isVariadic(ll::FuncOp(function.op).functionType()) ||
      !findSlots(function).empty() || llvm::any_of(body.arguments(header), isPerCall))
    return false;
  for (const Block block : function.region.blocks())
    for (const Op op : body.ops(block))
      if (function.effectsOf(body[op]).convergent && calleeName(body[op]) != ll::FuncOp(function.op).symName())
        return false;

  for (const Block block : callers) {
    replaceTerminator(body, block);
    const OpRef call = body.terminator(block);
    Builder builder = replaceTerminator(body, block);
    ll::branch(builder, header, call.operands());
  }
  addBlockBefore(function, header);
  MutableArrayRef<Block> blocks = body.data(function.region.id).blocks;
  std::rotate(blocks.begin(), blocks.end() - 1, blocks.end());
  function.controlFlowChanged();
  removeUnreachableBlocks(function);
  return true;
}

} // namespace skerry
