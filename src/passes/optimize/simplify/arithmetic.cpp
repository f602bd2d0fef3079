// Rules for integer arithmetic. Constants move outwards, where they meet each other and end up in addresses.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

/// Whether `nsw` is worth more than moving a constant: it lets an address see through the index's sign extension.
bool needsSignedPromise(uint32_t promised, unsigned width) {
  return width < 64 && (promised & promise::noSignedWrap) != 0;
}

/// (x + C1) + C2
Value addConstants(Simplifier& simplifier, WithConstant inner, uint64_t constant, uint32_t promised) {
  const unsigned width = simplifier.width(inner.value);
  int64_t total = 0;
  promised &= inner.promised;
  if (llvm::AddOverflow(ll::toSigned(inner.constant, width), ll::toSigned(constant, width), total) != 0 ||
      !llvm::isIntN(width, total))
    promised &= ~promise::noSignedWrap;
  return simplifier.binary(ll::Add, inner.value, inner.constant + constant, promised);
}

/// (x + C) + y as (x + y) + C
Value moveConstantOut(Simplifier& simplifier, Value sum, Value other, uint32_t promised) {
  const WithConstant inner = simplifier.matchPlus(sum);
  if (!inner) return {};
  const unsigned width = simplifier.width(sum);
  promised &= inner.promised;
  const bool staysInRange = ll::toSigned(inner.constant, width) >= 0 &&
                            (simplifier.isNonNegative(inner.value) || simplifier.isNonNegative(other));
  if (!staysInRange) {
    if (needsSignedPromise(promised, width)) return {};
    promised &= ~promise::noSignedWrap;
  }
  return simplifier.binary(ll::Add, simplifier.binary(ll::Add, inner.value, other, promised), inner.constant, promised);
}

/// (x - y) + y, and (0 - x) + y
Value addToDifference(Simplifier& simplifier, Value difference, Value other) {
  const OpRef inner = simplifier.definedBy(difference, ll::Sub);
  if (!inner) return {};
  if (inner.operand(1) == other) return inner.operand(0);
  const std::optional<uint64_t> start = simplifier.constantOf(inner.operand(0));
  if (start == 0U) return simplifier.binary(ll::Sub, other, inner.operand(1));
  const std::optional<uint64_t> more = simplifier.constantOf(other);
  if (!start || !more) return {};
  return simplifier.binary(ll::Sub, simplifier.constant(simplifier.type(other), *start + *more), inner.operand(1));
}

Value divideByConstant(Simplifier& simplifier, OpRef op, uint64_t divisor) {
  const Value dividend = op.operand(0);
  const bool isRemainder = op.is(ll::URem) || op.is(ll::SRem);
  if (divisor == 1) return isRemainder ? simplifier.constant(op.resultType(), 0) : dividend;
  if (op.is(ll::URem) && simplifier.possibleBits(dividend) < divisor) return dividend;
  if (!std::has_single_bit(divisor)) return {};
  const uint64_t amount = std::countr_zero(divisor);
  if (op.is(ll::URem)) return simplifier.binary(ll::And, dividend, divisor - 1);
  if (op.is(ll::UDiv)) return simplifier.binary(ll::LShr, dividend, amount, op.node().flags);
  if (op.is(ll::SDiv) && promises(op, promise::exact) && simplifier.isNonNegative(op.operand(1)))
    return simplifier.binary(ll::AShr, dividend, amount, promise::exact);
  return {};
}

} // namespace

Value add(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  const std::optional<uint64_t> constant = simplifier.constantOf(b);
  if (constant == 0U) return a;
  if (constant == 1U && simplifier.isHere(a, Bound::BelowSignedMax)) op.node().flags |= promise::noSignedWrap;
  if (constant == 1U && simplifier.isHere(a, Bound::BelowUnsignedMax)) op.node().flags |= promise::noUnsignedWrap;
  const uint32_t promised = op.node().flags |= simplifier.known.provenNoWrap(op);
  if (const WithConstant inner = constant ? simplifier.matchPlus(a) : WithConstant())
    return addConstants(simplifier, inner, *constant, promised);
  for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (const Value simpler = addToDifference(simplifier, one, other)) return simpler;
    if (const Value simpler = moveConstantOut(simplifier, one, other, promised)) return simpler;
  }
  return joinShifts(simplifier, op);
}

Value subtract(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  if (const std::optional<uint64_t> constant = simplifier.constantOf(b)) {
    const bool canNegate = *constant != ll::signBit(simplifier.width(a));
    return simplifier.binary(ll::Add, a, -*constant, canNegate ? op.node().flags & promise::noSignedWrap : 0);
  }
  const WithConstant left = simplifier.matchPlus(a), right = simplifier.matchPlus(b);
  if ((left ? left.value : a) == (right ? right.value : b))
    return simplifier.constant(op.resultType(), left.constant - right.constant);
  if (const OpRef sum = simplifier.definedBy(a, ll::Add); sum && llvm::is_contained(sum.operands(), b))
    return sum.operand(sum.operand(0) == b ? 1 : 0);
  if (const OpRef difference = simplifier.definedBy(b, ll::Sub)) {
    if (difference.operand(0) == a) return difference.operand(1);
    if (simplifier.constantOf(difference.operand(0)) == 0U) return simplifier.binary(ll::Add, a, difference.operand(1));
  }
  op.node().flags |= simplifier.known.provenNoWrap(op);
  return {};
}

Value distribute(Simplifier& simplifier, OpRef op, uint64_t factor) {
  const WithConstant inner = simplifier.matchPlus(op.operand(0));
  if (!inner) return {};
  const unsigned width = simplifier.width(inner.value);
  uint32_t promised = op.node().flags & inner.promised;
  if (ll::toSigned(inner.constant, width) < 0 || ll::toSigned(factor, width) < 0 ||
      !simplifier.isNonNegative(inner.value)) {
    if (needsSignedPromise(promised, width)) return {};
    promised &= ~promise::noSignedWrap;
  }
  const Value scaled = simplifier.binary(op.opcode(), inner.value, op.operand(1), promised);
  return simplifier.binary(ll::Add, scaled, inner.constant * factor, promised);
}

Value multiply(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0);
  const unsigned width = simplifier.width(a);
  const uint32_t promised = op.node().flags |= simplifier.known.provenNoWrap(op);
  const std::optional<uint64_t> factor = simplifier.constantOf(op.operand(1));
  if (!factor) return {};
  if (*factor == 1) return a;
  if (*factor == ll::lowBits(width)) return simplifier.binary(ll::Sub, simplifier.constant(op.resultType(), 0), a);
  if (std::has_single_bit(*factor))
    return simplifier.binary(ll::Shl, a, std::countr_zero(*factor), *factor == ll::signBit(width) ? 0 : promised);
  if (const WithConstant inner = simplifier.match(a, ll::Mul); inner && !needsSignedPromise(promised, width))
    return simplifier.binary(ll::Mul, inner.value, inner.constant * *factor);
  return distribute(simplifier, op, *factor);
}

Value divide(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  const bool isSigned = op.is(ll::SDiv) || op.is(ll::SRem);
  const auto isNonNegative = [&](Value value) {
    return simplifier.isNonNegative(value) || simplifier.isHere(value, Bound::NonNegative);
  };
  if (isSigned && isNonNegative(a) && isNonNegative(b))
    return simplifier.binary(op.is(ll::SDiv) ? ll::UDiv : ll::URem, a, b, op.node().flags);
  if (const std::optional<uint64_t> divisor = simplifier.constantOf(b); divisor && simplifier.width(a) > 1)
    if (const Value simpler = divideByConstant(simplifier, op, *divisor)) return simpler;
  // No GPU divides in hardware, and 64 bits take several times as long as 32.
  if (isSigned || simplifier.width(a) <= 32 || (simplifier.possibleBits(a) | simplifier.possibleBits(b)) > UINT32_MAX)
    return {};
  const Value dividend = simplifier.cast(ll::Trunc, a, types::i32), divisor = simplifier.cast(ll::Trunc, b, types::i32);
  return simplifier.cast(ll::ZExt, simplifier.binary(op.opcode(), dividend, divisor, op.node().flags), op.resultType());
}

Value extreme(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  if (a == b) return a;
  const unsigned width = simplifier.width(a);
  const auto isAtMost = [&](KnownBits low, KnownBits high) {
    return op.is(ll::IntrSmin) || op.is(ll::IntrSmax) ? low.signedMax(width) <= high.signedMin(width)
                                                      : low.possible(width) <= high.ones;
  };
  const bool isMinimum = op.is(ll::IntrSmin) || op.is(ll::IntrUmin);
  if (isAtMost(simplifier.known[a], simplifier.known[b])) return isMinimum ? a : b;
  if (isAtMost(simplifier.known[b], simplifier.known[a])) return isMinimum ? b : a;
  return {};
}

} // namespace skerry::rules
