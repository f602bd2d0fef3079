// Strength reduction. In a short loop, an address that moves by the same number of bytes in each iteration becomes a
// pointer that the loop steps. ptxas cannot do that, since PTX does not say which indices never wrap.
#include "analysis/addresses.h"
#include "analysis/counters.h"
#include "analysis/promises.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/unrolling.h"

#include <llvm/ADT/SetVector.h>

namespace skerry {
namespace {

/// Only an unrolled loop gains, and each pointer takes two registers.
constexpr unsigned largestLoop = 60, mostPointers = 4, deepestIndex = 6;

class PointerStepper {
public:
  PointerStepper(FunctionState& function, Loop loop, LoopEdges edges)
      : function(function), body(function.body), loops(function.loops()), loop(loop), edges(edges),
        entry(body.terminator(edges.in.from)) {}

  bool run() {
    const llvm::SmallSetVector<Value, mostPointers> addresses = findAddresses();
    if (addresses.empty() || addresses.size() > mostPointers) return false;
    for (const Value address : addresses) step(address);
    return true;
  }

private:
  bool varies(Value value) const { return loops.contains(loop, body.blockOf(value)); }

  /// An access that every iteration makes shows that its address is never poison, and so that no step wraps.
  llvm::SmallSetVector<Value, mostPointers> findAddresses() const {
    llvm::SmallSetVector<Value, mostPointers> addresses;
    for (const Block block : loops.blocks(loop)) {
      if (!function.dominators().dominates(block, edges.back.from)) continue;
      for (const Op id : body.ops(block)) {
        if (!isPlainAccess(body[id])) continue;
        const Value base = splitAddress(body, body.operands(id).back(), function.layout).base;
        const unsigned space = ll::addressSpace(body.type(base));
        if ((space == 0 || space == function.module.target.globalSpace) && function.layout.indexBits(space) == 64 &&
            varies(base) && !body.isArgument(base) && isLinear(base, 0, deepestIndex))
          addresses.insert(base);
      }
    }
    return addresses;
  }

  /// The promise by which the op's operands can be extended in place of its result, whose own is `needed`.
  static uint32_t promiseForOperands(OpRef op, uint32_t needed) {
    if (op.is(ll::ZExt)) return promises(op, promise::nonNegative) ? promise::noSignedWrap : promise::noUnsignedWrap;
    return op.is(ll::SExt) || op.is(ll::Gep) ? promise::noSignedWrap : needed;
  }
  bool keeps(OpRef op, uint32_t needed) const { return bitWidth(op.resultType()) == 64 || promises(op, needed); }

  /// Whether the value, extended to 64 bits as `needed` says, grows by the same amount in each iteration.
  bool isLinear(Value value, uint32_t needed, unsigned depth) const {
    const Type type = body.type(value);
    if (!ll::isPointer(type) && type != types::i32 && type != types::i64) return false;
    if (!varies(value)) return true;
    const OpRef op = body.definition(value);
    if (!op) return isCounter(value, needed);
    const auto isLinearOperand = [&](Value operand) {
      return isLinear(operand, promiseForOperands(op, needed), depth - 1);
    };
    return depth > 0 && isLinearOp(op, needed) && llvm::all_of(op.operands(), isLinearOperand);
  }

  bool isCounter(Value argument, uint32_t needed) const {
    if (body.blockOf(argument) != loops.header(loop) || !isInteger(body.type(argument))) return false;
    const Value next = passedAlong(body, edges.back, argument);
    const int64_t by = stepTo(body, argument, next, function.layout);
    return by != 0 && (by > 0 || needed != promise::noUnsignedWrap) && keeps(body.definition(next), needed);
  }

  bool isLinearOp(OpRef op, uint32_t needed) const {
    switch (op.opcode()) {
    case ll::Gep: return hasFixedSize(ll::GepOp(op).elemType());
    case ll::SExt:
    case ll::ZExt: return true;
    case ll::Or: return promises(op, promise::disjoint);
    case ll::Add:
    case ll::Sub: return keeps(op, needed);
    case ll::Mul: return keeps(op, needed) && (!varies(op.operand(0)) || !varies(op.operand(1)));
    case ll::Shl: return keeps(op, needed) && ll::constantInteger(body, op.operand(1));
    default: return false;
    }
  }

  /// The value in the first iteration.
  Value buildFirst(Builder& builder, Value value) const {
    if (!varies(value)) return value;
    const OpRef op = body.definition(value);
    if (!op) return entry.argumentsOf(entry.successors()[edges.in.index])[body.numberOf(value)];
    SmallVector<Value, 3> operands;
    for (const Value operand : op.operands()) operands.push_back(buildFirst(builder, operand));
    return builder.add(op.opcode(), op.resultType(), operands, op.attrs()).result();
  }

  static Value wide(Builder& builder, int64_t number) { return ll::integerConstant(builder, types::i64, number); }
  Value widen(Builder& builder, Value value, uint32_t needed) const {
    if (body.type(value) == types::i64) return value;
    return builder.emit(needed == promise::noUnsignedWrap ? ll::ZExt : ll::SExt, types::i64, {value});
  }

  /// What each iteration adds to the value, as 64 bits.
  Value buildStride(Builder& builder, Value value, uint32_t needed) const {
    if (!varies(value)) return wide(builder, 0);
    const OpRef op = body.definition(value);
    if (!op) return wide(builder, stepTo(body, value, passedAlong(body, edges.back, value), function.layout));
    needed = promiseForOperands(op, needed);
    const auto emit = [&](Opcode opcode, Value a, Value b) { return builder.emit(opcode, types::i64, {a, b}); };
    const unsigned moving = op.is(ll::Mul) && !varies(op.operand(0)) ? 1 : 0;
    Value stride = buildStride(builder, op.operand(moving), needed);
    if (op.is(ll::Mul) || op.is(ll::Shl))
      return emit(op.opcode(), stride, widen(builder, op.operand(1 - moving), needed));
    if (op.is(ll::Gep))
      for (const auto [index, scale] : ll::offsetOfGep(op, function.layout).terms) {
        const Value steps = buildStride(builder, index, needed);
        stride = emit(ll::Add, stride, emit(ll::Mul, steps, wide(builder, scale)));
      }
    else if (op.operands().size() == 2)
      return emit(op.is(ll::Sub) ? ll::Sub : ll::Add, stride, buildStride(builder, op.operand(1), needed));
    return stride;
  }

  void pass(Edge edge, Value value) {
    const OpRef branch = body.terminator(edge.from);
    SmallVector<Value, 8> arguments(branch.argumentsOf(branch.successors()[edge.index]));
    arguments.push_back(value);
    body.setSuccessorArguments(branch.id(), edge.index, arguments);
  }

  void step(Value address) {
    const Location location = body.node(address).location;
    Value stride, first, next;
    buildAtEnd(body, edges.in.from, location, [&](Builder& builder) {
      first = buildFirst(builder, address);
      stride = buildStride(builder, address, 0);
    });
    const Value pointer = body.addArgument(loops.header(loop), body.type(address), location);
    buildAtEnd(body, edges.back.from, location,
               [&](Builder& builder) { next = ll::offsetPointer(builder, pointer, stride); });
    pass(edges.in, first);
    pass(edges.back, next);
    body.replace(address, pointer);
  }

  FunctionState& function;
  Body& body;
  const Loops& loops;
  Loop loop;
  LoopEdges edges;
  /// The branch into the loop.
  OpRef entry;
};

} // namespace

bool stepPointers(FunctionState& function) {
  if (!function.hasLoops()) return false;
  const Loops& loops = function.loops();
  bool changed = false;
  for (Loop loop(0); loop.index < loops.count(); ++loop.index) {
    const std::optional<LoopEdges> edges =
        loops.isInnermost(loop) ? findEdges(function.cfg(), loops, loop) : std::nullopt;
    if (!edges || loops.of(edges->in.from) != loops.parent(loop)) continue;
    const LoopSurvey found = surveyLoop(function, loop);
    if (found.size > largestLoop || found.isConvergent || found.request == UnrollRequest::Forbidden) continue;
    changed |= PointerStepper(function, loop, *edges).run();
  }
  function.body.settle();
  return changed;
}

} // namespace skerry
