#include "run/r600/arithmetic.h"

#include "dialects/llvm/float_bits.h"

#include <llvm/Support/MathExtras.h>

#include <cfloat>
#include <cmath>
#include <numbers>

namespace skerry::r600::sim {
namespace {

using Unsigned = uint32_t;
using Signed = int32_t;

/// Applies a function of one to three scalars of a type to every lane.
template <class Type, class Function>
void inLanes(Lanes& __restrict result, const std::array<const Lanes*, 3>& sources, Function function) {
  const auto &a = *sources[0], &b = *sources[1], &c = *sources[2];
  const auto in = [](uint32_t bits) { return std::bit_cast<Type>(bits); };
  for (unsigned i = 0; i < laneCount; ++i) result[i] = std::bit_cast<uint32_t>(function(in(a[i]), in(b[i]), in(c[i])));
}

float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; }
/// Keeps the host's compiler from fusing a product with the sum that follows it.
float rounded(float product) {
  const volatile float kept = product;
  return kept;
}
float insteadOfInfinity(float value, float magnitude) {
  return std::isinf(value) ? std::copysign(magnitude, value) : value;
}
float reciprocalRoot(float a) { return static_cast<float>(1 / std::sqrt(double(a))); }

template <class Integer>
Integer saturated(float whole) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(whole) ? 0 : static_cast<Integer>(std::clamp<double>(whole, Limits::min(), Limits::max()));
}

template <class Integer>
Integer bitField(Integer value, unsigned offset, unsigned width) {
  offset %= 32;
  width = std::min(width % 32, 32 - offset);
  return width == 0 ? 0 : static_cast<Integer>(Unsigned(value) << (32 - offset - width)) >> (32 - width);
}

int64_t signed24(Signed value) { return llvm::SignExtend64<24>(value); }
uint64_t unsigned24(Unsigned value) { return value & 0xFFFFFF; }
Signed leadingZeros(Unsigned value) { return value == 0 ? -1 : std::countl_zero(value); }
Signed allOnes(bool holds) { return holds ? -1 : 0; }
float oneIf(bool holds) { return holds ? 1.0F : 0.0F; }

} // namespace

#define ROW(op, Type, ...)                                                                                             \
  case AluOp::op:                                                                                                      \
    return inLanes<Type>(                                                                                              \
        result, sources,                                                                                               \
        [=]([[maybe_unused]] Type a, [[maybe_unused]] Type b, [[maybe_unused]] Type c) { return __VA_ARGS__; });
#define FLOAT_COMPARISON(name, relation)                                                                               \
  ROW(SET##name##_DX10, float, allOnes(a relation b))                                                                  \
  case AluOp::KILL##name: ROW(SET##name, float, oneIf(a relation b)) ROW(PRED_SET##name, float, oneIf(!(a relation b)))
#define INTEGER_COMPARISON(name, Type, relation)                                                                       \
  ROW(SET##name, Type, allOnes(a relation b))                                                                          \
  ROW(KILL##name, Type, oneIf(a relation b))                                                                           \
  ROW(PRED_SET##name, Type, oneIf(!(a relation b)))

void compute(AluOp op, Generation generation, Lanes& result, const std::array<const Lanes*, 3>& sources) {
  // Only Evergreen's conversions follow the rounding mode.
  const auto whole = [=](float a) { return generation == Generation::Evergreen ? std::nearbyint(a) : std::trunc(a); };
  const double radians = generation == Generation::R600 ? 1 : 2 * std::numbers::pi;
  // clang-format off
  switch (op) {
  ROW(ADD, float, a + b)
  case AluOp::DOT4: ROW(MUL, float, legacyProduct(a, b))
  case AluOp::DOT4_IEEE: ROW(MUL_IEEE, float, a * b)
  ROW(MULADD, float, rounded(legacyProduct(a, b)) + c)
  ROW(MULADD_M2, float, (rounded(legacyProduct(a, b)) + c) * 2)
  ROW(MULADD_M4, float, (rounded(legacyProduct(a, b)) + c) * 4)
  ROW(MULADD_D2, float, (rounded(legacyProduct(a, b)) + c) / 2)
  ROW(MULADD_IEEE, float, rounded(a * b) + c)
  ROW(FMA, float, std::fma(a, b, c))
  ROW(MAX, float, a >= b ? a : b)
  ROW(MIN, float, a < b ? a : b)
  ROW(MAX_DX10, float, a >= b || std::isnan(b) ? a : b)
  ROW(MIN_DX10, float, a < b || std::isnan(b) ? a : b)
  ROW(FRACT, float, a - std::floor(a))
  ROW(TRUNC, float, std::trunc(a))
  ROW(CEIL, float, std::ceil(a))
  ROW(RNDNE, float, std::nearbyint(a))
  ROW(FLOOR, float, std::floor(a))

  ROW(EXP_IEEE, float, std::exp2(a))
  ROW(LOG_IEEE, float, std::log2(a))
  ROW(LOG_CLAMPED, float, std::max(std::log2(a), -FLT_MAX))
  ROW(RECIP_IEEE, float, 1 / a)
  ROW(RECIP_CLAMPED, float, insteadOfInfinity(1 / a, FLT_MAX))
  ROW(RECIP_FF, float, insteadOfInfinity(1 / a, 0))
  ROW(RECIPSQRT_IEEE, float, reciprocalRoot(a))
  ROW(RECIPSQRT_CLAMPED, float, insteadOfInfinity(reciprocalRoot(a), FLT_MAX))
  ROW(RECIPSQRT_FF, float, insteadOfInfinity(reciprocalRoot(a), 0))
  ROW(SQRT_IEEE, float, std::sqrt(a))
  ROW(SIN, float, float(std::sin(a * radians)))
  ROW(COS, float, float(std::cos(a * radians)))

  ROW(ADD_INT, Unsigned, a + b)
  ROW(SUB_INT, Unsigned, a - b)
  ROW(AND_INT, Unsigned, a & b)
  ROW(OR_INT, Unsigned, a | b)
  ROW(XOR_INT, Unsigned, a ^ b)
  ROW(NOT_INT, Unsigned, ~a)
  ROW(MAX_INT, Signed, std::max(a, b))
  ROW(MIN_INT, Signed, std::min(a, b))
  ROW(MAX_UINT, Unsigned, std::max(a, b))
  ROW(MIN_UINT, Unsigned, std::min(a, b))
  ROW(ADDC_UINT, Unsigned, Unsigned(a + b < a))
  ROW(SUBB_UINT, Unsigned, Unsigned(a < b))
  case AluOp::MULLO_INT: ROW(MULLO_UINT, Unsigned, a * b)
  ROW(MULHI_INT, Signed, Signed(int64_t(a) * b >> 32))
  ROW(MULHI_UINT, Unsigned, Unsigned(uint64_t(a) * b >> 32))
  ROW(MUL_INT24, Signed, Signed(signed24(a) * signed24(b)))
  ROW(MULHI_INT24, Signed, Signed(signed24(a) * signed24(b) >> 32))
  ROW(MULADD_INT24, Signed, Signed(signed24(a) * signed24(b) + c))
  ROW(MUL_UINT24, Unsigned, Unsigned(unsigned24(a) * unsigned24(b)))
  ROW(MULHI_UINT24, Unsigned, Unsigned(unsigned24(a) * unsigned24(b) >> 32))
  ROW(MULADD_UINT24, Unsigned, Unsigned(unsigned24(a) * unsigned24(b) + c))
  ROW(RECIP_UINT, Unsigned, a <= 1 ? UINT32_MAX : Unsigned((uint64_t(1) << 32) / a))
  ROW(ASHR_INT, Signed, a >> (b & 31))
  ROW(LSHR_INT, Unsigned, a >> (b & 31))
  ROW(LSHL_INT, Unsigned, a << (b & 31))
  ROW(BFREV_INT, Unsigned, llvm::reverseBits(a))
  ROW(BFM_INT, Unsigned, ((1U << (a & 31)) - 1) << (b & 31))
  ROW(BCNT_INT, Unsigned, std::popcount(a))
  ROW(FFBH_UINT, Unsigned, leadingZeros(a))
  ROW(FFBH_INT, Signed, leadingZeros(a < 0 ? ~a : a))
  ROW(FFBL_INT, Unsigned, a == 0 ? -1 : std::countr_zero(a))
  ROW(BFE_UINT, Unsigned, bitField(a, b, c))
  ROW(BFE_INT, Signed, bitField(a, b, c))
  ROW(BFI_INT, Unsigned, (a & b) | (~a & c))
  ROW(BIT_ALIGN_INT, Unsigned, Unsigned((uint64_t(a) << 32 | b) >> (c & 31)))
  ROW(BYTE_ALIGN_INT, Unsigned, Unsigned((uint64_t(a) << 32 | b) >> 8 * (c & 3)))

  ROW(FLT_TO_INT, float, saturated<Signed>(whole(a)))
  ROW(FLT_TO_UINT, float, saturated<Unsigned>(whole(a)))
  ROW(FLT_TO_INT_TRUNC, float, saturated<Signed>(std::trunc(a)))
  case AluOp::MOVA: ROW(FLT_TO_INT_RPI, float, saturated<Signed>(std::floor(a + 0.5F)))
  case AluOp::MOVA_FLOOR: ROW(FLT_TO_INT_FLOOR, float, saturated<Signed>(std::floor(a)))
  ROW(INT_TO_FLT, Signed, float(a))
  ROW(UINT_TO_FLT, Unsigned, float(a))
  ROW(FLT32_TO_FLT16, float, Unsigned(ll::fromDouble(FloatKind::f16, a)))
  ROW(FLT16_TO_FLT32, Unsigned, float(ll::halfToDouble(a & 0xFFFF)))
  ROW(UBYTE0_FLT, Unsigned, float(a & 0xFF))
  ROW(UBYTE1_FLT, Unsigned, float(a >> 8 & 0xFF))
  ROW(UBYTE2_FLT, Unsigned, float(a >> 16 & 0xFF))
  ROW(UBYTE3_FLT, Unsigned, float(a >> 24))

  FLOAT_COMPARISON(E, ==)
  FLOAT_COMPARISON(NE, !=)
  FLOAT_COMPARISON(GT, >)
  FLOAT_COMPARISON(GE, >=)
  INTEGER_COMPARISON(E_INT, Signed, ==)
  INTEGER_COMPARISON(NE_INT, Signed, !=)
  INTEGER_COMPARISON(GT_INT, Signed, >)
  INTEGER_COMPARISON(GE_INT, Signed, >=)
  INTEGER_COMPARISON(GT_UINT, Unsigned, >)
  INTEGER_COMPARISON(GE_UINT, Unsigned, >=)
  ROW(CNDE, Unsigned, asFloat(a) == 0 ? b : c)
  ROW(CNDGT, Unsigned, asFloat(a) > 0 ? b : c)
  ROW(CNDGE, Unsigned, asFloat(a) >= 0 ? b : c)
  ROW(CNDE_INT, Signed, a == 0 ? b : c)
  ROW(CNDGT_INT, Signed, a > 0 ? b : c)
  ROW(CNDGE_INT, Signed, a >= 0 ? b : c)
    // clang-format on

  case AluOp::MBCNT_32HI_INT:
  case AluOp::MBCNT_32LO_ACCUM_PREV_INT:
    for (unsigned lane = 0; lane < laneCount; ++lane)
      result[lane] = std::popcount((uint64_t((*sources[0])[lane]) << (op == AluOp::MBCNT_32HI_INT ? 32 : 0)) &
                                   ((uint64_t(1) << lane) - 1));
    return;
  default: result = *sources[0];
  }
}

Vector cubeCoordinates(float x, float y, float z) {
  const auto face = [](float t, float s, float major, float positiveFace) -> Vector {
    return {asBits(t), asBits(s), asBits(2 * major), asBits(major < 0 ? positiveFace + 1 : positiveFace)};
  };
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return face(-y, z < 0 ? -x : x, z, 4);
  return std::abs(y) >= std::abs(x) ? face(y < 0 ? -z : z, x, y, 2) : face(-y, x < 0 ? z : -z, x, 0);
}

uint32_t atomicResult(RatOp op, uint32_t old, uint32_t value, uint32_t other) {
  switch (op) {
  case RatOp::NOP: return old;
  case RatOp::CMPXCHG_INT: return old == other ? value : old;
  case RatOp::ADD: return old + value;
  case RatOp::SUB: return old - value;
  case RatOp::RSUB: return value - old;
  case RatOp::MIN_INT: return Signed(old) < Signed(value) ? old : value;
  case RatOp::MIN_UINT: return std::min(old, value);
  case RatOp::MAX_INT: return Signed(old) > Signed(value) ? old : value;
  case RatOp::MAX_UINT: return std::max(old, value);
  case RatOp::AND: return old & value;
  case RatOp::OR: return old | value;
  case RatOp::XOR: return old ^ value;
  case RatOp::MSKOR: return (old & ~other) | value;
  case RatOp::INC_UINT: return old >= value ? 0 : old + 1;
  case RatOp::DEC_UINT: return old == 0 || old > value ? value : old - 1;
  default: return value;
  }
}

} // namespace skerry::r600::sim
