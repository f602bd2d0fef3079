#include "passes/mem2reg.h"

#include "analysis/addresses.h"
#include "analysis/dominance_frontier.h"
#include "analysis/uses.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/edit.h"

namespace skerry {
namespace {

using SlotId = Id<struct SlotTag>;

struct Slot {
  Type type; ///< Of its loads and stores; null if it has none.
  bool escapes = false;
  /// Blocks that give it a value, and blocks that read the value that it has on entry.
  SmallVector<Block, 2> writers, readers;
  SmallVector<Op, 0> declarations;
  /// While renaming; none means undefined.
  Value current;
};

class Promoter {
public:
  Promoter(FunctionState& function, ArrayRef<Value> allocas)
      : function(function), body(function.body), slots(allocas.size()), slotIds(body.nodeCount()) {
    for (const auto [index, alloca] : llvm::enumerate(allocas)) slotIds[alloca] = SlotId(index);
  }

  bool run() {
    forEachOp(function.region, [&](OpRef op) { classify(op); });
    if (llvm::all_of(slots, [](const Slot& slot) { return slot.escapes; })) return false;
    placeArguments();
    rename();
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
    if (!slot.writers.empty() && slot.writers.back() == op.block()) return;
    SmallVectorImpl<Block>& blocks = op.is(ll::Load) ? slot.readers : slot.writers;
    if (blocks.empty() || blocks.back() != op.block()) blocks.push_back(op.block());
  }

  /// Marks with `id` the blocks that the slot's value is live into.
  void markLive(SlotId id) {
    const Slot& slot = slots[id.index];
    for (const Block block : slot.writers) marks[block].writes = id;
    SmallVector<Block, 32> pending(slot.readers.begin(), slot.readers.end());
    while (!pending.empty()) {
      const Block block = pending.pop_back_val();
      if (std::exchange(marks[block].isLiveIn, id) == id) continue;
      for (const Edge edge : function.cfg().predecessors(block))
        if (marks[edge.from].writes != id) pending.push_back(edge.from);
    }
  }

  void placeArguments() {
    marks.reset(body.blockCount());
    std::optional<DominanceFrontiers> frontiers;
    for (const auto [index, slot] : llvm::enumerate(slots)) {
      if (slot.escapes || slot.readers.empty()) continue;
      llvm::erase_if(slot.writers, [&](Block block) { return !function.cfg().isReachable(block); });
      if (slot.writers.size() <= 1) continue; // That is the alloca's block, which dominates every load.
      if (!frontiers) frontiers.emplace(function.cfg(), function.dominators());
      const SmallVector<Block, 8> joins = frontiers->iterated(slot.writers);
      if (!joins.empty()) markLive(SlotId(index));
      for (const Block block : joins) {
        if (marks[block].isLiveIn != SlotId(index)) continue;
        body.addArgument(block, slot.type, body.terminator(block).location());
        marks[block].added.push_back(SlotId(index));
      }
    }
  }

  Value valueOf(const Slot& slot) {
    if (slot.current) return slot.current;
    Value& undefined = undefinedValues[slot.type];
    if (!undefined) {
      undefinedOps.push_back(body.create(ll::Undef, slot.type, {}, function.op.location(), {}));
      undefined = Value(undefinedOps.back().index);
    }
    return undefined;
  }

  void assign(Builder& builder, SlotId id, Value value) {
    Slot& slot = slots[id.index];
    history.emplace_back(id, std::exchange(slot.current, value));
    if (!value) return;
    // Both debug ops have the same attributes, in the same order.
    for (const Op declaration : slot.declarations)
      Builder(body, builder.block, body[declaration].location())
          .add(ll::IntrDbgValue, {}, {value}, body[declaration].attrs());
  }

  void renameIn(Block block) {
    const ArrayRef<SlotId> added = marks[block].added;
    const SmallVector<Op, 0> ops = body.takeOps(block);
    Builder builder(body, block);
    for (const auto [id, argument] : llvm::zip(added, body.arguments(block).take_back(added.size())))
      assign(builder, id, argument);
    for (const Op id : ops) {
      const OpRef op = body[id];
      const Value address = addressOf(op);
      const SlotId slot = address ? slotIds[address] : SlotId();
      if (!slot || slots[slot.index].escapes) {
        builder.keep(id);
        continue;
      }
      if (op.is(ll::Load))
        body.replace(op.result(), valueOf(slots[slot.index]));
      else if (!op.is(ll::IntrDbgDeclare))
        assign(builder, slot, op.is(ll::Store) ? op.operand(0) : Value());
      body.node(id).opcode = pseudo::Erased;
    }
    if (llvm::all_of(body.successors(block), [&](const Successor& edge) { return marks[edge.block].added.empty(); }))
      return;
    editEdgeArguments(body.terminator(block), [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
      for (const SlotId id : marks[edge.block].added) arguments.push_back(valueOf(slots[id.index]));
    });
  }

  void rewindTo(size_t size) {
    for (; history.size() > size; history.pop_back()) slots[history.back().first.index].current = history.back().second;
  }

  void rename() {
    if (function.region.blocks().size() == 1) return renameIn(function.region.entry());
    const DominatorTree& dominators = function.dominators();
    for (const Block block : dominators.preorder()) {
      if (const Block parent = dominators.parent(block)) rewindTo(marks[parent].historySize);
      renameIn(block);
      marks[block].historySize = history.size();
    }
    for (const Block block : function.region.blocks()) {
      if (function.cfg().isReachable(block)) continue;
      rewindTo(0);
      renameIn(block);
    }
  }

  struct BlockMarks {
    SlotId writes, isLiveIn;
    size_t historySize = 0;
    /// The slots of its last arguments.
    SmallVector<SlotId, 2> added;
  };

  FunctionState& function;
  Body& body;
  SmallVector<Slot, 0> slots;
  IdMap<Value, SlotId> slotIds;
  IdMap<Block, BlockMarks> marks;
  /// The values that slots had before each assignment on the way down the dominator tree.
  SmallVector<std::pair<SlotId, Value>, 64> history;
  DenseMap<Type, Value> undefinedValues;
  SmallVector<Op, 4> undefinedOps;
};

} // namespace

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
