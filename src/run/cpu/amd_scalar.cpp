// AMD's arithmetic, bit and conversion instructions. An approximate one gives the correctly rounded result.
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/amd_decoder.h"
#include "run/cpu/matrix.h"

#include <numbers>

namespace skerry::cpu {
namespace {

/// Selectors 0 to 7 pick a byte, 8 to 11 the sign of a half, and 12 zero.
Word permuteBytes(Word bytes, Word selectors, Word) {
  Word result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    if (const Word selector = selectors >> shift & 0xFF; selector < 12)
      result |= (selector < 8 ? bytes >> (8 * selector) & 0xFF : (bytes >> (16 * (selector - 8) + 15) & 1) * 0xFF)
                << shift;
  return result;
}

/// The selectors past those give all ones.
Word fullBytes(Word selectors, Word, Word) {
  Word result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) result |= Word((selectors >> shift & 0xFF) > 12 ? 0xFF : 0) << shift;
  return result;
}

template <bool isSigned>
Word field(Word bits, Word start, Word width) {
  if (width == 0) return 0;
  const Word shifted = isSigned ? ll::toSigned(bits, 32) >> start : bits >> start;
  return isSigned ? ll::toSigned(shifted & lowBits(width), static_cast<unsigned>(width)) : shifted & lowBits(width);
}

template <bool isSigned, unsigned width>
Word dotProduct(Word a, Word b, Word sum) {
  for (unsigned start = 0; start < 32; start += width)
    sum += field<isSigned>(a, start, width) * field<isSigned>(b, start, width);
  return sum;
}

template <unsigned width>
Word sumOfDistances(Word a, Word b, Word sum) {
  for (unsigned start = 0; start < 32; start += width)
    sum += llvm::AbsoluteDifference(field<false>(a, start, width), field<false>(b, start, width));
  return sum;
}

constexpr unsigned fractionBits = 1200;

/// 2/pi in fixed point, from pi/2 = 1 + 1/3 (1 + 2/5 (1 + 3/7 (...))), of which each step gives a bit.
APInt twoOverPi() {
  constexpr unsigned precision = fractionBits + 64;
  const APInt one = APInt::getOneBitSet(2 * precision, precision);
  APInt halfPi = one;
  for (uint64_t k = precision; k > 0; --k) halfPi = one + (halfPi * k).udiv(2 * k + 1);
  return one.shl(fractionBits).udiv(halfPi);
}

/// The 53 bits of 2/pi, in segment `number`, that reducing the angle `x` needs.
Word segmentOfTwoOverPi(const APInt& fraction, Word x, Word number) {
  const auto exponent = static_cast<int>(x >> 52 & 0x7FF);
  const int end = static_cast<int>(number % 32 + 1) * 53 + std::max(exponent - 1077, 0);
  const Word bits = fraction.relativeLShr(static_cast<int>(fractionBits) - end).extractBitsAsZExtValue(53, 0);
  return std::bit_cast<Word>(std::ldexp(static_cast<double>(bits), (exponent >= 1968 ? 128 : 0) - end));
}

struct IntegerRow {
  std::string_view name;
  Word (*compute)(Word, Word, Word);
};

constexpr IntegerRow integerRows[] = {
    {"ubfe", [](Word a, Word b, Word c) { return field<false>(a, b % 32, c % 32); }},
    {"sbfe", [](Word a, Word b, Word c) { return field<true>(a, b % 32, c % 32); }},
    {"alignbyte", [](Word a, Word b, Word c) { return (a << 32 | b) >> (c % 4 * 8); }},
    {"mul.u24", [](Word a, Word b, Word) { return field<false>(a, 0, 24) * field<false>(b, 0, 24); }},
    {"mul.i24", [](Word a, Word b, Word) { return field<true>(a, 0, 24) * field<true>(b, 0, 24); }},
    {"sdot2", dotProduct<true, 16>},
    {"udot2", dotProduct<false, 16>},
    {"sdot4", dotProduct<true, 8>},
    {"udot4", dotProduct<false, 8>},
    {"sdot8", dotProduct<true, 4>},
    {"udot8", dotProduct<false, 4>},
    {"sad.u8", sumOfDistances<8>},
    {"sad.u16", sumOfDistances<16>},
};

struct ScalarDecoder : AmdInstruction {
  bool decode() {
    return op.resultCount() == 1 && !op.operands().empty() &&
           (decodeInteger() || decodeConversion() || decodeParts() || decodeFloat());
  }

  bool decodeInteger() {
    if (is("perm")) {
      const Reg bytes = decoder.repack({argument(1)[0], argument(0)[0]}, {{0, 32}, {0, 32}}, {{0, 64}}).front();
      const Reg moved = decoder.lanewise({bytes, argument(2)[0]}, 32, Spread::Shifted, permuteBytes);
      decoder.define(
          op.result(),
          decoder.apply(ll::Or, types::i32, {moved, decoder.lanewise(argument(2), 32, Spread::Everywhere, fullBytes)}));
      return true;
    }
    const IntegerRow* row = llvm::find_if(integerRows, [&](const IntegerRow& each) { return is(each.name); });
    if (row == std::end(integerRows) || op.resultType() != types::i32) return false;
    if (op.operands().size() > 3 && immediate(3) != 0) decoder.refuse("a dot product that clamps");
    const auto word = [&](size_t i) {
      return decoder
          .repack(argument(std::min(i, op.operands().size() - 1)),
                  decoder.piecesOf(op.operandType(std::min(i, op.operands().size() - 1))), {{0, 32}})
          .front();
    };
    decoder.lanewise(
        {word(0), word(1), word(2)}, 32, Spread::Everywhere,
        [compute = row->compute](Word a, Word b, Word c) { return compute(a, b, c) & lowBits(32); }, result());
    return true;
  }

  /// Triton gives some of these ops a result of other lanes, with the same bits.
  void defineFrom(Regs lanes, uint8_t bits) {
    decoder.define(op.result(), decoder.repack(lanes, SmallVector<Piece>(lanes.size(), {0, bits}),
                                               decoder.piecesOf(op.resultType())));
  }

  Reg widenByte(FloatKind kind, Word byte) {
    return decoder.lanewise(decoder.repack(argument(0), {{0, 32}}, SmallVector<Piece>(4, {0, 8}))[byte % 4], 32,
                            Spread::Everywhere, [kind](Word bits, Word, Word) {
                              return ll::fromDouble(FloatKind::f32, unpack({bits}, 0, {8, true, true, kind}).value);
                            });
  }

  Reg narrow(size_t operand, FloatKind kind, llvm::RoundingMode rounding) {
    const Reg output = decoder.temporary();
    const FloatFormat& format = floatFormats()[static_cast<size_t>(kind)];
    decoder
        .step(output, argument(operand),
              [=, &format](Warp& warp, const Instruction& self) {
                const llvm::fltSemantics& semantics = APFloat::EnumToSemantics(format.semantics);
                for (const unsigned lane : Lanes(warp.active)) {
                  APFloat value(ll::toDouble(FloatKind::f32, warp[self.input(0)].bits()[lane]));
                  const APFloat largest = APFloat::getLargest(semantics, value.isNegative());
                  const bool clamps = warp.clampsOverflow && value.isFinite();
                  bool inexact = false;
                  value.convert(semantics, rounding, &inexact);
                  warp[self.output()].bits()[lane] =
                      (clamps && !value.isFinite() ? largest : value).bitcastToAPInt().getZExtValue();
                }
                spreadUndefined(warp, self);
              })
        .width = static_cast<uint8_t>(format.width);
    return output;
  }

  bool decodeConversion() {
    llvm::StringRef rest = name;
    if (!rest.consume_front("cvt.")) return false;
    const bool isPair = rest.consume_front("pk."), widens = rest.consume_front("f32.");
    const std::optional<FloatKind> kind = byteFloat(rest);
    if (is("cvt.pkrtz")) {
      defineFrom({narrow(0, FloatKind::f16, APFloat::rmTowardZero), narrow(1, FloatKind::f16, APFloat::rmTowardZero)},
                 16);
    } else if (kind && widens && isPair) {
      defineFrom({widenByte(*kind, 2 * immediate(1)), widenByte(*kind, 2 * immediate(1) + 1)}, 32);
    } else if (kind && widens) {
      defineFrom(widenByte(*kind, immediate(1)), 32);
    } else if (kind && isPair && rest.ends_with(".f32")) {
      SmallVector<Reg> bytes = decoder.repack(argument(2), {{0, 32}}, SmallVector<Piece>(4, {0, 8}));
      for (size_t i = 0; i < 2; ++i) bytes[immediate(3) % 2 * 2 + i] = narrow(i, *kind, APFloat::rmNearestTiesToEven);
      defineFrom(bytes, 8);
    } else {
      return false;
    }
    return true;
  }

  /// A float's class, fraction or exponent.
  bool decodeParts() {
    if ((!is("class") && !is("frexp")) || !isFloat(op.operandType(0))) return false;
    const FloatKind kind = floatKind(op.operandType(0));
    if (is("class")) {
      decoder.lanewise(
          {argument(0)[0], argument(1)[0]}, 1, Spread::Everywhere,
          [test = scalarOp(ll::IntrIsFpclass, op.operandType(0))](Word bits, Word classes, Word) {
            ll::ScalarOp chosen = test;
            chosen.detail = static_cast<uint32_t>(classes);
            return ll::evaluate(chosen, {bits}).bits;
          },
          result());
      return true;
    }
    decoder.compute(result(), argument(0), decoder.laneBits(op.resultType()),
                    [kind, wantsPower = is("frexp.exp")](const Word* in, Word* out) {
                      int power = 0;
                      const double fraction = std::frexp(ll::toDouble(kind, *in), &power);
                      *out = wantsPower ? static_cast<Word>(power) : ll::fromDouble(kind, fraction);
                    });
    return true;
  }

  Reg angleSegment() {
    const Reg output = decoder.temporary();
    const APInt fraction = twoOverPi();
    decoder.compute(
        output, {argument(0)[0], argument(1)[0]}, 64,
        [words = decoder.keep<Word>({fraction.getRawData(), fraction.getNumWords()})](const Word* in, Word* out) {
          *out = segmentOfTwoOverPi(APInt(static_cast<unsigned>(64 * words.size()), words), in[0], in[1]);
        });
    return output;
  }

  std::optional<Reg> halfDotProduct() {
    if (name != "fdot2" || argument(0).size() != 2 || argument(1).size() != 2 || immediate(3) != 0) return std::nullopt;
    Reg sum = argument(2)[0];
    const auto wide = [&](Reg half) { return decoder.apply(ll::FPExt, types::f16, half, types::f32); };
    for (const auto [a, b] : llvm::zip(argument(0), argument(1)))
      sum = decoder.apply(ll::IntrFma, types::f32, {wide(a), wide(b), sum});
    return sum;
  }

  bool decodeFloat() {
    if (!isFloat(op.resultType())) return false;
    const Type type = op.resultType();
    const auto apply = [&](Opcode opcode, Regs operands) { return decoder.apply(opcode, type, operands); };
    const Reg x = argument(0)[0], one = decoder.constant(ll::fromDouble(floatKind(type), 1));
    // The op and the intrinsic `log` are to base 2. The hardware's sine and cosine take turns, not radians.
    const auto radians = [&] {
      return apply(ll::FMul, {x, decoder.constant(ll::fromDouble(floatKind(type), 2 * std::numbers::pi))});
    };
    std::optional<Reg> value;
    if (is("exp2"))
      value = apply(ll::IntrExp2, x);
    else if (is("exp"))
      value = apply(ll::IntrExp, x);
    else if (is("log"))
      value = apply(ll::IntrLog2, x);
    else if (is("sqrt"))
      value = apply(ll::IntrSqrt, x);
    else if (is("tanh"))
      value = apply(ll::IntrTanh, x);
    else if (is("sin") || is("cos"))
      value = apply(is("sin") ? ll::IntrSin : ll::IntrCos, radians());
    else if (is("rcp") || is("rsq"))
      value = apply(ll::FDiv, {one, is("rcp") ? x : apply(ll::IntrSqrt, x)});
    else if (is("fract")) // It stays below 1.
      value = apply(ll::IntrMinimum, {apply(ll::FSub, {x, apply(ll::IntrFloor, x)}),
                                      decoder.constant(ll::fromDouble(floatKind(type), 1) - 1)});
    else if (is("trig.preop.f64"))
      value = angleSegment();
    else if (is("fdot2"))
      value = halfDotProduct();
    else if (is("fmed3"))
      value =
          apply(ll::IntrMaxnum, {apply(ll::IntrMinnum, {x, argument(1)[0]}),
                                 apply(ll::IntrMinnum, {apply(ll::IntrMaxnum, {x, argument(1)[0]}), argument(2)[0]})});
    if (value) decoder.define(op.result(), *value);
    return value.has_value();
  }
};

} // namespace

bool decodeAmdScalar(const AmdInstruction& instruction) { return ScalarDecoder{instruction}.decode(); }

} // namespace skerry::cpu
