#include "dialects/llvm/float_bits.h"

namespace skerry::ll {

double halfToDouble(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const uint64_t fraction = bits & 1023;
  double magnitude = fraction != 0 ? std::numeric_limits<double>::quiet_NaN() : HUGE_VAL;
  if (exponent == 0)
    magnitude = static_cast<double>(fraction) * 0x1p-24;
  else if (exponent != 31)
    magnitude = std::bit_cast<double>(uint64_t(exponent + 1023 - 15) << 52 | fraction << 42);
  return (bits & signBit(16)) != 0 ? -magnitude : magnitude;
}

uint64_t roundToSixteenBits(FloatKind kind, double value) {
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t sign = bits >> 63 << 15, significand = (bits & (signBit(53) - 1)) | signBit(53);
  const int exponent = static_cast<int>(bits >> 52 & 2047) - 1023 + (kind == FloatKind::f16 ? 15 : 127);
  const unsigned dropped = 52 - fractionWidth(kind) + std::max(1 - exponent, 0);
  if (dropped > 53) return sign;
  const uint64_t rounded = (significand + signBit(dropped) - 1 + (significand >> dropped & 1)) >> dropped;
  // The leading one, and any carry out of the fraction, add to the exponent.
  return sign | std::min((uint64_t(std::max(exponent - 1, 0)) << fractionWidth(kind)) + rounded, infinityBits(kind));
}

uint64_t fusedInSixteenBits(FloatKind kind, uint64_t a, uint64_t b, uint64_t c) {
  const double addend = toDouble(kind, c);
  // The product is exact. Knuth's two-sum gives the sum's error, which says how to round it to odd.
  const double product = toDouble(kind, a) * toDouble(kind, b), sum = product + addend, part = sum - product;
  const double error = (product - (sum - part)) + (addend - part);
  auto bits = std::bit_cast<uint64_t>(sum);
  if (std::isfinite(sum) && error != 0 && bits % 2 == 0) bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
  return fromDouble(kind, std::bit_cast<double>(bits));
}

uint64_t fromInteger(FloatKind kind, uint64_t magnitude, bool isNegative) {
  constexpr uint64_t lostBits = 2047;
  if (kind != FloatKind::f64 && magnitude >> 53 != 0 && (magnitude & lostBits) != 0)
    magnitude = (magnitude & ~lostBits) | (lostBits + 1);
  const auto value = static_cast<double>(magnitude);
  return fromDouble(kind, isNegative ? -value : value);
}

unsigned floatClass(FloatKind kind, uint64_t bits) {
  if (isNan(kind, bits)) return (bits & signBit(fractionWidth(kind))) != 0 ? 2 : 1;
  const uint64_t magnitude = magnitudeBits(kind, bits);
  // The classes run from negative infinity to positive infinity, with the zeros in the middle.
  const unsigned rank = magnitude == 0 ? 0 : magnitude >> fractionWidth(kind) == 0 ? 1 : isInfinity(kind, bits) ? 3 : 2;
  return magnitude == bits ? 64U << rank : 32U >> rank;
}

} // namespace skerry::ll
