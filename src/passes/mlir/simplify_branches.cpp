// The canonicalization patterns of the cf dialect's branches.
#include "dialects/arith/ops.ops.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/ub/ops.ops.h"
#include "passes/common/edit.h"
#include "passes/mlir/fold.h"
#include "passes/mlir/simplify_regions.h"

namespace skerry::mlir {
namespace {

class BranchSimplifier {
public:
  BranchSimplifier(OpRef scope, Body& body, PatternGate& gate) : body(body), gate(gate), blocks(body.blockCount()) {
    forEachOpInScope(scope, [&](OpRef op) {
      countEdges(op, 1);
      for (const Value operand : op.operands())
        if (body.isArgument(operand) && body.blockOf(operand) != op.block())
          blocks[body.blockOf(operand)].lendsArguments = true;
    });
  }

  void simplify(RegionRef region) {
    for (const Block block : region.blocks()) {
      unsigned forwardings = 0;
      while (gate.count(simplifyTerminator(block) || (forwardings++ < mostForwardings && skipEmptyBlocks(block))))
        changed = true;
    }
    llvm::erase_if(body.data(region.id).blocks, [&](Block block) { return blocks[block].isMerged; });
  }

  bool changed = false;

private:
  /// Empty blocks may form a cycle.
  static constexpr unsigned mostForwardings = 16;

  struct BlockFacts {
    uint32_t edgeCount = 0;
    uint32_t branchSum = 0; ///< Of the ids of the edges' ops, so that of the op if there is one edge.
    bool lendsArguments = false, isMerged = false;
  };

  void countEdges(OpRef branch, int sign) {
    for (const Successor& edge : branch.successors()) {
      blocks[edge.block].edgeCount += sign;
      blocks[edge.block].branchSum += sign * branch.id().index;
    }
  }

  /// The branch with the only edge into the block, if it is of this kind and tests the same value as `later`.
  OpRef earlierTest(OpRef later) {
    const BlockFacts& facts = blocks[later.block()];
    const OpRef earlier = facts.edgeCount == 1 ? body[Op(facts.branchSum)] : OpRef();
    const bool isSame = earlier.is(later.opcode()) && body.resolve(earlier.operand(0)) == later.operand(0);
    return isSame && earlier != later ? earlier : OpRef();
  }

  void replaceBranch(OpRef old, OpState& state) {
    countEdges(old, -1);
    countEdges(replaceTerminator(body, old.block()).add(state), 1);
  }

  bool keepEdge(OpRef old, size_t index) {
    OpState state(body.context(), cf::Br, old.location());
    state.addSuccessor(old.successors()[index].block, old.argumentsOf(old.successors()[index]));
    replaceBranch(old, state);
    return true;
  }

  static bool areSameEdge(OpRef branch, size_t first, size_t second) {
    const Successor a = branch.successors()[first], b = branch.successors()[second];
    return a.block == b.block && branch.argumentsOf(a) == branch.argumentsOf(b);
  }

  bool simplifyTerminator(Block block) {
    const OpRef branch = body.terminator(block);
    if (!branch) return false;
    body.resolveOperands(branch.id());
    if (branch.is(cf::Br)) return gate.allows() && mergeSuccessor(branch);
    if (branch.is(cf::Switch)) return gate.allows() && simplifySwitch(branch);
    return branch.is(cf::CondBr) && simplifyConditional(branch);
  }

  bool mergeSuccessor(OpRef branch) {
    const Block block = branch.block(), next = branch.successors()[0].block;
    const auto isFromNext = [&](Value value) { return body.blockOf(value) == next; };
    if (next == block || blocks[next].edgeCount != 1 || llvm::any_of(branch.operands(), isFromNext)) return false;
    for (const auto [argument, value] : llvm::zip(body.arguments(next), branch.operands()))
      body.replace(argument, value);
    Builder builder = replaceTerminator(body, block);
    for (const Op op : body.takeOps(next)) builder.keep(op);
    blocks[block].lendsArguments |= blocks[next].lendsArguments;
    blocks[next].isMerged = true;
    return true;
  }

  /// Whether the block soon leads into a cycle of blocks that only branch on.
  bool spinsForever(Block block) const {
    SmallVector<Block, mostForwardings> path;
    while (path.size() < mostForwardings && body.ops(block).size() == 1 && body.terminator(block).is(cf::Br)) {
      if (llvm::is_contained(path, block)) return true;
      path.push_back(block);
      block = body.successors(block)[0].block;
    }
    return false;
  }

  /// Sends each edge past a block that only branches on.
  bool skipEmptyBlocks(Block block) {
    const OpRef branch = body.terminator(block);
    if (!branch || dialectOf(branch.opcode()) != Dialect::cf) return false;
    if (!gate.allows(branch.is(cf::CondBr) ? "SimplifyPassThroughCondBranch" : "")) return false;
    const auto onwardBranch = [&](Block target) {
      const OpRef onward = body.terminator(target);
      const bool isEmpty = onward.is(cf::Br) && body.ops(target).size() == 1 && !blocks[target].lendsArguments;
      return isEmpty && target != block && !spinsForever(target) ? onward : OpRef();
    };
    if (llvm::none_of(branch.successors(), [&](const Successor& edge) { return bool(onwardBranch(edge.block)); }))
      return false;
    countEdges(branch, -1);
    editEdgeArguments(branch, [&](Successor& edge, SmallVectorImpl<Value>& arguments) {
      const OpRef onward = onwardBranch(edge.block);
      if (!onward) return;
      body.resolveOperands(onward.id());
      SmallVector<Value, 4> passed(onward.operands());
      for (Value& value : passed)
        if (body.isArgument(value) && body.blockOf(value) == edge.block) value = arguments[body.numberOf(value)];
      arguments.assign(passed);
      edge.block = onward.successors()[0].block;
    });
    countEdges(branch, 1);
    return true;
  }

  bool simplifyConditional(OpRef branch) {
    if (const auto truth = integerOf(body, branch.operand(0)); truth && gate.allows("SimplifyConstCondBranchPred"))
      return keepEdge(branch, truth->isZero());
    if (areSameEdge(branch, 0, 1) && gate.allows("SimplifyCondBranchIdenticalSuccessors")) return keepEdge(branch, 0);
    if (const OpRef earlier = earlierTest(branch);
        earlier && gate.allows("SimplifyCondBranchFromCondBranchOnSameCondition"))
      return keepEdge(branch, earlier.successors()[0].block == branch.block() ? 0 : 1);
    for (const unsigned side : {0, 1}) {
      const Block target = branch.successors()[side].block;
      if (body.ops(target).size() == 1 && body.terminator(target).is(ub::Unreachable) &&
          gate.allows("DropUnreachableCondBranch"))
        return keepEdge(branch, 1 - side);
    }
    if (!gate.allows("CondBranchTruthPropagation")) return false;
    const bool inTrue = propagateTruth(branch, true);
    return propagateTruth(branch, false) || inTrue;
  }

  /// A block that only this edge reaches knows the condition.
  bool propagateTruth(OpRef branch, bool truth) {
    const Block target = branch.successors()[truth ? 0 : 1].block;
    if (blocks[target].edgeCount != 1 || target == branch.block() || constantOf(body, branch.operand(0))) return false;
    Op known;
    for (const Op op : body.ops(target))
      for (Value& operand : body.operands(op)) {
        if (body.resolve(operand) != branch.operand(0)) continue;
        if (!known)
          known = body.create(arith::Constant, types::i1, {}, branch.location(), {boolAttr(body.context(), truth)});
        operand = Value(known.index);
      }
    if (known) body.insert(branch.block(), body.ops(branch.block()).size() - 1, known);
    return bool(known);
  }

  /// The value of the switch's edge number `edge`, which is not its default.
  static APInt caseOf(OpRef branch, size_t edge) { return elementBits(cf::SwitchOp(branch).caseValues(), edge - 1); }

  bool keepCase(OpRef branch, const APInt& value) {
    for (size_t edge = 1; edge < branch.successors().size(); ++edge)
      if (APInt::isSameValue(caseOf(branch, edge), value)) return keepEdge(branch, edge);
    return keepEdge(branch, 0);
  }

  bool dropCases(OpRef branch, function_ref<bool(size_t edge)> isDropped) {
    Context& context = body.context();
    OpState state(context, cf::Switch, branch.location());
    state.operands.push_back(branch.operand(0));
    SmallVector<Attr, 8> values;
    for (const auto [index, edge] : llvm::enumerate(branch.successors())) {
      if (index != 0 && isDropped(index)) continue;
      if (index != 0) values.push_back(integerAttr(context, branch.operandType(0), caseOf(branch, index)));
      state.addSuccessor(edge.block, branch.argumentsOf(edge));
    }
    if (state.successors.size() == branch.successors().size()) return false;
    if (values.empty()) return keepEdge(branch, 0);
    const Type type = vectorType(context, {static_cast<int64_t>(values.size())}, branch.operandType(0));
    state.attrs.set(cf::SwitchOp::Field::caseValues, denseElementsAttr(context, type, values));
    replaceBranch(branch, state);
    return true;
  }

  bool simplifySwitch(OpRef branch) {
    if (branch.successors().size() == 1) return keepEdge(branch, 0);
    if (!cf::SwitchOp(branch).caseValues().is(kind::DenseElements)) return false;
    if (const std::optional<APInt> value = integerOf(body, branch.operand(0))) return keepCase(branch, *value);
    if (dropCases(branch, [&](size_t edge) { return areSameEdge(branch, 0, edge); })) return true;
    const OpRef earlier = earlierTest(branch);
    if (!earlier || !cf::SwitchOp(earlier).caseValues().is(kind::DenseElements)) return false;
    DenseSet<APInt> excluded;
    for (size_t edge = 1; edge < earlier.successors().size(); ++edge) {
      if (earlier.successors()[edge].block == branch.block()) return keepCase(branch, caseOf(earlier, edge));
      excluded.insert(caseOf(earlier, edge));
    }
    return dropCases(branch, [&](size_t edge) { return excluded.contains(caseOf(branch, edge)); });
  }

  Body& body;
  PatternGate& gate;
  IdMap<Block, BlockFacts> blocks;
};

} // namespace

bool PatternGate::allows(std::string_view name) const {
  const auto isNamedBy = [&](llvm::StringRef label) {
    return label.consume_front("(anonymous namespace)::") && !name.empty() && label == llvm::StringRef(name);
  };
  return isOpen() && (options.enabledPatterns.empty() || llvm::any_of(options.enabledPatterns, isNamedBy)) &&
         llvm::none_of(options.disabledPatterns, isNamedBy);
}

bool simplifyBranches(OpRef scope, PatternGate& gate) {
  Body& body = *scope.region().body;
  BranchSimplifier simplifier(scope, body, gate);
  forEachRegion(scope, [&](RegionRef region) { simplifier.simplify(region); });
  body.settle();
  return simplifier.changed;
}

} // namespace skerry::mlir
