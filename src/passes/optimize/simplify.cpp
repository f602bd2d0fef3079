// Folds constants, applies algebraic rules, merges equal ops and decides constant branches, all in one sweep.
#include "analysis/counters.h"
#include "passes/common/edit.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/simplify/simplifier.h"

namespace skerry {
namespace {

/// Walks the dominator tree, passing over blocks that no live edge reaches. The tree is not updated as edges go: that
/// only makes more blocks dominate.
class Sweep {
public:
  explicit Sweep(FunctionState& function)
      : simplifier(function), body(function.body), cfg(function.cfg()), dominators(function.dominators()),
        progress(body.blockCount()) {}

  bool run() {
    for (ArrayRef<Block> rest = dominators.preorder(); !rest.empty();) {
      const Block block = rest.front();
      const bool isLive = block == cfg.region().entry() || enter(block);
      if (isLive) decideBranch(block, simplifier.simplifyBlock(block));
      const size_t passed = isLive ? 1 : dominators.subtree(block).size();
      for (const Block done : rest.take_front(passed)) progress[done].state = isLive ? State::Live : State::Dead;
      rest = rest.drop_front(passed);
    }
    // Edges keep their numbers until the sweep is over.
    for (const Block block : decided) keepOnlyEdge(body, block, progress[block].onlyEdge);
    simplifier.finish();
    if (decided.empty()) return simplifier.changed;
    simplifier.function.controlFlowChanged();
    removeUnreachableBlocks(simplifier.function);
    return true;
  }

private:
  enum class State : uint8_t { Waiting, Live, Dead };
  static constexpr uint32_t everyEdge = ~0U;
  struct Progress {
    State state = State::Waiting;
    uint32_t onlyEdge = everyEdge;
  };

  bool mayBeTaken(Edge edge) const {
    const Progress from = progress[edge.from];
    return from.state != State::Dead && (from.onlyEdge == everyEdge || from.onlyEdge == edge.index);
  }

  /// Learns what the edges into the block say. False if none of them can be the first to reach it.
  bool enter(Block block) {
    edges.clear();
    llvm::copy_if(cfg.predecessors(block), std::back_inserter(edges), [&](Edge edge) { return mayBeTaken(edge); });
    if (llvm::all_of(edges, [&](Edge edge) { return dominators.dominates(block, edge.from); })) return false;
    const OpRef branch = body.terminator(edges[0].from);
    if (edges.size() == 1 && branch.is(ll::CondBr)) simplifier.assume(branch.operand(0), edges[0].index == 0, block);
    for (const Value argument : body.arguments(block)) enterArgument(argument);
    return true;
  }

  void enterArgument(Value argument) {
    Value only;
    bool isAlwaysTheSame = true;
    KnownBits known{~uint64_t(0), ~uint64_t(0)};
    for (const Edge edge : edges) {
      const Value passed = passedAlong(body, edge, argument);
      if (passed == argument) continue;
      const bool isSimplified = progress[edge.from].state == State::Live;
      known = known.common(isSimplified ? simplifier.known[passed] : keptByStep(argument, passed));
      // Until an edge's own block has been swept, what it passes may not have been.
      isAlwaysTheSame &= only ? passed == only : isSimplified;
      only = passed;
    }
    if (isAlwaysTheSame && only)
      simplifier.replace(argument, only);
    else if (llvm::any_of(edges, [&](Edge edge) { return progress[edge.from].state == State::Live; }) &&
             !isFloat(body.type(argument)))
      simplifier.known.set(argument, known);
  }

  /// The bits that stay zero when a loop passes `next` for its counter.
  KnownBits keptByStep(Value counter, Value next) {
    if (ll::isPointer(body.type(counter))) {
      const int64_t bytes = stepTo(body, counter, next, simplifier.function.layout);
      return bytes == 0 ? KnownBits() : KnownBits::multipleOf(bytes);
    }
    const OpRef step = simplifier.definedBy(next, ll::Add);
    if (!step || body.resolve(step.operand(0)) != counter) return {};
    const std::optional<int64_t> by = ll::constantInteger(body, body.resolve(step.operand(1)));
    if (!by) return {};
    const bool onlyGrows = *by >= 0 && promises(step, promise::noSignedWrap);
    return KnownBits::multipleOf(*by).also({onlyGrows ? ll::signBit(simplifier.width(counter)) : 0, 0});
  }

  void decideBranch(Block block, OpRef branch) {
    if (!branch.is(ll::CondBr) && !branch.is(ll::Switch)) return;
    std::optional<uint64_t> bits = simplifier.constantOf(branch.operand(0));
    if (branch.is(ll::CondBr)) bits = simplifier.truthOf(branch.operand(0));
    if (!bits && branch.successors().size() > 1) return;
    progress[block].onlyEdge = edgeTakenFor(branch, bits.value_or(0));
    decided.push_back(block);
  }

  Simplifier simplifier;
  Body& body;
  const Cfg& cfg;
  const DominatorTree& dominators;
  IdMap<Block, Progress> progress;
  SmallVector<Edge, 8> edges;
  SmallVector<Block, 8> decided;
};

} // namespace

bool simplify(FunctionState& function) {
  const bool hadUnreachable = removeUnreachableBlocks(function);
  if (function.region.blocks().size() > 1) return Sweep(function).run() || hadUnreachable;
  Simplifier simplifier(function);
  simplifier.simplifyBlock(function.region.entry());
  simplifier.finish();
  return simplifier.changed || hadUnreachable;
}

} // namespace skerry
