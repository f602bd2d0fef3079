#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

/// The struct that an llvm.intr.*.with.overflow gives.
Value withOverflowFlag(Simplifier& simplifier, Type type, Value value, bool overflowed) {
  const Value poison = simplifier.make(ll::Poison, type), flag = simplifier.constant(types::i1, overflowed ? 1 : 0);
  return simplifier.build(
      [&](Builder& builder) { ll::insertValue(builder, ll::insertValue(builder, poison, value, {0}), flag, {1}); });
}

Value foldWide(Simplifier& simplifier, OpRef op) {
  constexpr unsigned widest = 1024; // Division is quadratic in the width.
  SmallVector<APInt, 2> operands;
  for (const Value operand : op.operands()) {
    if (!isInteger(simplifier.type(operand)) || simplifier.width(operand) > widest) return {};
    const std::optional<APInt> bits = ll::constantBits(simplifier.body, operand);
    if (!bits) return {};
    operands.push_back(*bits);
  }
  const Type type = op.resultType();
  const auto outcome = isInteger(type) && bitWidth(type) <= widest ? ll::evaluateWide(op, operands) : std::nullopt;
  if (!outcome || outcome->undefined) return {};
  if (outcome->poison) return simplifier.make(ll::Poison, type);
  return simplifier.build([&](Builder& builder) { ll::constantFromBits(builder, type, outcome->bits); });
}

/// For an op whose operands are all constants. One with undefined behaviour stays, for the executor to report.
Value fold(Simplifier& simplifier, OpRef op) {
  const std::optional<ll::ScalarOp> scalar = ll::ScalarOp::of(op);
  if (!scalar) return foldWide(simplifier, op);
  uint64_t bits[3] = {};
  for (const auto [index, operand] : llvm::enumerate(op.operands())) {
    const std::optional<uint64_t> constant = simplifier.constantOf(operand);
    if (!constant) return {};
    bits[index] = *constant;
  }
  const ll::Outcome outcome = evaluate(*scalar, {bits[0], bits[1], bits[2]});
  if (outcome.undefined || !isCorrectlyRounded(*scalar)) return {};
  const Type type = op.resultType();
  if (outcome.poison) return simplifier.make(ll::Poison, type);
  if (!type.is(ll::Struct)) return simplifier.constant(type, outcome.bits);
  return withOverflowFlag(simplifier, type, simplifier.constant(op.operandType(0), outcome.bits), outcome.overflowed);
}

Value applyToWords(Simplifier& simplifier, OpRef op) {
  switch (op.opcode()) {
  case ll::Add: return add(simplifier, op);
  case ll::Sub: return subtract(simplifier, op);
  case ll::Mul: return multiply(simplifier, op);
  case ll::UDiv:
  case ll::SDiv:
  case ll::URem:
  case ll::SRem: return divide(simplifier, op);
  case ll::IntrSmin:
  case ll::IntrSmax:
  case ll::IntrUmin:
  case ll::IntrUmax: return extreme(simplifier, op);
  case ll::And: return bitAnd(simplifier, op);
  case ll::Or: return bitOr(simplifier, op);
  case ll::Xor: return bitXor(simplifier, op);
  case ll::Shl:
  case ll::LShr:
  case ll::AShr: return shift(simplifier, op);
  case ll::ICmp: return compare(simplifier, op);
  case ll::Trunc: return truncate(simplifier, op);
  case ll::ZExt:
  case ll::SExt: return extend(simplifier, op);
  case ll::Freeze: return simplifier.constantOf(op.operand(0)) ? op.operand(0) : Value();
  default: return isFloat(op.resultType()) ? floatArithmetic(simplifier, op) : Value();
  }
}

Value applyToScalars(Simplifier& simplifier, OpRef op) {
  const MutableArrayRef<Value> operands = op.operands();
  if (operands.empty() || op.resultCount() != 1 || op.has(Reads | Writes | Allocates)) return {};
  const auto isConstant = [&](Value value) { return bool(simplifier.definedBy(value, ll::Constant)); };
  if (isConstant(operands[0])) {
    if (llvm::all_of(operands, isConstant))
      if (const Value folded = fold(simplifier, op)) return folded;
    if (operands.size() == 2 && op.has(Commutative)) std::swap(operands[0], operands[1]);
  }
  return ll::fitsInWord(op.resultType()) && ll::fitsInWord(op.operandType(0)) ? applyToWords(simplifier, op) : Value();
}

} // namespace

Value apply(Simplifier& simplifier, OpRef op) {
  switch (op.opcode()) {
  case ll::InsertValue: return {};
  case ll::ExtractValue: return extractValue(simplifier, op);
  case ll::ExtractElement: return extractElement(simplifier, op);
  case ll::InsertElement: return insertElement(simplifier, op);
  case ll::ShuffleVector: return shuffle(simplifier, op);
  case ll::Select: return select(simplifier, op);
  case ll::Gep: return address(simplifier, op);
  case ll::Load:
  case ll::Store: return access(simplifier, op);
  case ll::Trunc:
  case ll::ZExt:
  case ll::SExt:
  case ll::FPExt:
  case ll::FPTrunc: return op.operandType(0) == op.resultType() ? op.operand(0) : applyToScalars(simplifier, op);
  case ll::Bitcast:
  case ll::AddrSpaceCast:
  case ll::PtrToInt:
  case ll::IntToPtr: return reinterpret(simplifier, op);
  case ll::IntrExpect:
  case ll::IntrExpectWithProbability:
  case ll::IntrSsaCopy: return op.operand(0);
  default: return applyToScalars(simplifier, op);
  }
}

} // namespace skerry::rules
