// Floating-point ops in terms of simpler ones. Every expansion is exact.
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/steps.h"

#include <llvm/ADT/FloatingPointMode.h>

namespace skerry::legal {
namespace {

using ll::FCmpPredicate;
using ll::ICmpPredicate;
using ll::isNativeFloat;

bool isHalf(Type type) { return type == types::f16 || type == types::bf16; }

Term bitsOf(Term x) { return x.asBits(x.width()); }
Term magnitudeOf(Term bits) { return bits & bits.constant(APInt::getSignedMaxValue(bits.width())); }
Term signMask(Term bits) { return bits.constant(APInt::getSignMask(bits.width())); }
Term isNan(Term x) { return x.compare(FCmpPredicate::uno, x); }

/// Rounding first to f32 and then to 16 bits changes nothing for +, -, *, / and sqrt, nor does f64 for f16's fma.
Term computeIn(Type wider, const Expansion& expansion) {
  const OpRef op = expansion.op;
  SmallVector<Value, 3> operands;
  for (unsigned i = 0; i < op.operands().size(); ++i)
    operands.push_back(expansion.operand(i).cast(ll::FPExt, wider).value);
  const bool givesFloat = isFloat(op.resultType());
  const OpRef wide = expansion.builder.add(op.opcode(), givesFloat ? wider : op.resultType(), operands, op.attrs());
  return Term(expansion.builder, wide.result()).cast(ll::FPTrunc, op.resultType());
}

Term changeSign(Opcode opcode, Term x, Term signSource) {
  const Term bits = bitsOf(x);
  if (opcode == ll::FNeg) return (bits ^ signMask(bits)).fromBits(x.type());
  const Term magnitude = magnitudeOf(bits);
  if (opcode == ll::IntrFabs) return magnitude.fromBits(x.type());
  const Term sign = bitsOf(signSource);
  return (magnitude | (sign & signMask(sign))).fromBits(x.type());
}

/// Orders -0 before +0. A NaN operand is ignored.
Term orderedExtreme(bool isMinimum, Term a, Term b) {
  const Term extreme = a.apply(isMinimum ? ll::IntrMinnum : ll::IntrMaxnum, {b});
  const Term aBits = bitsOf(a), bBits = bitsOf(b),
             tied = (isMinimum ? aBits | bBits : aBits & bBits).fromBits(a.type());
  return a.compare(FCmpPredicate::oeq, b).select(tied, extreme);
}

Term propagatingExtreme(bool isMinimum, Term a, Term b) {
  const Term extreme = orderedExtreme(isMinimum, a, b);
  const Term nan = a.constant(APInt(a.width(), ll::nanBits(floatKind(a.type()))));
  return a.compare(FCmpPredicate::uno, b).select(nan, extreme);
}

Term roundHalfAway(Term x) {
  const Term whole = x.apply(ll::IntrTrunc), fraction = x.apply(ll::FSub, {whole}).apply(ll::IntrFabs);
  const Term isHalfOrMore = fraction.compare(FCmpPredicate::oge, x.floatConstant(0.5)), one = x.floatConstant(1);
  return whole.apply(ll::FAdd, {isHalfOrMore.select(one, x.floatConstant(0)).apply(ll::IntrCopysign, {x})});
}

Term isInClasses(Term x, unsigned classes) {
  const FloatKind kind = floatKind(x.type());
  const auto infinity = static_cast<int64_t>(ll::infinityBits(kind)), quiet = static_cast<int64_t>(ll::nanBits(kind));
  const int64_t normal = int64_t(1) << ll::fractionWidth(kind), greatest = llvm::maxIntN(x.width());
  struct Range {
    unsigned positive, negative;
    int64_t first, last;
  };
  const Range ranges[] = {{llvm::fcPosZero, llvm::fcNegZero, 0, 0},
                          {llvm::fcPosSubnormal, llvm::fcNegSubnormal, 1, normal - 1},
                          {llvm::fcPosNormal, llvm::fcNegNormal, normal, infinity - 1},
                          {llvm::fcPosInf, llvm::fcNegInf, infinity, infinity},
                          {llvm::fcSNan, llvm::fcSNan, infinity + 1, quiet - 1},
                          {llvm::fcQNan, llvm::fcQNan, quiet, greatest}};
  const auto signsOf = [&](const Range& range) {
    return std::pair((classes & range.positive) != 0, (classes & range.negative) != 0);
  };
  const Term bits = bitsOf(x);
  Term result = integer(x.builder(), 1, 0);
  for (const Range* range = ranges; range != std::end(ranges); ++range) {
    const auto [positive, negative] = signsOf(*range);
    const int64_t first = range->first;
    while (range + 1 != std::end(ranges) && signsOf(range[1]) == signsOf(*range)) ++range;
    if (!positive && !negative) continue;
    const Term tested = !negative ? bits : positive ? magnitudeOf(bits) : bits ^ signMask(bits);
    result = result | (tested - first).compare(ICmpPredicate::ule, range->last - first);
  }
  return result;
}

/// Rounds the top word, with a sticky bit for the rest, and scales that.
Term fromWideInteger(const Expansion& expansion, Term x, bool isSigned) {
  const Type type = expansion.type(), scaleType = type == types::f64 || x.width() > 128 ? types::f64 : types::f32;
  const unsigned word = expansion.target.wordBits, fraction = ll::fractionWidth(floatKind(scaleType));
  if (ll::fractionWidth(floatKind(type)) + 3 > word) expansion.reject();
  const Term sign = isSigned ? x.signFill() : x.constant(0), magnitude = (x ^ sign) - sign;
  const Term zeros = countLeadingZeros(magnitude).resize(32), spare = zeros.constant(x.width() - word) - zeros;
  const Term exponent = spare.apply(ll::IntrSmax, {spare.constant(0)}), distance = exponent.resize(x.width());
  const Term top = magnitude >> distance, sticky = (top << distance).differsFrom(magnitude).resize(word);
  const Term rounded = (top.resize(word) | sticky).cast(ll::UIToFP, type).cast(ll::FPExt, scaleType);
  const int64_t bias = APFloat::semanticsMaxExponent(floatSemantics(scaleType));
  const Term biased = exponent.apply(ll::IntrSmin, {exponent.constant(bias)}) + bias;
  const Term scale = (biased.resize(bitWidth(scaleType)) << fraction).fromBits(scaleType);
  const Term result = rounded.apply(ll::FMul, {scale}).cast(ll::FPTrunc, type);
  if (!isSigned) return result;
  const Term negated = result.apply(ll::FNeg);
  return x.isNegative().select(negated, result);
}

Term toWideInteger(Term x, unsigned width) {
  if (isHalf(x.type())) x = x.cast(ll::FPExt, types::f32);
  const int64_t fraction = ll::fractionWidth(floatKind(x.type())), unit = int64_t(1) << fraction;
  const int64_t bias = APFloat::semanticsMaxExponent(floatSemantics(x.type()));
  const Term bits = bitsOf(x), significand = (bits & (unit - 1)) | unit;
  const Term exponent = (magnitudeOf(bits) >> fraction) - (bias + fraction), zero = bits.constant(0);
  const Term down = (-exponent).apply(ll::IntrSmax, {zero}).apply(ll::IntrSmin, {bits.constant(fraction + 1)});
  const Term up = exponent.apply(ll::IntrSmax, {zero}).resize(width), magnitude = (significand >> down).resize(width)
                                                                                  << up;
  const Term sign = bits.signFill().resize(width, true);
  return (magnitude ^ sign) - sign;
}

Term toIntegerSaturating(Term x, Type type, bool isSigned) {
  const unsigned width = bitWidth(scalarType(type));
  const APInt least = isSigned ? APInt::getSignedMinValue(width) : APInt::getZero(width), greatest = ~least;
  const auto bound = [&](const APInt& limit) {
    APFloat number(floatSemantics(scalarType(x.type())));
    number.convertFromAPInt(limit, isSigned, APFloat::rmTowardZero);
    return x.constant(number.bitcastToAPInt());
  };
  Term result = x.cast(isSigned ? ll::FPToSI : ll::FPToUI, type);
  const Term isLow = x.compare(FCmpPredicate::olt, bound(least)),
             isHigh = x.compare(FCmpPredicate::ogt, bound(greatest));
  result = isLow.select(result.constant(least), result);
  result = isHigh.select(result.constant(greatest), result);
  const Term zero = result.constant(0);
  return isNan(x).select(zero, result);
}

Replacement expandConstrained(const Expansion& expansion, Opcode plain) {
  const auto mode = static_cast<ll::RoundingMode>(expansion.op.number(Common::RoundingMode));
  if (plain != ll::FPExt && mode != ll::RoundingMode::tonearest && mode != ll::RoundingMode::dynamic)
    return std::nullopt;
  return expansion.operand(0).cast(plain, expansion.type());
}

Replacement expandConversion(const Expansion& expansion) {
  const Term x = expansion.operand(0);
  const Type type = expansion.type();
  switch (expansion.op.opcode()) {
  case ll::SIToFP:
  case ll::UIToFP:
    if (!isNativeFloat(type) || !isWide(x.type(), expansion.target)) return std::nullopt;
    return fromWideInteger(expansion, x, expansion.op.is(ll::SIToFP));
  case ll::FPToSI:
  case ll::FPToUI:
    if (!isNativeFloat(x.type()) || !isWide(type, expansion.target)) return std::nullopt;
    return toWideInteger(x, bitWidth(type));
  case ll::IntrLround:
  case ll::IntrLlround: return x.apply(ll::IntrRound).cast(ll::FPToSI, type);
  case ll::IntrLrint:
  case ll::IntrLlrint: return x.apply(ll::IntrRint).cast(ll::FPToSI, type);
  case ll::IntrConstrainedFpext: return expandConstrained(expansion, ll::FPExt);
  case ll::IntrConstrainedFptrunc: return expandConstrained(expansion, ll::FPTrunc);
  case ll::IntrConstrainedSitofp: return expandConstrained(expansion, ll::SIToFP);
  case ll::IntrConstrainedUitofp: return expandConstrained(expansion, ll::UIToFP);
  default: return std::nullopt;
  }
}

} // namespace

Replacement expandFloat(const Expansion& expansion) {
  const OpRef op = expansion.op;
  if (op.operands().empty()) return std::nullopt;
  if (const Replacement converted = expandConversion(expansion)) return converted;
  const Term a = expansion.operand(0), b = expansion.operand(std::min<size_t>(1, op.operands().size() - 1));
  if (!isNativeFloat(a.type())) return std::nullopt;
  switch (op.opcode()) {
  case ll::FNeg:
  case ll::IntrFabs:
  case ll::IntrCopysign: return changeSign(op.opcode(), a, b);
  case ll::IntrIsFpclass: return isInClasses(a, op.number(ll::IntrIsFpclassOp::Field::bit));
  case ll::IntrFmuladd: return a.apply(ll::FMul, {b}).apply(ll::FAdd, {expansion.operand(2)});
  case ll::IntrFma: return a.type() == types::f16 ? Replacement(computeIn(types::f64, expansion)) : std::nullopt;
  default: break;
  }
  if (isHalf(a.type()) && op.has(Elementwise) && a.type() == b.type() &&
      (op.is(ll::FCmp) || op.resultType() == a.type()))
    return computeIn(types::f32, expansion);
  switch (op.opcode()) {
  case ll::IntrMinimum:
  case ll::IntrMaximum: return propagatingExtreme(op.is(ll::IntrMinimum), a, b);
  case ll::IntrRound: return roundHalfAway(a);
  case ll::FDiv:
  case ll::IntrSqrt:
    if (!expansion.target.hasOnlyEstimates || a.type() != types::f32) return std::nullopt;
    return op.is(ll::FDiv) ? divideExactly(a, b) : rootExactly(a);
  default: return std::nullopt;
  }
}

Replacement expandNamedIntrinsic(const Expansion& expansion) {
  const auto call = expansion.op.as<ll::CallIntrinsicOp>();
  if (!call) return std::nullopt;
  const auto is = [&](std::string_view base, size_t operands) {
    llvm::StringRef name = call.intrin().bytes();
    return name.consume_front(base) && (name.empty() || name[0] == '.') && call.args().size() == operands;
  };
  const Type type = call.resultType();
  if (!type) return is("llvm.donothing", 0) || is("llvm.sideeffect", 0) ? Replacement(Term()) : std::nullopt;
  if (call.args().empty()) return std::nullopt;
  const Term x = expansion.operand(0);
  if (is("llvm.objectsize", 4) && isInteger(type))
    return integer(expansion.builder, bitWidth(type), expansion.operand(1).isZero() ? -1 : 0);
  if (is("llvm.convert.from.fp16", 1) && x.type() == types::i16 && isNativeFloat(type))
    return x.fromBits(types::f16).cast(ll::FPExt, type);
  if (!isNativeFloat(scalarType(x.type()))) return std::nullopt;
  if (is("llvm.convert.to.fp16", 1) && type == types::i16) return bitsOf(x.cast(ll::FPTrunc, types::f16));
  if (isInteger(scalarType(type)) && laneCount(type) == laneCount(x.type()) &&
      (is("llvm.fptosi.sat", 1) || is("llvm.fptoui.sat", 1)))
    return toIntegerSaturating(x, type, is("llvm.fptosi.sat", 1));
  if (llvm::any_of(call.args(), [&](Value value) { return call.body().type(value) != type; })) return std::nullopt;
  if (is("llvm.arithmetic.fence", 1)) return x;
  if (is("llvm.canonicalize", 1)) return x.apply(ll::FMul, {x.floatConstant(1)});
  if (!is("llvm.minimumnum", 2) && !is("llvm.maximumnum", 2)) return std::nullopt;
  const auto extreme = [&](Term a, Term b) { return orderedExtreme(is("llvm.minimumnum", 2), a, b); };
  if (!isVector(type)) return extreme(x, expansion.operand(1));
  return makeVector(expansion.builder, type, [&](unsigned i) {
    const Term first = x.lane(i);
    return extreme(first, expansion.operand(1).lane(i));
  });
}

} // namespace skerry::legal
