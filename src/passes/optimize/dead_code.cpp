// Removes ops and block arguments that nothing with an effect depends on, dead cycles included, and stack slots
// that are only written.
#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

class Liveness {
public:
  explicit Liveness(FunctionState& function) : function(function), body(function.body), live(body.nodeCount()) {
    for (const Block block : function.region.blocks())
      for (const Op op : body.ops(block)) markIfNeeded(body[op]);
    llvm::sort(slotWriters);
    while (!pending.empty()) markInputs(pending.pop_back_val());
  }

  bool isLive(Value value) const { return live.lookup(value); }

private:
  void mark(Value value) {
    if (!std::exchange(live[value], true)) pending.push_back(value);
  }

  /// The slot that the op writes, if it does nothing else.
  Value writtenSlot(OpRef op) {
    Value address;
    if (isPlainAccess(op) || isLifetimeMarker(op))
      address = op.operands().back();
    else if (const std::optional<BulkAccess> bulk = BulkAccess::of(op))
      address = bulk->destination;
    const Value object = address ? underlyingObject(body, address) : Value();
    return object && body.node(object).opcode == ll::Alloca ? object : Value();
  }

  void markIfNeeded(OpRef op) {
    const Value self(op.id().index);
    if (op.has(Terminator)) return mark(self);
    if (function.effectsOf(op).isRemovable() || op.is(ll::IntrDbgValue)) return;
    if (const Value slot = writtenSlot(op))
      slotWriters.emplace_back(slot, self);
    else
      mark(self);
  }

  void markInputs(Value value) {
    const OpRef op = body.definition(value);
    if (!op) {
      if (body.blockOf(value) == function.region.entry()) return;
      for (const Edge edge : function.cfg().predecessors(body.blockOf(value))) mark(passedAlong(body, edge, value));
      return;
    }
    if (op.result() != value) return mark(op.result());
    for (const Value operand : op.ordinaryOperands()) mark(operand);
    if (!op.is(ll::Alloca)) return;
    for (const auto* writer = llvm::lower_bound(slotWriters, std::pair(value, Value(0)));
         writer != slotWriters.end() && writer->first == value; ++writer)
      mark(writer->second);
  }

  FunctionState& function;
  Body& body;
  /// An op counts as the value with its index, even if it has no result.
  IdMap<Value, bool> live;
  SmallVector<Value, 128> pending;
  /// Ops that are live only if the slot is.
  SmallVector<std::pair<Value, Value>, 8> slotWriters;
};

} // namespace

bool eliminateDeadCode(FunctionState& function) {
  Body& body = function.body;
  const Liveness liveness(function);
  const auto isDead = [&](Value value) { return !liveness.isLive(value); };
  bool changed = false, hasDeadArguments = false;
  SmallVector<Op, 4> undefined;
  for (const Block block : function.region.blocks()) {
    hasDeadArguments |= block != function.region.entry() && llvm::any_of(body.arguments(block), isDead);
    llvm::erase_if(body.data(block).ops, [&](Op op) {
      if (!isDead(Value(op.index))) return false;
      Node& node = body.node(op);
      if (node.opcode != ll::IntrDbgValue) {
        node.opcode = pseudo::Erased;
        return changed = true;
      }
      // A debugger must learn that the variable no longer has its earlier value.
      if (Value& described = body.operands(op)[0]; isDead(described) && !isParameter(body, described)) {
        undefined.push_back(body.create(ll::Undef, body.type(described), {}, node.location, {}));
        described = Value(undefined.back().index);
      }
      return false;
    });
  }
  body.insert(function.region.entry(), 0, undefined);
  if (hasDeadArguments) eraseBlockArguments(function.region, isDead);
  return changed || hasDeadArguments;
}

} // namespace skerry
