// Exact division and square root for a target that only estimates them, to about one unit in the last place. Each
// takes an estimate, measures its error in integers, and corrects it.
#include "dialects/llvm/internal.ops.h"
#include "passes/legalize/real.h"
#include "passes/legalize/steps.h"

namespace skerry::legal {
namespace {

using ll::ICmpPredicate;

constexpr int64_t fractionBits = 23, hiddenBit = 1 << fractionBits, bias = 127, infinity = 0xFF << fractionBits;

Real toFloat(Term integer) { return integer.cast(ll::SIToFP, types::f32); }
Term nearestInteger(Real x) { return x.apply(ll::IntrRint).cast(ll::FPToSI, types::i32); }
Real reciprocalOf(Real x) { return approximately(Real(x.of(1)) / x); }
Term exceeds(Term a, Term b) { return a.compare(ICmpPredicate::sgt, b).resize(32); }

struct Parts {
  explicit Parts(Real x) : bits(x.bits()), exponent(bits >> fractionBits & 0xFF) {
    significand = (bits & (hiddenBit - 1)) | hiddenBit;
  }
  Term isNormal() const { return (exponent - 1).isBelow(0xFE); }

  Term bits, exponent, significand;
};

/// Two to the integer's width, divided by it: never more, and right in its first 19 bits.
Term estimateInverse(Term divisor) {
  constexpr double word = 0x1p32, justBelowWord = word * (1 - 0x1p-20);
  const auto real = [](Term half) -> Real { return half.resize(32).cast(ll::UIToFP, types::f32); };
  const auto whole = [&](Real x) { return x.cast(ll::FPToUI, types::i32).resize(divisor.width()); };
  if (divisor.width() == 32) return whole(reciprocalOf(real(divisor)) * justBelowWord);
  const Real upper = real(divisor >> 32) * word, inWords = reciprocalOf(upper + real(divisor)) * justBelowWord;
  const Real high = inWords.apply(ll::IntrTrunc);
  const Term low = whole((inWords - high) * word);
  return whole(high) << 32 | low;
}

} // namespace

/// Each step of Newton's method doubles the inverse's good bits. The quotient is then at most 2 too small.
std::pair<Term, Term> divideByEstimate(Term dividend, Term divisor) {
  const unsigned width = divisor.width();
  const Term negated = -divisor;
  Term inverse = estimateInverse(divisor);
  for (unsigned goodBits = 16; goodBits < width; goodBits *= 2)
    inverse = inverse + inverse.apply(ll::UMulH, {negated * inverse});
  Term quotient = dividend.apply(ll::UMulH, {inverse}), remainder = dividend - quotient * divisor;
  for (unsigned step = 0; step < 2; ++step) {
    const Term less = remainder - divisor, fits = remainder.compare(ICmpPredicate::uge, divisor);
    quotient = quotient + fits.resize(width);
    remainder = width == 32 ? remainder.apply(ll::IntrUmin, {less}) : fits.select(less, remainder);
  }
  return {quotient, remainder};
}

/// No quotient of two floats lies halfway between two others.
Term divideExactly(Term dividend, Term divisor) {
  const Parts a(dividend), b(divisor);
  const Term isSmaller = a.significand.isBelow(b.significand).resize(32), scaled = a.significand << isSmaller;
  const Real inverse = reciprocalOf(toFloat(b.significand)), ratio = toFloat(scaled) * inverse;
  const Term wanted = scaled << fractionBits, rough = (ratio * double(hiddenBit)).cast(ll::FPToSI, types::i32);
  const Term close = rough + nearestInteger(toFloat(wanted - rough * b.significand) * inverse);
  const Term twiceRest = (wanted - close * b.significand) << 1, up = close + exceeds(twiceRest, b.significand);
  const Term nearest = up - exceeds(-b.significand, twiceRest);

  const Term difference = a.exponent - b.exponent, exponent = difference - isSmaller + (bias - 1);
  const Term bounded = exponent.apply(ll::IntrSmin, {exponent.constant(0xFE)});
  const Term finite = ((bounded << fractionBits) + nearest).apply(ll::IntrUmin, {exponent.constant(infinity)});
  const Term zero = finite.constant(0), magnitude = exponent.isNegative().select(zero, finite);
  const Term ordinary = (magnitude | ((a.bits ^ b.bits) & INT32_MIN)).fromBits(types::f32);
  // Beside a zero, an infinity or a NaN, only the sign of a normal number matters.
  const Term isDivisorNormal = b.isNormal(), sign = Real(Real(divisor).of(1)).withSignOf(divisor);
  const Real special = Real(dividend) * reciprocalOf(isDivisorNormal.select(sign, divisor));
  return special.unless(isDivisorNormal & a.isNormal(), ordinary);
}

Term rootExactly(Term x) {
  const Parts parts(x);
  const Term isOdd = ~parts.exponent & 1, scaled = parts.significand << isOdd, wanted = scaled << fractionBits;
  const Real root = approximately((toFloat(scaled) * double(hiddenBit)).apply(ll::IntrSqrt));
  const Term rough = root.cast(ll::FPToSI, types::i32);
  const Real halfError = toFloat(wanted - rough * rough) * 0.5;
  const Term close = rough + nearestInteger(halfError * reciprocalOf(root)), rest = wanted - close * close;
  const Term up = close + exceeds(rest, close), nearest = up - exceeds(close.constant(1) - close, rest);
  const Term ordinary = ((((parts.exponent + bias) >> 1) - 1) << fractionBits) + nearest;
  const Real special = approximately(x.apply(ll::IntrSqrt));
  const Term isPositiveNormal = (parts.bits - hiddenBit).isBelow(infinity - hiddenBit);
  return special.unless(isPositiveNormal, ordinary.fromBits(types::f32));
}

} // namespace skerry::legal
