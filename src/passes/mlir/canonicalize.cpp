// canonicalize: folds ops, gathers constants at the start of their function, and simplifies regions, until nothing
// changes. Also reconcile-unrealized-casts, which is one of the folders taken further.
#include "dialects/builtin/ops.ops.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/func/ops.ops.h"
#include "passes/common/edit.h"
#include "passes/common/value_table.h"
#include "passes/mlir/fold.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"
#include "passes/mlir/simplify_regions.h"
#include "passes/spirv/fold.h"

namespace skerry::mlir {
namespace {

/// The constants of a region that none may leave. Those that start it stay; each other one goes to the very front.
class ConstantPool {
public:
  explicit ConstantPool(RegionRef region) : body(*region.body), entry(region.entry()), table(body, 16) {}

  /// Returns false if the op stays where it is.
  bool take(OpRef op) {
    if (const OpRef equal = findOrAdd(op)) {
      forgetPlace(equal);
      body.replace(op.result(), equal.result());
      body.erase(op.id());
      return true;
    }
    if (isAtStart) return false;
    if (op.block() != entry) forgetPlace(op);
    moved.push_back(op.id());
    return true;
  }

  void finish() {
    std::ranges::reverse(moved);
    body.insert(entry, 0, moved);
  }

  bool isAtStart = true;

private:
  OpRef findOrAdd(OpRef op) {
    // An llvm.mlir.zero of a number equals the llvm.mlir.constant 0.
    const Attr value = op.attrs().stored;
    const bool isZero = op.is(ll::Zero) || (op.is(ll::Constant) && (value.is(kind::Integer) || value.is(kind::Float)) &&
                                            typeOf(value) == op.resultType() && bitsOf(value).isZero());
    if (!isZero) return table.findOrAdd(op, [](OpRef) { return true; });
    const auto [place, isNew] = zeros.try_emplace(op.resultType(), op.id());
    return isNew ? OpRef() : body[place->second];
  }

  static void forgetPlace(OpRef op) { op.node().location = op.location().with(unknownLoc); }

  Body& body;
  Block entry;
  ValueTable table;
  llvm::SmallDenseMap<Type, Op, 8> zeros;
  SmallVector<Op, 16> moved;
};

/// One pass over a body's ops, in their order.
class Sweep {
public:
  Sweep(OpRef scope, Body& body, const CanonicalizeOptions& options, PatternGate& gate, bool poolsConstants)
      : body(body), folder(body),
        spirvPattern(options.spirvPattern ? options.spirvPattern : spirv::applyCanonicalPattern), gate(gate),
        poolsConstants(poolsConstants) {
    visitRegionsOf(scope, nullptr);
    body.settle();
  }

  bool changed() const { return folder.changed; }
  bool hasCfBranches = false, hasNestedRegions = false;
  /// Whether it has made ops, or met those whose patterns look further than their operands.
  bool mayFoldMore = false;

private:
  void visitRegionsOf(OpRef holder, ConstantPool* outer) {
    for (unsigned i = 0; i < holder.regionCount(); ++i) {
      const RegionRef region = holder.region(i);
      if (region.empty()) continue;
      std::optional<ConstantPool> own;
      ConstantPool& pool = outer && !isBoundary(holder) ? *outer : own.emplace(region);
      for (const Block block : region.blocks()) visit(block, pool);
      if (own) own->finish();
    }
  }

  void visit(Block block, ConstantPool& pool) {
    // The block is refilled in place. New ops are built at its end, and then moved.
    Builder builder(body, block);
    SmallVectorImpl<Op>& ops = body.data(block).ops;
    size_t kept = 0;
    for (size_t i = 0, count = ops.size(); i < count; ++i) {
      const OpRef op = body[ops[i]];
      if (op.has(ConstantLike)) {
        if (!poolsConstants || !pool.take(op)) ops[kept++] = op.id();
        continue;
      }
      pool.isAtStart = false;
      body.resolveOperands(op.id());
      if (!rewrite(builder, op, pool)) {
        ops[kept++] = op.id();
        continue;
      }
      const size_t added = ops.size() - count;
      mayFoldMore |= added != 0;
      if (kept + added > i + 1) {
        const size_t room = added + count - i;
        ops.insert(ops.begin() + i, room, op.id());
        i += room;
        count += room;
      }
      std::copy(ops.begin() + count, ops.end(), ops.begin() + std::exchange(kept, kept + added));
      ops.truncate(count);
    }
    ops.truncate(kept);
  }

  /// Returns true if the op is gone.
  bool rewrite(Builder& builder, OpRef op, ConstantPool& pool) {
    if (op.is(func::CallIndirect)) return gate.count(gate.allows() && callDirectly(builder, op));
    if (op.is(cf::Assert))
      return gate.count(gate.allows() && integerOf(body, op.operand(0)).value_or(APInt(1, 0)).isOne());
    hasCfBranches |= dialectOf(op.opcode()) == Dialect::cf;
    if (op.regionCount() != 0 && !op.has(Isolated)) {
      hasNestedRegions = true;
      if (!isSealed(op)) visitRegionsOf(op, &pool);
    }
    mayFoldMore |= isSpirv(op);
    if (hasFolder(op) && gate.isOpen() && folder.fold(builder, op)) return true;
    builder.location = op.location();
    if (!isSpirv(op) || !gate.count(gate.allows() && spirvPattern(builder, op))) return false;
    body.erase(op.id());
    return folder.changed = true;
  }

  bool callDirectly(Builder& builder, OpRef call) {
    const Constant callee = constantOf(body, call.operand(0));
    if (callee.opcode != func::Constant) return false;
    OpState state(body.context(), func::Call, call.location());
    state.attrs.set(func::CallOp::Field::callee, callee.value);
    llvm::append_range(state.operands, call.operands().drop_front());
    for (unsigned i = 0; i < call.resultCount(); ++i) state.resultTypes.push_back(call.resultType(i));
    const OpRef direct = builder.add(state);
    for (unsigned i = 0; i < call.resultCount(); ++i) body.replace(call.result(i), direct.result(i));
    body.erase(call.id());
    return folder.changed = true;
  }

  Body& body;
  Folder folder;
  bool (*spirvPattern)(Builder&, OpRef);
  PatternGate& gate;
  bool poolsConstants;
};

bool pruneBlocks(OpRef scope) {
  bool changed = false;
  forEachRegion(scope, [&](RegionRef region) {
    if (region.blocks().size() == 1 || isConstruct(region)) return;
    RegionState state(region);
    // A block whose address may be taken has to stay.
    const auto isTagged = [&](Block block) {
      return !state.cfg().isReachable(block) &&
             llvm::any_of(state.body.ops(block), [&](Op op) { return state.body[op].is(ll::BlockTag); });
    };
    if (llvm::none_of(region.blocks(), isTagged)) changed |= removeUnreachableBlocks(state);
  });
  return changed;
}

/// Whether each block but the first has an edge from one before it. Then all are reachable, and follow their
/// dominators.
bool isInForwardOrder(RegionRef region) {
  if (region.blocks().size() == 1) return true;
  BlockTable<bool> isReached(region, false);
  isReached[region.entry()] = true;
  for (const Block block : region.blocks()) {
    if (!isReached[block]) return false;
    for (const Successor& edge : region.body->successors(block)) isReached[edge.block] = true;
  }
  return true;
}

/// Returns whether another iteration may find more to do.
bool iterate(OpRef scope, Body& body, const CanonicalizeOptions& options) {
  const RegionSimplification regions = options.regions;
  PatternGate gate(options);
  const Sweep first(scope, body, options, gate, true);
  // A sweep that has met every definition before its uses leaves nothing for a second one to fold.
  const bool wasInOrder = scope.has(FunctionLike) && !first.hasNestedRegions && isInForwardOrder(scope.region());
  const bool isSettled = wasInOrder && !first.mayFoldMore && !first.hasCfBranches && !options.mustConverge;
  bool changed = first.changed() && !isSettled;
  if (!wasInOrder) pruneBlocks(scope);
  constexpr unsigned mostRounds = 16;
  for (unsigned round = 0; first.hasCfBranches && round < mostRounds; ++round) {
    removeDeadValues(scope, false);
    if (!simplifyBranches(scope, gate)) break;
    changed = true;
    const Sweep again(scope, body, options, gate, false);
  }
  const bool pruned = first.hasCfBranches && pruneBlocks(scope);
  const bool shrank = removeDeadValues(scope, regions != RegionSimplification::Disabled);
  changed |= first.hasCfBranches && (pruned || shrank);
  changed |= options.maxRewrites > 0 && !gate.isOpen();
  if (regions != RegionSimplification::Aggressive) return changed;
  changed |= mergeIdenticalBlocks(scope);
  return dropRedundantArguments(scope) || changed;
}

} // namespace

void canonicalize(OpRef root, const CanonicalizeOptions& options) {
  constexpr int64_t unlimited = 1000;
  forEachScope(root, [&](OpRef scope, Body& body) {
    for (int64_t left = options.maxIterations < 0 ? unlimited : options.maxIterations; left > 0; --left)
      if (!iterate(scope, body, options)) return;
    if (options.mustConverge) fail(scope, "still changes after {} iterations of canonicalize", options.maxIterations);
  });
}

void reconcileCasts(OpRef root) {
  constexpr unsigned longestChain = 256;
  forEachScope(root, [&](OpRef scope, Body& body) {
    const auto isCast = [](OpRef op) { return op.is(builtin::UnrealizedConversionCast); };
    forEachOpInScope(scope, [&](OpRef op) {
      if (const auto originals = isCast(op) ? undoneByCast(op, longestChain) : std::nullopt)
        for (const auto [index, original] : llvm::enumerate(*originals)) body.replace(op.result(index), original);
    });
    body.settle();
    removeDeadValues(scope, false, isCast);
  });
}

} // namespace skerry::mlir
