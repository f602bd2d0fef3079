#include "passes/mlir/simplify_regions.h"

#include "dialects/llvm/instructions.ops.h"
#include "passes/common/edit.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/MapVector.h>

namespace skerry::mlir {
namespace {

/// An op counts as the value with its index, even if it has no result.
class Liveness {
public:
  Liveness(Body& body, bool ofArguments, function_ref<bool(OpRef)> mayGo)
      : body(body), ofArguments(ofArguments), mayGo(mayGo), live(body.nodeCount()) {}

  /// Goes backwards, so that most values are known to be live before their ops are reached.
  void scan(OpRef holder) {
    for (unsigned i = 0; i < holder.regionCount(); ++i) {
      if (holder.region(i).blocks().size() > 1) branching.push_back(holder.region(i));
      for (const Block block : llvm::reverse(holder.region(i).blocks()))
        for (const Op op : llvm::reverse(body.ops(block))) scan(body[op], Value(op.index));
    }
  }

  void finish() {
    llvm::sort(passed);
    while (!pending.empty()) {
      const Value value = pending.pop_back_val();
      if (const OpRef op = body.definition(value)) {
        for (const Value operand : op.ordinaryOperands()) mark(operand);
        continue;
      }
      for (const auto* edge = llvm::lower_bound(passed, std::pair(value, Value(0)));
           edge != passed.end() && edge->first == value; ++edge)
        mark(edge->second);
    }
  }

  bool isDead(Value value) const { return (live[value] & Needed) == 0; }

  /// The ops that nothing was known to need when they were reached.
  SmallVector<Op, 16> doubtful;
  /// The regions that have several blocks.
  SmallVector<RegionRef, 1> branching;

private:
  enum State : uint8_t { Needed = 1, Passed = 2 };

  void mark(Value value) {
    if (!isDead(value)) return;
    const Node& node = body.node(value);
    if (node.opcode == pseudo::Result) return mark(body.definition(value).result());
    if (live[value] == Passed || node.opcode == pseudo::Argument) pending.push_back(value);
    live[value] |= Needed;
  }

  void scan(OpRef op, Value self) {
    if (isDead(self) && mayGo(op)) {
      live[self] = Passed;
      return doubtful.push_back(op.id());
    }
    live[self] = Needed;
    if (op.node().operandCount != Node::isWide) {
      for (const Value operand : op.operands()) mark(operand);
      return;
    }
    const bool followsEdges = ofArguments && isBranch(op);
    for (const Value operand : followsEdges ? op.ordinaryOperands() : op.operands()) mark(operand);
    for (const Successor& edge : op.successors())
      for (const auto [index, argument] : llvm::enumerate(body.arguments(edge.block)))
        if (followsEdges)
          passed.emplace_back(argument, op.argumentsOf(edge)[index]);
        else
          mark(argument);
    if (const Block target = op.has(Terminator) ? hiddenTargetOf(op) : Block())
      for (const Value argument : body.arguments(target)) mark(argument);
    if (op.regionCount() != 0 && !op.has(Isolated)) scan(op);
  }

  Body& body;
  bool ofArguments;
  function_ref<bool(OpRef)> mayGo;
  IdMap<Value, uint8_t> live;
  SmallVector<Value, 64> pending;
  /// Each block argument with what one edge passes for it.
  SmallVector<std::pair<Value, Value>, 16> passed;
};

/// Merges the blocks of one region, once.
class BlockMerger {
public:
  BlockMerger(OpRef scope, RegionRef region) : state(region), body(state.body), isOpen(body.blockCount()) {
    numbers.reset(body.nodeCount());
    forEachOpInScope(scope, [&](OpRef op) {
      for (const Value operand : op.operands())
        if (body.blockOf(operand) != op.block()) isOpen[body.blockOf(operand)] = true;
    });
  }

  bool run() {
    llvm::MapVector<uint64_t, SmallVector<Block, 2>> alike;
    for (const Block block : state.region.blocks().drop_front())
      if (canMerge(block)) alike[describe(block) >> 2].push_back(block);
    // Blocks with equal hashes nearly always match; one that does not waits for the next round.
    targets.reset(body.blockCount());
    added.reset(body.blockCount());
    bool merged = false;
    for (auto& [hash, blocks] : alike) {
      const Block leader = blocks.front();
      llvm::erase_if(blocks, [&](Block block) { return !matches(leader, block); });
      merged |= blocks.size() > 1 && merge(blocks);
    }
    if (merged) redirectEdges();
    return merged;
  }

private:
  bool canMerge(Block block) {
    const auto isFixed = [&](Op op) { return body[op].regionCount() != 0 || body[op].has(Convergent); };
    return !isOpen[block] && llvm::none_of(body.ops(block), isFixed);
  }

  /// 0 for a value from another block.
  uint32_t numberIn(Block block, Value value) const { return body.blockOf(value) == block ? numbers[value] : 0; }

  /// Numbers the block's values, and hashes all that `matches` compares.
  uint64_t describe(Block block) {
    uint32_t count = 0;
    llvm::hash_code hash = 0;
    for (const Value argument : body.arguments(block)) {
      numbers[argument] = ++count;
      hash = llvm::hash_combine(hash, body.type(argument).id());
    }
    for (const Op id : body.ops(block))
      for (unsigned i = 0; i < body[id].resultCount(); ++i) numbers[body[id].result(i)] = ++count;
    for (const Op id : body.ops(block)) {
      const Node& node = body.node(id);
      hash = llvm::hash_combine(hash, node.opcode, node.flags, node.type.raw(), node.storedAttrs.raw());
      for (const Value operand : body.operands(id))
        hash = llvm::hash_combine(hash, numberIn(block, operand), body.type(operand).id());
    }
    for (const Successor& edge : body.successors(block)) hash = llvm::hash_combine(hash, edge.block.index);
    return hash;
  }

  bool matches(Block left, Block right) {
    const auto sameType = [&](Value a, Value b) { return body.type(a) == body.type(b); };
    const auto sameUse = [&](Value a, Value b) {
      const auto isBranchResult = [&](Value value) { return opDef(body.node(value).opcode).has(Terminator); };
      return sameType(a, b) && numberIn(left, a) == numberIn(right, b) &&
             (a == b || (!isBranchResult(a) && !isBranchResult(b)));
    };
    const auto sameEdge = [](const Successor& a, const Successor& b) { return a.block == b.block; };
    const auto sameOp = [&](Op first, Op second) {
      const OpRef a = body[first], b = body[second];
      return a.opcode() == b.opcode() && a.attrs() == b.attrs() && a.groupSizes() == b.groupSizes() &&
             a.resultCount() == b.resultCount() &&
             llvm::all_of(llvm::seq(a.resultCount()), [&](unsigned i) { return sameType(a.result(i), b.result(i)); }) &&
             std::ranges::equal(a.operands(), b.operands(), sameUse) &&
             std::ranges::equal(a.successors(), b.successors(), sameEdge);
    };
    return std::ranges::equal(body.arguments(left), body.arguments(right), sameType) &&
           std::ranges::equal(body.ops(left), body.ops(right), sameOp);
  }

  bool merge(ArrayRef<Block> blocks) {
    const Block leader = blocks.front();
    // The operands that differ, by what each block has in their place.
    std::map<SmallVector<Value, 4>, Value> arguments;
    const bool edgesTakeMore = llvm::all_of(blocks, [&](Block block) {
      return llvm::all_of(state.cfg().predecessors(block),
                          [&](Edge edge) { return isBranch(body.terminator(edge.from)); });
    });
    for (const auto [place, op] : llvm::enumerate(body.ops(leader)))
      for (const auto [index, operand] : llvm::enumerate(body.operands(op))) {
        if (body.blockOf(operand) == leader) continue;
        SmallVector<Value, 4> column;
        for (const Block block : blocks) column.push_back(body.operands(body.ops(block)[place])[index]);
        if (llvm::all_equal(column)) continue;
        if (!edgesTakeMore) return false;
        Value& argument = arguments[column];
        if (!argument) {
          argument = body.addArgument(leader, body.type(operand), body.node(operand).location);
          for (const auto [block, value] : llvm::zip(blocks, column)) added[block].push_back(value);
        }
        operand = argument;
      }
    for (const Block block : blocks) targets[block] = leader;
    return true;
  }

  void redirectEdges() {
    const auto isMergedAway = [&](Block block) { return targets[block] && targets[block] != block; };
    for (const Block block : state.region.blocks()) {
      if (isMergedAway(block)) clearBlock(body, block);
      if (llvm::none_of(body.successors(block), [&](const Successor& edge) { return bool(targets[edge.block]); }))
        continue;
      editEdgeArguments(body.terminator(block), [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
        arguments.append(added[edge.block]);
        if (targets[edge.block]) edge.block = targets[edge.block];
      });
    }
    llvm::erase_if(body.data(state.region.id).blocks, isMergedAway);
  }

  RegionState state;
  Body& body;
  /// Whether other blocks use its values.
  IdMap<Block, bool> isOpen;
  IdMap<Value, uint32_t> numbers;
  IdMap<Block, Block> targets;
  /// What the edges into each merged block must pass as well.
  IdMap<Block, SmallVector<Value, 0>> added;
};

} // namespace

bool removeDeadValues(OpRef scope, bool withArguments, function_ref<bool(OpRef)> mayGo) {
  Body& body = *scope.region().body;
  Liveness liveness(body, withArguments, mayGo);
  liveness.scan(scope);
  liveness.finish();
  const auto isDead = [&](Value value) { return liveness.isDead(value); };
  bool changed = false;
  for (const Op op : liveness.doubtful)
    if (isDead(Value(op.index))) {
      body.erase(op);
      changed = true;
    }
  body.settle();
  if (!withArguments) return changed;
  for (const RegionRef region : liveness.branching) {
    const auto hasDeadArgument = [&](Block block) { return llvm::any_of(body.arguments(block), isDead); };
    if (llvm::none_of(region.blocks().drop_front(), hasDeadArgument)) continue;
    eraseBlockArguments(region, isDead);
    changed = true;
  }
  return changed;
}

bool mergeIdenticalBlocks(OpRef scope) {
  // Each round merges one more level of two equal chains.
  constexpr unsigned mostRounds = 16;
  bool changed = false;
  forEachRegion(scope, [&](RegionRef region) {
    const OpRef holder =
        region.body->data(region.id).parent ? (*region.body)[region.body->data(region.id).parent] : scope;
    for (unsigned round = 0; round < mostRounds && region.blocks().size() > 2 && !isConstruct(region); ++round) {
      if (!BlockMerger(holder, region).run()) break;
      changed = true;
    }
  });
  return changed;
}

bool dropRedundantArguments(OpRef scope) {
  Body& body = *scope.region().body;
  bool changed = false;
  forEachRegion(scope, [&](RegionRef region) {
    if (region.blocks().size() == 1 || hasHiddenEdges(region)) return;
    const Cfg cfg(region);
    for (const Block block : cfg.order().drop_front()) {
      const ArrayRef<Edge> edges = cfg.predecessors(block);
      if (!llvm::all_of(edges, [&](Edge edge) { return isBranch(body.terminator(edge.from)); })) continue;
      for (const Value argument : body.arguments(block)) {
        const Value first = passedAlong(body, edges[0], argument);
        if (!llvm::all_of(edges, [&](Edge edge) { return passedAlong(body, edge, argument) == first; })) continue;
        body.replace(argument, first);
        changed = true;
      }
    }
    eraseBlockArguments(region, [&](Value argument) { return body.resolve(argument) != argument; });
  });
  body.settle();
  return changed;
}

} // namespace skerry::mlir
