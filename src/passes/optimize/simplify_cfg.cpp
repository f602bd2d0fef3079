// Merges blocks, skips empty ones, and turns short branches into selects. No op is copied, and only ops without
// effects that are not convergent move from one block to another.
#include "passes/common/edit.h"
#include "passes/optimize/cost.h"
#include "passes/optimize/passes.h"

namespace skerry {
namespace {

/// The cost of what may run needlessly so that a branch goes, selects included.
constexpr unsigned speculationBudget = 8;
/// Going backwards, only short blocks are merged, or a long chain would be copied again and again.
constexpr size_t shortBlock = 32;

bool isAnnotated(OpRef branch) { return bool(branch.attr(Common::LoopAnnotation)); }

class CfgSimplifier {
public:
  explicit CfgSimplifier(FunctionState& function) : function(function), body(function.body), facts(body.blockCount()) {
    const Cfg& cfg = function.cfg();
    for (const Block block : cfg.order()) {
      facts[block].edgesIn = static_cast<uint32_t>(cfg.predecessors(block).size());
      for (const Edge edge : cfg.predecessors(block)) facts[block].isHeader |= isRetreating(cfg, edge.from, block);
    }
  }

  bool run() {
    const ArrayRef<Block> order = function.cfg().order();
    for (const Block block : llvm::reverse(order))
      for (bool goesOn = !body.ops(block).empty(); goesOn;) {
        skipEmptyBlocks(block);
        goesOn = speculateArms(block) || joinConditions(block);
        goesOn = foldBranch(block) || goesOn;
        goesOn = absorbSuccessor(block, shortBlock) || goesOn;
      }
    for (const Block block : order)
      while (!body.ops(block).empty() && absorbSuccessor(block, SIZE_MAX)) continue;
    if (!changed) return false;

    llvm::erase_if(body.data(function.region.id).blocks, [&](Block block) { return body.ops(block).empty(); });
    body.settle();
    function.controlFlowChanged();
    removeUnreachableBlocks(function);
    body.data(function.region.id).blocks.assign(function.cfg().order());
    return true;
  }

private:
  void dropEdgeTo(Block block) {
    changed = true;
    if (--facts[block].edgesIn != 0) return;
    for (const Successor& edge : body.successors(block)) --facts[edge.block].edgesIn;
    clearBlock(body, block);
  }

  /// Sends `edge` straight to where its target branches to.
  void bypass(Successor& edge, SmallVectorImpl<Value>& arguments) {
    const Block skipped = edge.block;
    const OpRef branch = body.terminator(skipped);
    const SmallVector<Value, 8> given(arguments.begin(), arguments.end());
    arguments.clear();
    for (Value passed : branch.operands()) {
      passed = body.resolve(passed);
      arguments.push_back(body.isArgument(passed) && body.blockOf(passed) == skipped ? given[body.numberOf(passed)]
                                                                                     : passed);
    }
    edge.block = branch.successors()[0].block;
    ++facts[edge.block].edgesIn;
    dropEdgeTo(skipped);
  }

  bool onlyForwards(Block block) {
    const OpRef branch = body.terminator(block);
    if (body.ops(block).size() != 1 || !branch.is(ll::Br) || facts[block].isHeader || isAnnotated(branch)) return false;
    // Threads rejoin at a loop's one latch. And if the block dominates its target, its arguments may be used there.
    const Facts target = facts[branch.successors()[0].block];
    if (target.isHeader && facts[block].edgesIn > 1) return false;
    return body.arguments(block).empty() || (!target.isHeader && target.edgesIn > 1);
  }

  void skipEmptyBlocks(Block block) {
    if (llvm::none_of(body.successors(block), [&](const Successor& edge) { return onlyForwards(edge.block); })) return;
    editEdgeArguments(body.terminator(block), [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
      if (onlyForwards(edge.block)) bypass(edge, arguments);
    });
  }

  /// Of running a block that one edge reaches whether or not that edge is taken; over the budget if it must not be.
  unsigned speculationCost(Block block) {
    unsigned total = 0;
    if (facts[block].edgesIn != 1 || !body.arguments(block).empty() || isAnnotated(body.terminator(block)) ||
        body.ops(block).size() > shortBlock)
      return speculationBudget + 1;
    for (const Op op : body.ops(block).drop_back())
      total += function.effectsOf(body[op]).isSpeculatable() ? runningCost(body[op]) : speculationBudget + 1;
    return total;
  }

  /// Moves all but the terminator of `from` to just before that of `to`.
  void hoist(Block from, Block to) {
    body.insert(to, body.ops(to).size() - 1, body.ops(from).drop_back());
    body.data(from).ops.erase(body.data(from).ops.begin(), body.data(from).ops.end() - 1);
  }

  unsigned differenceCount(ArrayRef<Value> a, ArrayRef<Value> b) {
    return llvm::count_if(llvm::zip(a, b), [&](const auto& pair) {
      return body.resolve(std::get<0>(pair)) != body.resolve(std::get<1>(pair));
    });
  }

  /// Runs the short arms of an if, or of an if-else, before the branch, so that both edges go to the join.
  bool speculateArms(Block block) {
    const OpRef branch = body.terminator(block);
    if (!branch.is(ll::CondBr) || isAnnotated(branch)) return false;
    struct Path {
      Block end;
      ArrayRef<Value> arguments;
      unsigned cost = 0;
    };
    const auto follow = [&](const Successor& edge, const Successor& other) {
      const OpRef next = body.terminator(edge.block);
      if (!next.is(ll::Br) || facts[edge.block].edgesIn != 1 || edge.block == other.block)
        return Path{edge.block, branch.argumentsOf(edge)};
      return Path{next.successors()[0].block, next.operands(), speculationCost(edge.block)};
    };
    const ArrayRef<Successor> edges = branch.successors();
    const Path first = follow(edges[0], edges[1]), second = follow(edges[1], edges[0]);
    if (first.end != second.end || edges[0].block == edges[1].block || facts[first.end].isHeader ||
        first.cost + second.cost + differenceCount(first.arguments, second.arguments) > speculationBudget)
      return false;
    if (mayCountTrips(block) && branchesOnArgument(first.end)) return false; // That is for `threadJumps`.
    editEdgeArguments(branch, [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
      if (edge.block == first.end) return;
      hoist(edge.block, block);
      bypass(edge, arguments);
    });
    return true;
  }

  /// Whether the block starts a loop and compares its own argument with a constant. Unrolling needs that test alone.
  bool mayCountTrips(Block block) {
    const OpRef test = body.definition(body.terminator(block).operand(0));
    return facts[block].isHeader && test.is(ll::ICmp) && body.isArgument(test.operand(0)) &&
           body.blockOf(test.operand(0)) == block && body.node(test.operand(1)).opcode == ll::Constant;
  }

  bool branchesOnArgument(Block block) {
    const OpRef branch = body.terminator(block);
    return branch.is(ll::CondBr) && llvm::is_contained(body.arguments(block), branch.operand(0));
  }

  /// `if (a) if (b)` with one else becomes `if (a && b)`, and likewise for `||`.
  bool joinConditions(Block block) {
    const OpRef outer = body.terminator(block);
    if (!outer.is(ll::CondBr) || isAnnotated(outer) || mayCountTrips(block)) return false;
    for (const unsigned onward : {0U, 1U}) {
      const Block middle = outer.successors()[onward].block;
      const Successor& shortcut = outer.successors()[1 - onward];
      const OpRef inner = body.terminator(middle);
      if (!inner.is(ll::CondBr) || speculationCost(middle) > speculationBudget / 2) continue;
      const unsigned shared = inner.successors()[0].block == shortcut.block ? 0 : 1;
      if (inner.successors()[shared].block != shortcut.block ||
          differenceCount(outer.argumentsOf(shortcut), inner.argumentsOf(inner.successors()[shared])) != 0)
        continue;
      hoist(middle, block);
      Builder builder = replaceTerminator(body, block);
      Value arms[2];
      arms[onward] = inner.operand(0);
      arms[1 - onward] = ll::integerConstant(builder, types::i1, shared == 0 ? 1 : 0);
      inner.operands()[0] = builder.emit(ll::Select, types::i1, {outer.operand(0), arms[0], arms[1]});
      builder.keep(body.data(middle).ops.pop_back_val());
      --facts[shortcut.block].edgesIn;
      return changed = true;
    }
    return false;
  }

  /// A conditional branch whose edges meet at once becomes selects.
  bool foldBranch(Block block) {
    const OpRef branch = body.terminator(block);
    if (!branch.is(ll::CondBr) || isAnnotated(branch)) return false;
    const Successor taken = branch.successors()[0], other = branch.successors()[1];
    if (taken.block != other.block) return false;
    Builder builder = replaceTerminator(body, block);
    SmallVector<Value, 8> arguments;
    for (const auto [a, b] : llvm::zip(branch.argumentsOf(taken), branch.argumentsOf(other)))
      arguments.push_back(a == b ? a : builder.emit(ll::Select, body.type(a), {branch.operand(0), a, b}));
    ll::branch(builder, taken.block, arguments);
    dropEdgeTo(taken.block);
    return true;
  }

  bool absorbSuccessor(Block block, size_t longest) {
    const OpRef branch = body.terminator(block);
    const Block next = branch.is(ll::Br) ? branch.successors()[0].block : Block();
    if (!next || next == block || facts[next].edgesIn != 1 || body.ops(next).size() > longest) return false;
    for (const auto [argument, passed] : llvm::zip(body.arguments(next), branch.operands()))
      body.replace(argument, passed);
    replaceTerminator(body, block);
    body.insert(block, body.ops(block).size(), body.ops(next));
    body.data(next).ops.clear();
    return changed = true;
  }

  struct Facts {
    uint32_t edgesIn = 0;
    /// An edge goes back to it, so every cycle has such a block.
    bool isHeader = false;
  };

  FunctionState& function;
  Body& body;
  IdMap<Block, Facts> facts;
  bool changed = false;
};

} // namespace

bool simplifyControlFlow(FunctionState& function) {
  const bool hadUnreachable = removeUnreachableBlocks(function);
  return (function.region.blocks().size() > 1 && CfgSimplifier(function).run()) || hadUnreachable;
}

} // namespace skerry
