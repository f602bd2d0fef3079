// Rewrites that make new ops: canonicalize's, and spirv-canonicalize-gl's.
#include "dialects/spirv/constructs.h"
#include "dialects/spirv/type_rules.h"
#include "passes/mlir/passes.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/fold.h"
#include "passes/spirv/passes.h"

#include <llvm/ADT/Sequence.h>

namespace skerry::spirv {
namespace {

Lanes constantLanes(OpRef op, unsigned operand) {
  return lanesOf(mlir::constantOf(op.body(), op.body().resolve(op.operand(operand))).value, op.operandType(operand));
}

bool combineChains(Builder& builder, OpRef op) {
  const OpRef inner = op.body().definition(op.operand(0));
  if (!inner.is(AccessChain) || inner == op || inner.discardableAttrs()) return false;
  SmallVector<Value, 8> operands(ArrayRef<Value>(inner.operands()));
  llvm::append_range(operands, op.operands().drop_front());
  return replaceWith(op, builder.add(AccessChain, op.resultType(), operands, op.attrs()).result());
}

bool invertComparison(Builder& builder, OpRef op) {
  constexpr std::pair<Opcode, Opcode> opposites[] = {{IEqual, INotEqual}, {LogicalEqual, LogicalNotEqual}};
  const OpRef inner = op.body().definition(op.operand(0));
  for (const auto& [one, other] : opposites)
    if (inner.is(one) || inner.is(other))
      return replaceWith(op, builder.emit(inner.is(one) ? other : one, op.resultType(), inner.operands()));
  return false;
}

/// Whether both are constants without a zero, and each of the first is a multiple of its counterpart.
bool areMultiples(const Lanes& numbers, const Lanes& divisors) {
  if (numbers.empty() || divisors.empty()) return false;
  return llvm::all_of(llvm::seq(std::max(numbers.size(), divisors.size())), [&](size_t i) {
    return laneAt(numbers, i) != 0 && laneAt(divisors, i) != 0 && laneAt(numbers, i) % laneAt(divisors, i) == 0;
  });
}

bool combineRemainders(Builder& builder, OpRef op) {
  const OpRef inner = op.body().definition(op.operand(0));
  if (!inner.is(UMod) || inner.resultType() != op.resultType()) return false;
  const Lanes first = constantLanes(inner, 1), second = constantLanes(op, 1);
  if (areMultiples(first, second))
    return replaceWith(op, builder.emit(UMod, op.resultType(), {inner.operand(0), op.operand(1)}));
  return areMultiples(second, first) && replaceWith(op, inner.result());
}

/// The sum or product at twice the width.
APInt extendedResult(OpRef op, const APInt& a, const APInt& b) {
  const unsigned width = 2 * a.getBitWidth();
  if (op.is(SMulExtended)) return a.sext(width) * b.sext(width);
  return op.is(UMulExtended) ? a.zext(width) * b.zext(width) : a.zext(width) + b.zext(width);
}

bool simplifyExtended(Builder& builder, OpRef op) {
  const Type pair = op.resultType(), type = op.operandType(0);
  const Lanes left = constantLanes(op, 0), right = constantLanes(op, 1);
  if (right == Lanes{0} && op.is(IAddCarry))
    return replaceWith(op, builder.emit(CompositeConstruct, pair, op.operands()));
  if (right == Lanes{0} || (right == Lanes{1} && op.is(UMulExtended) && left.empty())) {
    const Value zero = constantOfLanes(builder, type, {0});
    return replaceWith(op, builder.emit(CompositeConstruct, pair, {right.front() == 0 ? zero : op.operand(0), zero}));
  }
  if (left.empty() || right.empty()) return false;
  const unsigned width = bitWidth(scalarType(type));
  Lanes halves[2];
  for (size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
    const APInt whole = extendedResult(op, APInt(width, laneAt(left, i)), APInt(width, laneAt(right, i)));
    for (const unsigned half : {0, 1}) halves[half].push_back(whole.extractBitsAsZExtValue(width, half * width));
  }
  const Value members[] = {constantOfLanes(builder, type, halves[0]), constantOfLanes(builder, type, halves[1])};
  Value result = builder.emit(Undef, pair);
  for (const int32_t half : {0, 1})
    result = emitWith(builder, CompositeInsert, pair, {members[half], result}, indexList(op.context(), {half}));
  return replaceWith(op, result);
}

/// The block's store, if it has nothing else but a branch to `merge`.
OpRef onlyStoreOf(Body& body, Block block, Block merge) {
  const ArrayRef<Op> ops = body.ops(block);
  const bool fits = ops.size() == 2 && body.arguments(block).empty() && body[ops[0]].is(Store) &&
                    body[ops[1]].is(Branch) && body.successors(block).front().block == merge;
  return fits ? body[ops[0]] : OpRef();
}

bool selectStoredValue(Builder& builder, OpRef selection) {
  Body& body = selection.body();
  if (selection.region().blocks().size() != 4 || selection.resultCount() != 0) return false;
  const Block header = selection.region().entry(), merge = mergeBlockOf(selection);
  const OpRef branch = body.terminator(header);
  if (body.ops(header).size() != 1 || body.ops(merge).size() != 1 || !branch.is(BranchConditional)) return false;
  const OpRef first = onlyStoreOf(body, branch.successors()[0].block, merge);
  const OpRef second = onlyStoreOf(body, branch.successors()[1].block, merge);
  if (!first || !second || first.operand(0) != second.operand(0) || first.attrs() != second.attrs()) return false;
  const Type type = first.operandType(1);
  if (type != second.operandType(1) || !isScalarOrVector(type) || isCooperative(type)) return false;
  const Value chosen = builder.emit(Select, type, {branch.operand(0), first.operand(1), second.operand(1)});
  builder.add(Store, {}, {first.operand(0), chosen}, first.attrs());
  return true;
}

/// `condition ? ifLess : otherwise`, where the condition is `left < right` or `left <= right`.
struct OrderedChoice {
  Opcode comparison, clamp;
  Value left, right, ifLess, otherwise;
};

std::optional<OrderedChoice> asOrderedChoice(OpRef op) {
  constexpr std::pair<Opcode, Opcode> clamps[] = {{FOrdLessThan, GLFClamp}, {FOrdLessThanEqual, GLFClamp},
                                                  {SLessThan, GLSClamp},    {SLessThanEqual, GLSClamp},
                                                  {ULessThan, GLUClamp},    {ULessThanEqual, GLUClamp}};
  const OpRef condition = op.is(Select) ? op.body().definition(op.operand(0)) : OpRef();
  for (const auto& [comparison, clamp] : clamps)
    if (condition.is(comparison))
      return {{comparison, clamp, condition.operand(0), condition.operand(1), op.operand(1), op.operand(2)}};
  return std::nullopt;
}

bool formClamp(Builder& builder, OpRef op) {
  const std::optional<OrderedChoice> upper = asOrderedChoice(op);
  if (!upper || upper->left != upper->ifLess) return false;
  const auto clamp = [&](Value value, Value least, Value most) {
    return replaceWith(op, builder.emit(upper->clamp, op.resultType(), {value, least, most}));
  };
  const auto lowerAt = [&](Value value) {
    const std::optional<OrderedChoice> lower = asOrderedChoice(op.body().definition(value));
    const bool isMaximum = lower && lower->left == lower->otherwise && lower->right == lower->ifLess;
    return isMaximum && lower->comparison == upper->comparison ? lower : std::nullopt;
  };
  // raised = least < x ? x : least, and raised < most ? raised : most.
  if (const auto lower = lowerAt(upper->ifLess); lower && upper->right == upper->otherwise)
    return clamp(lower->right, lower->left, upper->right);
  // raised = x < least ? least : x, and most < x ? most : raised.
  const auto lower = lowerAt(upper->otherwise);
  return lower && upper->right == lower->left && clamp(lower->left, lower->right, upper->left);
}

} // namespace

bool applyCanonicalPattern(Builder& builder, OpRef op) {
  switch (op.opcode()) {
  case AccessChain: return combineChains(builder, op);
  case LogicalNot: return invertComparison(builder, op);
  case UMod: return combineRemainders(builder, op);
  case IAddCarry:
  case SMulExtended:
  case UMulExtended: return simplifyExtended(builder, op);
  case Selection: return selectStoredValue(builder, op);
  default: return false;
  }
}

void canonicalizeGl(OpRef root) { mlir::canonicalize(root, {.spirvPattern = formClamp}); }

} // namespace skerry::spirv
