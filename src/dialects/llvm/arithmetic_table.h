// The one definition of each scalar op, as a constant table. `evaluate` calls through it; an executor can instead
// instantiate a loop over its lanes for each row, where `meanings[row].apply` is a constant and is inlined.
#pragma once

#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/internal.ops.h"
#include "dialects/llvm/intrinsics.ops.h"

namespace skerry::ll {
namespace meaning {

using Op = const ScalarOp&;
__extension__ using Signed128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

// Integers

/// The true result of an op when its operands are read as signed, and when they are read as unsigned.
struct Exact {
  Signed128 asSigned;
  Unsigned128 asUnsigned;

  uint64_t bits(unsigned width) const { return static_cast<uint64_t>(asUnsigned) & lowBits(width); }
  bool wrapsSigned(unsigned width) const { return asSigned != toSigned(bits(width), width); }
  bool wrapsUnsigned(unsigned width) const { return asUnsigned != bits(width); }
};
using ExactOp = Exact (*)(Op, Operands);

inline Signed128 wideSigned(Op op, uint64_t bits) { return toSigned(bits, op.width); }
inline Exact same(Op op, Operands x) { return {wideSigned(op, x.a), x.a}; }
inline Exact sum(Op op, Operands x) { return {wideSigned(op, x.a) + wideSigned(op, x.b), Unsigned128(x.a) + x.b}; }
inline Exact difference(Op op, Operands x) {
  return {wideSigned(op, x.a) - wideSigned(op, x.b), Unsigned128(x.a) - x.b};
}
inline Exact product(Op op, Operands x) { return {wideSigned(op, x.a) * wideSigned(op, x.b), Unsigned128(x.a) * x.b}; }
inline Exact shifted(Op op, Operands x) { return {wideSigned(op, x.a) << x.b % 64, Unsigned128(x.a) << x.b % 64}; }

template <ExactOp exact>
[[gnu::always_inline]] inline Outcome wrapping(Op op, Operands x) {
  const Exact result = exact(op, x);
  const unsigned width = op.resultWidth;
  return {result.bits(width),
          (op.noSignedWrap && result.wrapsSigned(width)) || (op.noUnsignedWrap && result.wrapsUnsigned(width))};
}

template <ExactOp exact, bool isSigned>
Outcome reporting(Op op, Operands x) {
  const Exact result = exact(op, x);
  return {.bits = result.bits(op.width),
          .overflowed = isSigned ? result.wrapsSigned(op.width) : result.wrapsUnsigned(op.width)};
}

template <ExactOp exact, bool isSigned>
Outcome saturating(Op op, Operands x) {
  const Exact result = exact(op, x);
  if (isSigned && result.wrapsSigned(op.width)) return {signBit(op.width) - (result.asSigned < 0 ? 0 : 1)};
  if (!isSigned && result.wrapsUnsigned(op.width)) return {exact == difference ? 0 : lowBits(op.width)};
  return {result.bits(op.width)};
}

template <Outcome (*inRange)(Op, Operands)>
[[gnu::always_inline]] inline Outcome shift(Op op, Operands x) {
  return x.b < op.width ? inRange(op, x) : Outcome{.poison = true};
}

template <bool isSigned>
Outcome shiftRight(Op op, Operands x) {
  const uint64_t bits = isSigned ? toSigned(x.a, op.width) >> x.b & lowBits(op.width) : x.a >> x.b;
  return {bits, op.exact && (x.a & lowBits(x.b)) != 0};
}

template <bool isSigned, bool isRemainder>
Outcome divide(Op op, Operands x) {
  if (x.b == 0 || (isSigned && x.a == signBit(op.width) && x.b == lowBits(op.width))) return {.undefined = true};
  const uint64_t quotient = isSigned ? toSigned(x.a, op.width) / toSigned(x.b, op.width) : x.a / x.b;
  const uint64_t remainder = (x.a - quotient * x.b) & lowBits(op.width);
  return {isRemainder ? remainder : quotient & lowBits(op.width), op.exact && remainder != 0};
}

template <ICmpPredicate predicate>
Outcome choose(Op op, Operands x) {
  return {holds(predicate, op.width, x.a, x.b) ? x.a : x.b};
}

template <ICmpPredicate less>
Outcome threeWay(Op op, Operands x) {
  return {holds(less, op.width, x.a, x.b) ? lowBits(op.resultWidth) : uint64_t(x.a != x.b)};
}

template <bool isLeft>
Outcome funnel(Op op, Operands x) {
  const uint64_t amount = x.c % op.width;
  const Unsigned128 both = Unsigned128(x.a) << op.width | x.b;
  return {static_cast<uint64_t>(both >> (isLeft ? op.width - amount : amount)) & lowBits(op.width)};
}

inline Outcome absolute(Op op, Operands x) {
  return {(toSigned(x.a, op.width) < 0 ? -x.a : x.a) & lowBits(op.width), op.detail != 0 && x.a == signBit(op.width)};
}
inline Outcome zeroCount(Op op, Operands x, unsigned count) { return {count, op.detail != 0 && x.a == 0}; }
inline Outcome resize(Op op, Operands x) { return {x.a & lowBits(op.resultWidth)}; }
inline Outcome first(Op /*op*/, Operands x) { return {x.a}; }

// Floats

/// Whether `nnan` or `ninf` rules the value out.
inline bool isExcluded(Op op, FloatKind kind, uint64_t bits) {
  return (op.noNans && isNan(kind, bits)) || (op.noInfinities && isInfinity(kind, bits));
}
[[gnu::always_inline]] inline bool hasExcludedOperand(Op op, Operands x) {
  return isExcluded(op, op.kind, x.a) || isExcluded(op, op.kind, x.b) || isExcluded(op, op.kind, x.c);
}
[[gnu::always_inline]] inline Outcome floatResult(Op op, Operands x, uint64_t bits) {
  return {bits, (op.noNans || op.noInfinities) && (hasExcludedOperand(op, x) || isExcluded(op, op.resultKind, bits))};
}

template <double (*function)(double)>
Outcome unary(Op op, Operands x) {
  return floatResult(op, x, fromDouble(op.resultKind, function(toDouble(op.kind, x.a))));
}
template <double (*function)(double, double)>
[[gnu::always_inline]] inline Outcome binary(Op op, Operands x) {
  return floatResult(op, x, fromDouble(op.kind, function(toDouble(op.kind, x.a), toDouble(op.kind, x.b))));
}
template <double (*function)(double, int)>
Outcome withExponent(Op op, Operands x) {
  const auto exponent = static_cast<int>(std::clamp<int64_t>(toSigned(x.b, op.detail), INT32_MIN, INT32_MAX));
  return floatResult(op, {x.a}, fromDouble(op.kind, function(toDouble(op.kind, x.a), exponent)));
}

inline double itself(double a) { return a; }
inline double plus(double a, double b) { return a + b; }
inline double minus(double a, double b) { return a - b; }
inline double times(double a, double b) { return a * b; }
inline double over(double a, double b) { return a / b; }
inline double powerOfTen(double a) { return std::pow(10.0, a); }
inline double integerPower(double a, int b) { return std::pow(a, b); }

/// Negative zero is below positive zero.
template <bool isMaximum, bool keepsNan>
double extreme(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == keepsNan ? a : b;
  return (a == b ? std::signbit(a) : a < b) == isMaximum ? b : a;
}

inline Outcome withSign(Op op, Operands x, uint64_t sign) {
  return floatResult(op, x, magnitudeBits(op.kind, x.a) | (sign & signBit(op.width)));
}
[[gnu::always_inline]] inline Outcome fused(Op op, Operands x) {
  return floatResult(op, x, fusedMultiplyAdd(op.kind, x.a, x.b, x.c));
}
[[gnu::always_inline]] inline Outcome compareFloats(Op op, Operands x) {
  return {holds(FCmpPredicate(op.detail), toDouble(op.kind, x.a), toDouble(op.kind, x.b)), hasExcludedOperand(op, x)};
}

template <bool isSigned>
Outcome toFloat(Op op, Operands x) {
  const bool hasSign = toSigned(x.a, op.width) < 0, isNegative = isSigned && hasSign;
  return {fromInteger(op.resultKind, isNegative ? -x.a & lowBits(op.width) : x.a, isNegative),
          op.nonNegative && hasSign};
}

template <bool isSigned, double (*round)(double)>
Outcome toInteger(Op op, Operands x) {
  const double value = round(toDouble(op.kind, x.a)), half = static_cast<double>(signBit(op.resultWidth));
  if (!(value >= (isSigned ? -half : 0) && value < (isSigned ? half : 2 * half))) return {.poison = true};
  return {isSigned ? static_cast<int64_t>(value) & lowBits(op.resultWidth) : static_cast<uint64_t>(value)};
}

struct Row {
  Opcode opcode;
  Outcome (*apply)(Op, Operands);
  bool isCorrectlyRounded = true;
};

inline constexpr Row rows[] = {
    {Add, wrapping<sum>},
    {Sub, wrapping<difference>},
    {Mul, wrapping<product>},
    {Shl, shift<wrapping<shifted>>},
    {LShr, shift<shiftRight<false>>},
    {AShr, shift<shiftRight<true>>},
    {And, [](Op, Operands x) { return Outcome{x.a & x.b}; }},
    {Or, [](Op op, Operands x) { return Outcome{x.a | x.b, op.disjoint && (x.a & x.b) != 0}; }},
    {Xor, [](Op, Operands x) { return Outcome{x.a ^ x.b}; }},
    {ICmp, [](Op op, Operands x) { return Outcome{holds(ICmpPredicate(op.detail), op.width, x.a, x.b)}; }},
    {UMulH, [](Op op, Operands x) { return Outcome{uint64_t(product(op, x).asUnsigned >> op.width)}; }},
    {SMulH,
     [](Op op, Operands x) { return Outcome{uint64_t(product(op, x).asSigned >> op.width) & lowBits(op.width)}; }},
    {UDiv, divide<false, false>},
    {SDiv, divide<true, false>},
    {URem, divide<false, true>},
    {SRem, divide<true, true>},
    {Trunc, wrapping<same>},
    {ZExt, [](Op op, Operands x) { return Outcome{x.a, op.nonNegative && toSigned(x.a, op.width) < 0}; }},
    {SExt, [](Op op, Operands x) { return Outcome{toSigned(x.a, op.width) & lowBits(op.resultWidth)}; }},
    {PtrToInt, resize},
    {IntToPtr, resize},
    {IntrSmin, choose<ICmpPredicate::slt>},
    {IntrSmax, choose<ICmpPredicate::sgt>},
    {IntrUmin, choose<ICmpPredicate::ult>},
    {IntrUmax, choose<ICmpPredicate::ugt>},
    {IntrScmp, threeWay<ICmpPredicate::slt>},
    {IntrUcmp, threeWay<ICmpPredicate::ult>},
    {IntrAbs, absolute},
    {IntrCtpop, [](Op, Operands x) { return Outcome{uint64_t(std::popcount(x.a))}; }},
    {IntrCtlz, [](Op op, Operands x) { return zeroCount(op, x, op.width - std::bit_width(x.a)); }},
    {IntrCttz, [](Op op, Operands x) { return zeroCount(op, x, std::countr_zero(x.a | ~lowBits(op.width))); }},
    {IntrBitreverse, [](Op op, Operands x) { return Outcome{llvm::reverseBits(x.a) >> (64 - op.width)}; }},
    {IntrBswap, [](Op op, Operands x) { return Outcome{llvm::byteswap(x.a) >> (64 - op.width)}; }},
    {IntrFshl, funnel<true>},
    {IntrFshr, funnel<false>},
    {IntrSaddSat, saturating<sum, true>},
    {IntrUaddSat, saturating<sum, false>},
    {IntrSsubSat, saturating<difference, true>},
    {IntrUsubSat, saturating<difference, false>},
    {IntrSshlSat, shift<saturating<shifted, true>>},
    {IntrUshlSat, shift<saturating<shifted, false>>},
    {IntrSaddWithOverflow, reporting<sum, true>},
    {IntrUaddWithOverflow, reporting<sum, false>},
    {IntrSsubWithOverflow, reporting<difference, true>},
    {IntrUsubWithOverflow, reporting<difference, false>},
    {IntrSmulWithOverflow, reporting<product, true>},
    {IntrUmulWithOverflow, reporting<product, false>},
    {IntrExpect, first},
    {IntrExpectWithProbability, first},

    {FAdd, binary<plus>},
    {FSub, binary<minus>},
    {FMul, binary<times>},
    {FDiv, binary<over>},
    {FRem, binary<std::fmod>},
    {FNeg, [](Op op, Operands x) { return withSign(op, x, ~x.a); }},
    {FCmp, compareFloats},
    {FPExt, unary<itself>},
    {FPTrunc, unary<itself>},
    {SIToFP, toFloat<true>},
    {UIToFP, toFloat<false>},
    {FPToSI, toInteger<true, std::trunc>},
    {FPToUI, toInteger<false, std::trunc>},
    {IntrFabs, [](Op op, Operands x) { return withSign(op, x, 0); }},
    {IntrCopysign, [](Op op, Operands x) { return withSign(op, x, x.b); }},
    {IntrFma, fused},
    {IntrFmuladd, fused},
    {IntrMinnum, binary<extreme<false, false>>},
    {IntrMaxnum, binary<extreme<true, false>>},
    {IntrMinimum, binary<extreme<false, true>>},
    {IntrMaximum, binary<extreme<true, true>>},
    {IntrSqrt, unary<std::sqrt>},
    {IntrCeil, unary<std::ceil>},
    {IntrFloor, unary<std::floor>},
    {IntrTrunc, unary<std::trunc>},
    {IntrRound, unary<std::round>},
    {IntrRint, unary<std::nearbyint>},
    {IntrNearbyint, unary<std::nearbyint>},
    {IntrRoundeven, unary<std::nearbyint>},
    {IntrLround, toInteger<true, std::round>},
    {IntrLlround, toInteger<true, std::round>},
    {IntrLrint, toInteger<true, std::nearbyint>},
    {IntrLlrint, toInteger<true, std::nearbyint>},
    {IntrLdexp, withExponent<std::ldexp>},
    {IntrIsFpclass, [](Op op, Operands x) { return Outcome{(floatClass(op.kind, x.a) & op.detail) != 0}; }},

    {IntrExp, unary<std::exp>, false},
    {IntrExp2, unary<std::exp2>, false},
    {IntrExp10, unary<powerOfTen>, false},
    {IntrLog, unary<std::log>, false},
    {IntrLog2, unary<std::log2>, false},
    {IntrLog10, unary<std::log10>, false},
    {IntrSin, unary<std::sin>, false},
    {IntrCos, unary<std::cos>, false},
    {IntrTan, unary<std::tan>, false},
    {IntrAsin, unary<std::asin>, false},
    {IntrAcos, unary<std::acos>, false},
    {IntrAtan, unary<std::atan>, false},
    {IntrSinh, unary<std::sinh>, false},
    {IntrCosh, unary<std::cosh>, false},
    {IntrTanh, unary<std::tanh>, false},
    {IntrAtan2, binary<std::atan2>, false},
    {IntrPow, binary<std::pow>, false},
    {IntrPowi, withExponent<integerPower>, false},
};

} // namespace meaning

/// Not here, since they only move bits: select, freeze and bitcast.
inline constexpr const auto& meanings = meaning::rows;

} // namespace skerry::ll
