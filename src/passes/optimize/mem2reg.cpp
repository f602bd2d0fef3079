#include "passes/optimize/mem2reg.h"

#include "analysis/addresses.h"
#include "analysis/uses.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/common/edit.h"
#include "passes/common/ssa_builder.h"

namespace skerry {
namespace {

using SlotId = SsaBuilder::Variable;

struct Slot {
  Type type; ///< Of its loads and stores; null if it has none.
  bool escapes = false;
  SmallVector<Op, 0> declarations;
};

class Promoter {
public:
  Promoter(FunctionState& function, ArrayRef<Value> allocas)
      : function(function), body(function.body), slots(allocas.size()), slotIds(body.nodeCount()),
        ssa(function, allocas.size()) {
    for (const auto [index, alloca] : llvm::enumerate(allocas)) slotIds[alloca] = SlotId(index);
  }

  bool run() {
    forEachOp(function.region, [&](OpRef op) { classify(op); });
    if (llvm::all_of(slots, [](const Slot& slot) { return slot.escapes; })) return false;
    for (const auto [index, slot] : llvm::enumerate(slots))
      if (!slot.escapes)
        for (const Block block : ssa.joinsOf(SlotId(index)))
          ssa.addArgument(SlotId(index), block, slot.type, body.terminator(block).location());
    ssa.rename({.rewrite = [&](Builder& builder, ArrayRef<Op> ops) { rewrite(builder, ops); },
                .enter = [&](Builder& builder, SlotId id, Value value) { describe(builder, id, value); },
                .undefined = [&](SlotId id) { return valueOf(id); }});
    body.insert(function.region.entry(), 0, undefinedOps);
    body.settle();
    return true;
  }

private:
  /// The operand, or result, by which the op may name a slot without letting it escape.
  static Value addressOf(OpRef op) {
    if (op.is(ll::Alloca)) return op.result();
    return isPlainAccess(op) || isLifetimeMarker(op) || op.is(ll::IntrDbgDeclare) ? op.operands().back() : Value();
  }

  void classify(OpRef op) {
    const auto escape = [&](Value operand) {
      if (const SlotId id = slotIds[operand]) slots[id.index].escapes = true;
    };
    const Value address = addressOf(op);
    llvm::for_each(op.operands().drop_back(address && !op.is(ll::Alloca) ? 1 : 0), escape);
    if (op.regionCount() != 0) forEachNestedOperand(op, escape);
    if (!address || !slotIds[address]) return;

    Slot& slot = slots[slotIds[address].index];
    if (op.is(ll::IntrDbgDeclare)) return slot.declarations.push_back(op.id());
    if (isPlainAccess(op)) {
      slot.escapes |= slot.type && slot.type != accessedType(op);
      slot.type = accessedType(op);
    }
    ssa.noteAccess(slotIds[address], op.block(), !op.is(ll::Load));
  }

  Value valueOf(SlotId id) {
    if (const Value current = ssa.current(id)) return current;
    Value& undefined = undefinedValues[slots[id.index].type];
    if (!undefined) {
      undefinedOps.push_back(body.create(ll::Undef, slots[id.index].type, {}, function.op.location(), {}));
      undefined = Value(undefinedOps.back().index);
    }
    return undefined;
  }

  void describe(Builder& builder, SlotId id, Value value) {
    for (const Op declaration : slots[id.index].declarations) addDebugValue(builder, body[declaration], value);
  }

  void rewrite(Builder& builder, ArrayRef<Op> ops) {
    for (const Op id : ops) {
      const OpRef op = body[id];
      const Value address = addressOf(op);
      const SlotId slot = address ? slotIds[address] : SlotId();
      if (!slot || slots[slot.index].escapes) {
        builder.keep(id);
        continue;
      }
      if (op.is(ll::Load))
        body.replace(op.result(), valueOf(slot));
      else if (!op.is(ll::IntrDbgDeclare))
        ssa.assign(slot, op.is(ll::Store) ? op.operand(0) : Value());
      if (op.is(ll::Store)) describe(builder, slot, op.operand(0));
      body.node(id).opcode = pseudo::Erased;
    }
  }

  FunctionState& function;
  Body& body;
  SmallVector<Slot, 0> slots;
  IdMap<Value, SlotId> slotIds;
  SsaBuilder ssa;
  DenseMap<Type, Value> undefinedValues;
  SmallVector<Op, 4> undefinedOps;
};

} // namespace

void addDebugValue(Builder& builder, OpRef declaration, Value value) {
  // Both debug ops have the same attributes, in the same order.
  Builder(builder.body, builder.block, declaration.location()).add(ll::IntrDbgValue, {}, {value}, declaration.attrs());
}

SmallVector<Value, 16> findSlots(FunctionState& function) {
  SmallVector<Value, 16> allocas;
  for (const Block block : function.region.blocks())
    for (const Op op : function.body.ops(block))
      if (function.body.node(op).opcode == ll::Alloca) allocas.emplace_back(op.index);
  return allocas;
}

bool promoteSlots(FunctionState& function) { return promoteSlots(function, findSlots(function)); }

bool promoteSlots(FunctionState& function, ArrayRef<Value> allocas) {
  return !allocas.empty() && Promoter(function, allocas).run();
}

} // namespace skerry
