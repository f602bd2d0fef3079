#include "passes/optimize/copy_blocks.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/common/edit.h"
#include "passes/optimize/cost.h"
#include "passes/optimize/mem2reg.h"

namespace skerry {

BlockCopier::BlockCopier(FunctionState& function, function_ref<Group(Block)> groupOf)
    : function(function), cloner(function.body, function.body) {
  Body& body = function.body;
  const auto escapes = [&](Value value, Block user) {
    const Group group = groupOf(body.blockOf(value));
    return group && group != groupOf(user);
  };
  SmallVector<Value, 8> escaping;
  for (const Block block : function.region.blocks())
    for (const Op op : body.ops(block))
      llvm::copy_if(body.operands(op), std::back_inserter(escaping),
                    [&](Value value) { return escapes(value, block); });
  if (!escaping.empty()) demote(escaping, escapes);
}

void BlockCopier::demote(ArrayRef<Value> escaping, function_ref<bool(Value, Block)> escapes) {
  Body& body = function.body;
  IdMap<Value, Value> slotOf(body.nodeCount());
  buildAtStart(body, function.region.entry(), function.op.location(), [&](Builder& builder) {
    const Type pointer = ll::pointerType(body.context(), function.layout.allocaSpace());
    for (const Value value : escaping)
      if (!slotOf[value]) slots.push_back(slotOf[value] = ll::createSlot(builder, pointer, body.type(value)));
  });
  for (const Block block : function.region.blocks()) {
    Builder builder(body, block, body.terminator(block).location());
    const auto save = [&](Value value) {
      if (const Value slot = slotOf.lookup(value)) ll::store(builder, value, slot);
    };
    const SmallVector<Op, 0> ops = body.takeOps(block);
    llvm::for_each(body.arguments(block), save);
    for (const Op op : ops) {
      for (Value& operand : body.operands(op))
        if (escapes(operand, block)) operand = ll::load(builder, body.type(operand), slotOf[operand]).result();
      builder.keep(op);
      for (unsigned i = 0; i < body[op].resultCount(); ++i) save(body[op].result(i));
    }
  }
}

SmallVector<Block, 8> BlockCopier::copy(ArrayRef<Block> blocks) {
  Body& body = function.body;
  cloner.cloneBlocks(blocks, function.region.id);
  // Forgetting the copies gives the next ones arguments of their own, and lets other groups see the originals.
  for (const Block block : blocks) {
    cloner.map(block, Block());
    for (const Value argument : body.arguments(block)) cloner.map(argument, Value());
    for (const Op op : body.ops(block))
      for (unsigned i = 0; i < body[op].resultCount(); ++i) cloner.map(body[op].result(i), Value());
  }
  return SmallVector<Block, 8>(function.region.blocks().take_back(blocks.size()));
}

void BlockCopier::finish() {
  function.controlFlowChanged();
  removeUnreachableBlocks(function);
  promoteSlots(function, slots);
}

bool canCopy(OpRef op) {
  if (!op.is(ll::InlineAsm)) return !op.is(ll::IntrNoAliasScopeDecl) && !op.is(ll::Alloca);
  // A label outside any braces would be defined twice.
  const std::string_view text = ll::InlineAsmOp(op).asmString().bytes();
  const size_t colon = text.find(':');
  return colon == std::string_view::npos || text.substr(colon, 2) == "::" || text.find('{') < colon;
}

bool isCheapToCopy(FunctionState& function, Block block, unsigned budget) {
  unsigned cost = 0;
  for (const Op id : function.body.ops(block).drop_back()) {
    const OpRef op = function.body[id];
    const Effects effects = function.effectsOf(op);
    cost += std::max(runningCost(op), 1U);
    if (cost > budget || effects.writes || effects.convergent || !canCopy(op)) return false;
  }
  return true;
}

} // namespace skerry
