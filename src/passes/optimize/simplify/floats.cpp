// Rules for floats. Each keeps every result but a NaN's payload, unless the op's own fast-math flags allow otherwise.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

using ll::FastMath;

std::optional<double> numberOf(const Simplifier& simplifier, Value value) {
  const std::optional<uint64_t> bits = simplifier.constantOf(value);
  return bits ? std::optional(ll::toDouble(floatKind(simplifier.type(value)), *bits)) : std::nullopt;
}

/// An op of another kind with the same fast-math flags.
Value remake(Simplifier& simplifier, OpRef op, Opcode opcode, ArrayRef<Value> operands) {
  return simplifier.make(opcode, op.resultType(), operands, {{}, op.node().flags});
}

Value addOrSubtract(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  const bool isAdd = op.is(ll::FAdd);
  const auto isZero = [&](Value value, bool isNegative) {
    const std::optional<double> number = numberOf(simplifier, value);
    return number == 0 && (std::signbit(*number) == isNegative || allows(op, FastMath::nsz));
  };
  if (isZero(b, isAdd)) return a;
  if (!isAdd && isZero(a, true)) return remake(simplifier, op, ll::FNeg, {b});
  if (const OpRef negated = simplifier.definedBy(b, ll::FNeg))
    return remake(simplifier, op, isAdd ? ll::FSub : ll::FAdd, {a, negated.operand(0)});
  if (const OpRef negated = simplifier.definedBy(a, ll::FNeg); negated && isAdd)
    return remake(simplifier, op, ll::FSub, {b, negated.operand(0)});
  return {};
}

Value multiplyOrDivide(Simplifier& simplifier, OpRef op) {
  const std::optional<double> number = numberOf(simplifier, op.operand(1));
  if (!number) return {};
  if (*number == 1) return op.operand(0);
  if (*number == -1) return remake(simplifier, op, ll::FNeg, {op.operand(0)});
  if (op.is(ll::FMul)) return *number == 0 && allows(op, FastMath::nnan | FastMath::nsz) ? op.operand(1) : Value();

  constexpr unsigned normalClasses = 1U << 3 | 1U << 8;
  const FloatKind kind = floatKind(op.resultType());
  const uint64_t reciprocal = ll::fromDouble(kind, 1 / *number);
  int exponent = 0;
  const bool isPowerOfTwo = std::abs(std::frexp(*number, &exponent)) == 0.5;
  if ((ll::floatClass(kind, reciprocal) & normalClasses) == 0 || (!isPowerOfTwo && !allows(op, FastMath::arcp)))
    return {};
  return remake(simplifier, op, ll::FMul, {op.operand(0), simplifier.constant(op.resultType(), reciprocal)});
}

} // namespace

Value floatArithmetic(Simplifier& simplifier, OpRef op) {
  const OpRef inner = simplifier.body.definition(op.operand(0));
  switch (op.opcode()) {
  case ll::FAdd:
  case ll::FSub: return addOrSubtract(simplifier, op);
  case ll::FMul:
  case ll::FDiv: return multiplyOrDivide(simplifier, op);
  case ll::FNeg: return inner.is(ll::FNeg) ? inner.operand(0) : Value();
  case ll::FPTrunc: return inner.is(ll::FPExt) && inner.operandType(0) == op.resultType() ? inner.operand(0) : Value();
  case ll::FPExt:
    return inner.is(ll::FPExt) ? simplifier.make(ll::FPExt, op.resultType(), {inner.operand(0)}) : Value();
  case ll::IntrFabs:
    return inner.is(ll::FNeg) || inner.is(ll::IntrFabs) ? remake(simplifier, op, ll::IntrFabs, {inner.operand(0)})
                                                        : Value();
  case ll::IntrMinnum:
  case ll::IntrMaxnum:
  case ll::IntrMinimum:
  case ll::IntrMaximum: return op.operand(0) == op.operand(1) ? op.operand(0) : Value();
  default: return {};
  }
}

} // namespace skerry::rules
