#include "passes/demote.h"

#include "passes/edit.h"

namespace skerry {

SmallVector<Value, 8> demoteEscapingValues(FunctionState& function, function_ref<Loop(Block)> groupOf) {
  Body& body = function.body;
  const auto escapes = [&](Value value, Block user) {
    const Loop group = groupOf(body.blockOf(value));
    return group && group != groupOf(user);
  };
  SmallVector<Value, 8> escaping, slots;
  for (const Block block : function.region.blocks())
    for (const Op op : body.ops(block))
      llvm::copy_if(body.operands(op), std::back_inserter(escaping),
                    [&](Value value) { return escapes(value, block); });
  if (escaping.empty()) return slots;

  IdMap<Value, Value> slotOf(body.nodeCount());
  buildAtStart(body, function.region.entry(), function.op.location(), [&](Builder& builder) {
    const Type pointer = ll::pointerType(body.context(), function.layout.allocaSpace());
    for (const Value value : escaping)
      if (!slotOf[value]) slots.push_back(slotOf[value] = createSlot(builder, pointer, body.type(value)));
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
  return slots;
}

} // namespace skerry
