// After a short loop with a constant trip count that stays rolled, replaces its counters by their last values.
#include "analysis/trip_count.h"
#include "ir/walk.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

constexpr unsigned mostTrips = 32;

class ExitValueFolder {
public:
  explicit ExitValueFolder(FunctionState& function)
      : function(function), body(function.body), loops(function.loops()) {}

  bool run() {
    for (Loop loop(0); loop.index < loops.count(); ++loop.index) findLastArguments(loop);
    if (lastBits.empty()) return false;
    SmallVector<std::pair<Op, unsigned>, 8> uses;
    forEachOp(function.region, [&](OpRef op) {
      for (const auto [index, operand] : llvm::enumerate(op.operands()))
        if (const Loop loop = loopOf(operand); loop && loop != loops.of(op.block()) && isKnown(operand))
          uses.emplace_back(op.id(), index);
    });
    for (const auto& [user, index] : uses) {
      const Value value = body[user].operand(index);
      Value& last = lastValues[value];
      if (!last)
        buildAtEnd(body, function.dominators().parent(loops.header(loopOf(value))), body[user].location(),
                   [&](Builder& builder) { last = build(builder, value); });
      body.operands(user)[index] = last;
    }
    return !uses.empty();
  }

private:
  Loop loopOf(Value value) const { return loops.of(body.blockOf(value)); }

  void findLastArguments(Loop loop) {
    if (!loops.isInnermost(loop) || loops.exits(loop).size() != 1) return;
    const std::optional<TripCount> trips =
        findTripCount(function.cfg(), function.dominators(), loops, loop, function.layout, mostTrips);
    if (!trips) return;
    for (const auto [argument, bits] : llvm::zip(body.arguments(loops.header(loop)), trips->lastArguments))
      if (bits) lastBits[argument] = *bits;
  }

  /// Whether the value is a counter, or a sum or an address of a counter and what the loop does not change.
  bool isKnown(Value value) const {
    const OpRef op = body.definition(value);
    if (!op) return lastBits.contains(value);
    const auto varies = [&](Value operand) { return loopOf(operand) == loopOf(value); };
    return (op.is(ll::Add) || op.is(ll::Gep)) && llvm::any_of(op.operands(), varies) &&
           llvm::all_of(op.operands(), [&](Value operand) { return !varies(operand) || lastBits.contains(operand); });
  }

  Value constantFor(Builder& builder, Value counter) const {
    const Type type = body.type(counter);
    return ll::constantFromBits(builder, type, APInt(bitWidth(type), lastBits.lookup(counter)));
  }

  Value build(Builder& builder, Value value) const {
    const OpRef op = body.definition(value);
    if (!op) return constantFor(builder, value);
    SmallVector<Value, 2> operands(op.operands());
    for (Value& operand : operands)
      if (loopOf(operand) == loopOf(value)) operand = constantFor(builder, operand);
    return builder.add(op.opcode(), op.resultType(), operands, op.attrs()).result();
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  DenseMap<Value, uint64_t> lastBits;
  DenseMap<Value, Value> lastValues;
};

} // namespace

bool foldExitValues(FunctionState& function) { return function.hasLoops() && ExitValueFolder(function).run(); }

} // namespace skerry
