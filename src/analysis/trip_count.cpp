#include "analysis/trip_count.h"

#include "analysis/addresses.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"

namespace skerry {
namespace {

/// A number; or, with a base, a pointer that many bytes past one that the loop does not change.
struct Quantity {
  Value base;
  uint64_t bits = 0;
};
using Known = std::optional<Quantity>;

class Simulation {
public:
  Simulation(Body& body, const Loops& loops, Loop loop, const ll::DataLayout& layout)
      : body(body), loops(loops), loop(loop), layout(layout) {}

  /// Takes the edge to the header.
  void enter(Edge edge) {
    const OpRef branch = body.terminator(edge.from);
    SmallVector<Known, 8> next;
    for (const auto [index, passed] : llvm::enumerate(branch.argumentsOf(branch.successors()[edge.index])))
      next.push_back(arguments.empty() || arguments[index] ? evaluate(passed) : std::nullopt);
    arguments = std::move(next);
  }

  Known evaluate(Value value, unsigned depth = 6) {
    const Type type = body.type(value);
    if (body.isArgument(value) && body.blockOf(value) == loops.header(loop)) return arguments[body.numberOf(value)];
    if (ll::isPointer(type)) return evaluatePointer(value, depth);
    if (!isInteger(type) || !ll::fitsInWord(type)) return std::nullopt;
    if (const std::optional<int64_t> constant = ll::constantInteger(body, value))
      return Quantity{{}, *constant & ll::lowBits(bitWidth(type))};
    const OpRef op = body.definition(value);
    return op && depth > 0 && loops.contains(loop, op.block()) ? evaluateOp(op, depth) : std::nullopt;
  }

  SmallVector<std::optional<uint64_t>, 4> integerArguments() const {
    SmallVector<std::optional<uint64_t>, 4> integers;
    for (const Known& known : arguments)
      integers.push_back(known && !known->base ? std::optional(known->bits) : std::nullopt);
    return integers;
  }

private:
  Known evaluatePointer(Value pointer, unsigned depth) {
    const auto [base, offset] = splitAddress(body, pointer, layout);
    if (!loops.contains(loop, body.blockOf(base))) return Quantity{base, static_cast<uint64_t>(offset)};
    const Known start = base != pointer && depth > 0 ? evaluate(base, depth - 1) : std::nullopt;
    return start ? Known({start->base, start->bits + offset}) : std::nullopt;
  }

  Known evaluateOp(OpRef op, unsigned depth) {
    if (op.operands().empty() || op.operands().size() > 2 || !op.has(Elementwise)) return std::nullopt;
    Quantity operands[2];
    for (const auto [index, operand] : llvm::enumerate(op.operands())) {
      const Known known = evaluate(operand, depth - 1);
      if (!known) return std::nullopt;
      operands[index] = *known;
    }
    // Pointers into one object are ordered as their offsets are, if neither is before its start.
    if (operands[0].base &&
        (!op.is(ll::ICmp) || operands[0].base != operands[1].base || (operands[0].bits | operands[1].bits) > INT32_MAX))
      return std::nullopt;
    const std::optional<ll::ScalarOp> scalar = ll::ScalarOp::of(op, 64);
    if (!scalar) return std::nullopt;
    const ll::Outcome outcome = ll::evaluate(*scalar, {operands[0].bits, operands[1].bits});
    return outcome.poison || outcome.undefined ? std::nullopt : Known({{}, outcome.bits});
  }

  Body& body;
  const Loops& loops;
  Loop loop;
  const ll::DataLayout& layout;
  SmallVector<Known, 8> arguments;
};

} // namespace

std::optional<TripCount> findTripCount(const Cfg& cfg, const DominatorTree& dominators, const Loops& loops, Loop loop,
                                       const ll::DataLayout& layout, unsigned most) {
  Body& body = *cfg.region().body;
  const std::optional<LoopEdges> edges = findEdges(cfg, loops, loop);
  if (!edges) return std::nullopt;
  const Edge in = edges->in, back = edges->back;

  SmallVector<Edge, 2> exits = loops.exits(loop);
  llvm::erase_if(exits, [&](Edge exit) {
    return !body.terminator(exit.from).is(ll::CondBr) || loops.of(exit.from) != loop ||
           !dominators.dominates(exit.from, back.from);
  });

  Simulation simulation(body, loops, loop, layout);
  for (unsigned count = 1; count <= most && !exits.empty(); ++count) {
    simulation.enter(count == 1 ? in : back);
    std::optional<Edge> taken;
    llvm::erase_if(exits, [&](Edge exit) {
      const Known condition = simulation.evaluate(body.terminator(exit.from).operand(0));
      if (condition && !taken && (condition->bits != 0) == (exit.index == 0)) taken = exit;
      return !condition;
    });
    if (taken) return TripCount{*taken, count, simulation.integerArguments()};
  }
  return std::nullopt;
}

} // namespace skerry
