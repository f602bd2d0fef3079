// cse: replaces an op by an equal one that dominates it, and removes the ops whose results were unused to begin with.
#include "ir/dominance.h"
#include "passes/common/value_table.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

class Eliminator {
public:
  Eliminator(OpRef scope, Body& body)
      : body(body), isUsed(body.nodeCount()), epochs(body.nodeCount()), dominatesHere(body.blockCount()) {
    forEachOpInScope(scope, [&](OpRef op) {
      for (const Value operand : op.operands()) isUsed[operand] = true;
    });
    ValueTable table(body, body.nodeCount());
    visitRegionsOf(scope, table);
    body.settle();
  }

private:
  void visitRegionsOf(OpRef holder, ValueTable& table) {
    for (unsigned i = 0; i < holder.regionCount(); ++i) {
      const RegionRef region = holder.region(i);
      SmallVector<Block, 16> path;
      const auto climbTo = [&](size_t depth) {
        while (path.size() > depth) dominatesHere[path.pop_back_val()] = false;
      };
      const auto enter = [&](Block block) {
        dominatesHere[path.emplace_back(block)] = true;
        visit(block, table);
      };
      if (region.blocks().size() <= 1 || hasHiddenEdges(region)) {
        // Only the entry is known to dominate.
        for (const Block block : region.blocks()) {
          enter(block);
          climbTo(1);
        }
      } else {
        const DominatorTree dominators{Cfg(region)};
        for (const Block block : dominators.preorder()) {
          climbTo(dominators.depth(block) - dominators.depth(region.entry()));
          enter(block);
        }
      }
      climbTo(0);
    }
  }

  void visit(Block block, ValueTable& table) {
    ++epoch;
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      const Behaviour behaviour = behaviourOf(op);
      if (behaviour != Behaviour::Writes) {
        simplify(op, behaviour, table);
        continue;
      }
      if (op.is(pseudo::Unregistered) && op.regionCount() != 0) {
        ValueTable inner(body, 0);
        visitRegionsOf(op, inner);
      } else if (!isBoundary(op) && !isSealed(op)) {
        visitRegionsOf(op, table);
      }
      ++epoch;
    }
  }

  void simplify(OpRef op, Behaviour behaviour, ValueTable& table) {
    if (llvm::none_of(llvm::seq(op.resultCount()), [&](unsigned i) { return isUsed[op.result(i)]; }))
      return body.erase(op.id());
    if (behaviour == Behaviour::Allocates) return;
    body.resolveOperands(op.id());
    epochs[op.id()] = epoch;
    const auto isAvailable = [&](OpRef earlier) {
      return behaviour == Behaviour::Reads ? epochs[earlier.id()] == epoch : dominatesHere[earlier.block()];
    };
    const OpRef equal = table.findOrAdd(op, isAvailable, {.commutes = commutes(op)});
    if (!equal) return;
    if (equal.location().attr == unknownLoc.id()) equal.node().location = op.location();
    for (unsigned i = 0; i < op.resultCount(); ++i) body.replace(op.result(i), equal.result(i));
    body.erase(op.id());
  }

  Body& body;
  IdMap<Value, bool> isUsed;
  /// Two reads see the same memory if they are in one epoch: a run of ops in a block, none of which writes.
  IdMap<Op, uint32_t> epochs;
  uint32_t epoch = 0;
  IdMap<Block, bool> dominatesHere;
};

} // namespace

void eliminateCommonSubexpressions(OpRef root) {
  forEachScope(root, [](OpRef scope, Body& body) { const Eliminator eliminator(scope, body); });
}

} // namespace skerry::mlir
