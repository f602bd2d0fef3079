// Checks of structured control flow, branches and returns.
#include "dialects/func/calls.h"
#include "dialects/spirv/constructs.h"
#include "dialects/spirv/structure.hooks.h"
#include "dialects/spirv/structure.ops.h"
#include "dialects/spirv/verify.h"

namespace skerry::spirv {
namespace {

bool branchesTo(Body& body, Block from, Block to) {
  return llvm::any_of(body.successors(from), [&](const Successor& edge) { return edge.block == to; });
}

/// The last block, and no other, ends the construct. `least` counts it too.
void verifyMergeBlock(OpRef op, size_t least, std::string_view others) {
  Body& body = op.body();
  const ArrayRef<Block> blocks = op.region().blocks();
  if (body.ops(blocks.back()).size() != 1 || !body.terminator(blocks.back()).is(Merge))
    fail(op, "needs a last block that holds only 'spirv.mlir.merge'");
  for (const Block block : blocks.drop_back())
    if (body.terminator(block).is(Merge)) fail(op, "may have 'spirv.mlir.merge' only in its last block");
  if (blocks.size() < least) fail(op, "needs {} before its merge block", others);
}

void verifyPassed(OpRef op, size_t count, function_ref<Type(unsigned)> typeAt) {
  if (op.operands().size() != count) fail(op, "passes {} values, where {} are needed", op.operands().size(), count);
  for (unsigned i = 0; i < count; ++i) requireType(op, "each value", op.operandType(i), typeAt(i));
}

bool isSwitch(OpRef op) { return op.is(Selection) && op.body().terminator(op.region().entry()).is(Switch); }

} // namespace

OpRef enclosingFunction(OpRef op) {
  for (OpRef outer = op.parent(); outer && !outer.has(SymbolTable); outer = outer.parent())
    if (outer.has(FunctionLike)) return outer;
  fail(op, "must be inside a function");
}

OpRef constructLeftBy(OpRef exit) {
  OpRef outer = exit.parent();
  while (outer.is(Selection) && !(exit.is(SwitchBreak) && isSwitch(outer))) outer = outer.parent();
  return outer.is(exit.is(SwitchBreak) ? Selection : Loop) ? outer : OpRef();
}

Block targetOf(OpRef exit) {
  const OpRef construct = constructLeftBy(exit);
  return exit.is(LoopContinue) ? continueBlockOf(construct) : mergeBlockOf(construct);
}

void verifyInFunction(OpRef op) { enclosingFunction(op); }

void verifyInGraph(OpRef op) {
  if (!op.parent().is(ARMGraph)) fail(op, "must be directly inside a 'spirv.ARM.Graph'");
}

void verifyReturn(OpRef op) {
  // MLIR also lets these end the functions of other dialects, whose results they need not match.
  const OpRef function = enclosingFunction(op);
  if (function.is(Func) || function.is(ARMGraph))
    func::verifyOperandTypes(op, op.operands(), functionResults(function.attr(Common::FunctionType).asType()));
}

void verifySelection(OpRef op) {
  if (!op.region().empty()) verifyMergeBlock(op, 2, "a header");
}

void verifyLoop(OpRef op) {
  if (op.region().empty()) return;
  verifyMergeBlock(op, 4, "an entry, a header and a continue block");
  Body& body = op.body();
  const ArrayRef<Block> blocks = op.region().blocks();
  const Block header = blocks[1];
  if (body.ops(blocks[0]).size() != 1 || !body.terminator(blocks[0]).is(Branch) || !branchesTo(body, blocks[0], header))
    fail(op, "needs a first block that only branches to the second");
  if (op.attr(continueConstructAttr)) {
    if (llvm::count_if(blocks.drop_front(2), [&](Block block) { return branchesTo(body, block, header); }) != 1 ||
        branchesTo(body, header, header))
      fail(op, "needs exactly one block that branches back to its header");
    return;
  }
  if (!branchesTo(body, continueBlockOf(op), header))
    fail(op, "needs its last block but one, the continue block, to branch to its header");
  for (const Block block : blocks.drop_front().drop_back(2))
    if (branchesTo(body, block, header)) fail(op, "may branch back to its header only from its continue block");
}

void verifyMerge(OpRef op) {
  const OpRef construct = op.parent();
  if (!construct.is(Selection) && !construct.is(Loop)) fail(op, "must be directly inside a selection or a loop");
  verifyPassed(op, construct.resultCount(), [&](unsigned i) { return construct.resultType(i); });
}

void verifyExit(OpRef op) {
  if (!constructLeftBy(op)) fail(op, "must be inside a {}", op.is(SwitchBreak) ? "switch" : "loop");
  const ArrayRef<Value> parameters = op.body().arguments(targetOf(op));
  verifyPassed(op, parameters.size(), [&](unsigned i) { return op.body().type(parameters[i]); });
}

void verifyBranchWeights(OpRef op) {
  const Attr weights = BranchConditionalOp(op).branchWeights();
  if (!weights) return;
  if (weights.children().size() != 2) fail(op, "needs two branch weights, but has {}", weights.children().size());
  if (weights.child(0).value() == 0 && weights.child(1).value() == 0) fail(op, "needs a branch weight above zero");
}

} // namespace skerry::spirv
