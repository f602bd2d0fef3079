#include "targets/spirv/exact_floats.h"

#include "dialects/llvm/float_bits.h"
#include "passes/legalize/steps.h"
#include "passes/opencl/primitives.h"
#include "targets/spirv/target.h"

namespace skerry::spirv {
namespace {

using legal::Real;
using legal::Term;
using ll::ICmpPredicate;
using llvm::RoundingMode;
using opencl::approximately;

struct Format {
  explicit Format(Type type)
      : width(bitWidth(type)), word(std::max(width, 32U)), fraction(ll::fractionWidth(floatKind(type))),
        precision(fraction + 1), bias(APFloat::semanticsMaxExponent(floatSemantics(type))),
        infinity(static_cast<int64_t>(ll::infinityBits(floatKind(type)))) {}

  unsigned width, word;
  int64_t fraction, precision, bias, infinity;
};

Term atLeast(Term x, int64_t bound) { return x.apply(ll::IntrSmax, {x.constant(bound)}); }
Term atMost(Term x, int64_t bound) { return x.apply(ll::IntrSmin, {x.constant(bound)}); }

/// A number that is finite and not zero is `significand * 2^exponent`, with the significand's top bit at `fraction`.
struct Parts {
  explicit Parts(Term x) {
    const Format format(x.type());
    const Term bits = x.asBits(format.width);
    isNegative = bits.isNegative();
    const Term magnitude = bits.resize(format.word) & llvm::maxIntN(format.width);
    isZero = magnitude.equals(0);
    isInfinite = magnitude.equals(format.infinity);
    isNan = magnitude.compare(ICmpPredicate::ugt, format.infinity);
    isOrdinary = (magnitude - 1).isBelow(format.infinity - 1);
    const Term scale = atLeast((magnitude >> format.fraction).resize(32), 1) - 1;
    const Term plain = magnitude - (scale.resize(format.word) << format.fraction);
    const Term shift = legal::countLeadingZeros(plain) - (format.word - format.precision);
    significand = plain << shift;
    exponent = scale - shift.resize(32) - (format.bias + format.fraction - 1);
  }

  Term isNegative, isZero, isInfinite, isNan, isOrdinary, significand, exponent;
};

Term withSign(Type type, Term magnitude, Term isNegative) {
  const unsigned width = bitWidth(type);
  return (magnitude.resize(width) | isNegative.resize(width) << (width - 1)).fromBits(type);
}

/// A NaN; or else an infinity; or else a zero.
Term special(Type type, Term isNan, Term isInfinite, Term isNegative) {
  const Term zero = legal::integer(isNan.builder(), bitWidth(type), 0), infinity = zero.constant(Format(type).infinity);
  const Term nan = zero.constant(APInt(zero.width(), ll::nanBits(floatKind(type))));
  return withSign(type, isNan.select(nan, isInfinite.select(infinity, zero)), isNegative);
}

/// The lowest bit also says whether any that fell off was set.
Term shiftRightSticky(Term x, Term distance) {
  const Term kept = x >> distance;
  return kept | (kept << distance).differsFrom(x).resize(x.width());
}

/// The float that is nearest to `significand * 2^exponent`, or next to it in the mode's direction. An inexact
/// significand has two bits more than the format, and a sticky one.
Term round(Type type, Term isNegative, Term significand, Term exponent,
           RoundingMode mode = RoundingMode::NearestTiesToEven) {
  const Format format(type);
  const int64_t word = format.word;
  significand = significand.resize(std::max(llvm::bit_ceil(significand.width()), format.word));
  const int64_t width = significand.width();
  const Term zeros = legal::countLeadingZeros(significand) & (width - 1);
  const Term top = shiftRightSticky(significand << zeros, significand.constant(width - word + 1)).resize(word);
  const Term field = exponent - zeros.resize(32) + (width - 1 + format.bias), zero = top.constant(0);

  // Two bits below the last are kept: the half, and the sticky one.
  const Term excess = atLeast(field.constant(1) - field, 0) + (word - 3 - format.precision);
  const Term guarded = shiftRightSticky(top, atMost(excess, word - 1).resize(word));
  const bool isDirected = mode == RoundingMode::TowardPositive || mode == RoundingMode::TowardNegative;
  const Term isAway = !isDirected                            ? isNegative.constant(mode != RoundingMode::TowardZero)
                      : mode == RoundingMode::TowardNegative ? isNegative
                                                             : ~isNegative;
  const Term increment = mode == RoundingMode::NearestTiesToEven   ? (guarded >> 2 & 1) + 1
                         : mode == RoundingMode::NearestTiesToAway ? zero.constant(2)
                                                                   : isAway.select(zero.constant(3), zero);
  const Term finite = ((atLeast(field, 1) - 1).resize(word) << format.fraction) + ((guarded + increment) >> 2);
  const Term largest = isAway.resize(word) + (format.infinity - 1);
  const Term magnitude = field.compare(ICmpPredicate::sgt, 2 * format.bias).select(largest, finite);
  return withSign(type, top.equals(0).select(zero, magnitude), isNegative);
}

Real roughQuotient(Real a, Real b) { return approximately(a / b); }

/// Vulkan promises f64 no more precision than f32, and each step of Newton's method doubles it.
unsigned refinements(Type type) { return type == types::f64 ? 2 : 0; }

/// The whole number of times that `step` goes into the small signed number `rest`, rounded to the nearest.
Term stepsIn(Term rest, Real step) {
  const Real steps = roughQuotient(rest.cast(ll::SIToFP, step.type()), step);
  return ordinarily(steps.apply(ll::IntrRint)).cast(ll::FPToSI, rest.type());
}

/// From the integer nearest to the true result, and what that leaves over: the result's floor and a sticky bit.
Term floorAndSticky(Term nearest, Term rest) {
  return (nearest + rest.signFill()) << 1 | rest.differsFrom(0).resize(rest.width());
}

} // namespace

// The guess is within 64 of the quotient, so its remainder fits a word though the dividend does not.
Term divideFloatsExactly(Term a, Term b) {
  const Type type = a.type();
  const int64_t shift = Format(type).precision + 2;
  const Parts x(a), y(b);
  const Real divisor = y.significand.cast(ll::UIToFP, type);
  const Real dividend = Real(x.significand.cast(ll::UIToFP, type)) * std::ldexp(1, static_cast<int>(shift));
  Real guess = roughQuotient(dividend, divisor);
  for (unsigned i = 0; i < refinements(type); ++i) guess = guess + roughQuotient(dividend - guess * divisor, divisor);
  const Term scaled = x.significand << shift;
  const auto restOf = [&](Term quotient) { return scaled - quotient * y.significand; };
  const Term rough = guess.cast(ll::FPToUI, scaled.type()), nearest = rough + stepsIn(restOf(rough), divisor);
  const Term isNegative = x.isNegative ^ y.isNegative, quotient = floorAndSticky(nearest, restOf(nearest));
  const Term result = round(type, isNegative, quotient, x.exponent - y.exponent - (shift + 1));
  const Term isNan = x.isNan | y.isNan | (x.isZero & y.isZero) | (x.isInfinite & y.isInfinite);
  const Term otherwise = special(type, isNan, x.isInfinite | y.isZero, isNegative);
  return (x.isOrdinary & y.isOrdinary).select(result, otherwise);
}

Term squareRootExactly(Term x) {
  const Type type = x.type();
  const int64_t shift = Format(type).precision + 3;
  const Parts parts(x);
  const Term isOdd = (parts.exponent - shift) & 1, even = parts.significand << isOdd.resize(parts.significand.width());
  const Real square = Real(even.cast(ll::UIToFP, type)) * std::ldexp(1, static_cast<int>(shift));
  Real guess = approximately(square.apply(ll::IntrSqrt));
  for (unsigned i = 0; i < refinements(type); ++i) {
    const Real error = square - guess * guess;
    guess = guess + roughQuotient(error, guess * 2);
  }
  const Term scaled = even.resize(64) << shift;
  const auto restOf = [&](Term root) { return scaled - root * root; };
  const Term rough = guess.cast(ll::FPToUI, even.type()).resize(64), error = restOf(rough);
  const Term nearest = rough + stepsIn(error, guess * 2);
  const Term exponent = (parts.exponent - isOdd - shift).shiftRightSigned(1) - 1;
  const Real result =
      round(type, parts.isZero.constant(0), floorAndSticky(nearest, restOf(nearest)).resize(x.width()), exponent);
  return result.unless(~parts.isOrdinary, x).unless(parts.isNegative & ~parts.isZero, NAN);
}

// Both terms start near the top of a word of twice the width. Bits of the lesser fall off only if little can cancel.
Term fuseExactly(Term a, Term b, Term c) {
  const Type type = a.type();
  const int64_t width = 2 * a.width(), precision = Format(type).precision, farBelow = -100'000;
  const int64_t productShift = width - 2 - 2 * precision, addendShift = width - 2 - precision;
  const Parts x(a), y(b), z(c);
  const Term wide = x.significand.resize(width), product = wide * y.significand.resize(width) << productShift;
  const Term addend = z.significand.resize(width) << addendShift, isProductNegative = x.isNegative ^ y.isNegative;
  const Term productExponent = x.exponent + y.exponent - productShift, least = z.exponent.constant(farBelow);
  const Term addendExponent = z.isZero.select(least, z.exponent - addendShift);

  const Term lead = productExponent - addendExponent, addendLeads = lead.isNegative();
  const Term distance = atMost(addendLeads.select(-lead, lead), width - 1).resize(width);
  const Term greater = addendLeads.select(addend, product),
             lesser = shiftRightSticky(addendLeads.select(product, addend), distance);
  const Term signedLesser = -lesser, sum = greater + (isProductNegative ^ z.isNegative).select(signedLesser, lesser);
  const Term flips = sum.isNegative(), magnitude = flips.select(-sum, sum);
  const Term sign = addendLeads.select(z.isNegative, isProductNegative) ^ flips, isNegative = sign & sum.differsFrom(0);
  const Term result = round(type, isNegative, magnitude, addendLeads.select(addendExponent, productExponent));

  const Term isInfinite = x.isInfinite | y.isInfinite, isZero = x.isZero | y.isZero;
  const Term cancels = isZero | (z.isInfinite & (isProductNegative ^ z.isNegative));
  const Term isNan = x.isNan | y.isNan | (isInfinite & cancels), isZeroNegative = isProductNegative & z.isNegative;
  const Term unusual = special(type, isNan, isInfinite, isInfinite.select(isProductNegative, isZeroNegative));
  const Term keepsAddend = z.isNan | (~(isNan | isInfinite) & ~z.isZero);
  const Term isUsual = x.isOrdinary & y.isOrdinary & (z.isOrdinary | z.isZero);
  return isUsual.select(result, keepsAddend.select(c, unusual));
}

Term scaleExactly(Term x, Term power) {
  constexpr int64_t beyondAnyRange = 4096;
  const Parts parts(x);
  const Term limited =
      atMost(atLeast(power.resize(std::max(power.width(), 32U), true), -beyondAnyRange), beyondAnyRange);
  return parts.isOrdinary.select(
      round(x.type(), parts.isNegative, parts.significand, parts.exponent + limited.resize(32)), x);
}

std::pair<Term, Term> splitExponent(Term x) {
  const Format format(x.type());
  const Parts parts(x);
  const Term fraction =
      withSign(x.type(), parts.significand + ((format.bias - 2) << format.fraction), parts.isNegative);
  const Term exponent = parts.exponent + format.precision;
  return {parts.isOrdinary.select(fraction, x), parts.isOrdinary.select(exponent, exponent.constant(0))};
}

Term convertFloatExactly(Term x, Type to, RoundingMode mode) {
  if (x.type() == types::f32 && to == types::bf16 && mode == RoundingMode::NearestTiesToEven) {
    const Term bits = x.asBits(32), rounded = bits + ((bits >> 16 & 1) + 0x7fff), quiet = bits | 0x400000;
    return (Real(x).isNan().select(quiet, rounded) >> 16).resize(16).fromBits(to);
  }
  const Parts parts(x);
  const Term result = round(to, parts.isNegative, parts.significand, parts.exponent, mode);
  return parts.isOrdinary.select(result, special(to, parts.isNan, parts.isInfinite, parts.isNegative));
}

Term convertIntegerExactly(Term x, bool isSigned, Type to, RoundingMode mode) {
  const Term isNegative = isSigned ? x.isNegative() : legal::integer(x.builder(), 1, 0);
  const Term magnitude = isSigned ? isNegative.select(-x, x) : x;
  return round(to, isNegative, magnitude, legal::integer(x.builder(), 32, 0), mode);
}

} // namespace skerry::spirv
