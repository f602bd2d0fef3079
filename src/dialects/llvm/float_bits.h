// f16, bf16, f32 and f64 values as bit patterns. All arithmetic goes through double, which is wide enough that
// rounding twice gives the same as rounding once for +, -, *, / and sqrt; other ops round to odd first.
#pragma once

#include "ir/types.h"

#include <bit>
#include <cmath>

namespace skerry::ll {

constexpr bool isNativeFloat(FloatKind kind) { return kind <= FloatKind::f64; }
inline bool isNativeFloat(Type type) { return isFloat(type) && isNativeFloat(floatKind(type)); }
constexpr unsigned floatWidth(FloatKind kind) { return kind == FloatKind::f64 ? 64 : kind == FloatKind::f32 ? 32 : 16; }
constexpr unsigned fractionWidth(FloatKind kind) {
  return kind == FloatKind::f64 ? 52 : kind == FloatKind::f32 ? 23 : kind == FloatKind::f16 ? 10 : 7;
}
constexpr uint64_t signBit(unsigned width) { return uint64_t(1) << (width - 1); }
constexpr uint64_t infinityBits(FloatKind kind) {
  return signBit(floatWidth(kind)) - (uint64_t(1) << fractionWidth(kind));
}
constexpr uint64_t magnitudeBits(FloatKind kind, uint64_t bits) { return bits & (signBit(floatWidth(kind)) - 1); }
constexpr bool isNan(FloatKind kind, uint64_t bits) { return magnitudeBits(kind, bits) > infinityBits(kind); }
constexpr bool isInfinity(FloatKind kind, uint64_t bits) { return magnitudeBits(kind, bits) == infinityBits(kind); }
/// The NaN that arithmetic gives, whatever the host would: positive, quiet, with no payload.
constexpr uint64_t nanBits(FloatKind kind) { return infinityBits(kind) | signBit(fractionWidth(kind)); }

double halfToDouble(uint64_t bits);
/// To f16 or bf16; `value` is not a NaN.
uint64_t roundToSixteenBits(FloatKind kind, double value);

inline double toDouble(FloatKind kind, uint64_t bits) {
  if (kind == FloatKind::f64) return std::bit_cast<double>(bits);
  if (kind == FloatKind::f16) return halfToDouble(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(kind == FloatKind::f32 ? bits : bits << 16));
}

/// Rounds to nearest, ties to even.
inline uint64_t fromDouble(FloatKind kind, double value) {
  if (std::isnan(value)) return nanBits(kind);
  if (kind == FloatKind::f64) return std::bit_cast<uint64_t>(value);
  return kind == FloatKind::f32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : roundToSixteenBits(kind, value);
}

uint64_t fusedInSixteenBits(FloatKind kind, uint64_t a, uint64_t b, uint64_t c);
/// a * b + c, rounded once.
[[gnu::always_inline]] inline uint64_t fusedMultiplyAdd(FloatKind kind, uint64_t a, uint64_t b, uint64_t c) {
  const auto single = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  if (kind == FloatKind::f32) return fromDouble(kind, std::fma(single(a), single(b), single(c)));
  if (kind == FloatKind::f64)
    return fromDouble(kind, std::fma(toDouble(kind, a), toDouble(kind, b), toDouble(kind, c)));
  return fusedInSixteenBits(kind, a, b, c);
}
/// The integer, rounded once.
uint64_t fromInteger(FloatKind kind, uint64_t magnitude, bool isNegative);
/// The bit of llvm.intr.is.fpclass's mask that stands for the value.
unsigned floatClass(FloatKind kind, uint64_t bits);

} // namespace skerry::ll
