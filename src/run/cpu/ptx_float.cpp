// PTX's floating-point instructions with rounding modes, flushing or saturation, and its conversions.
// An approximate instruction gives the correctly rounded result.
#include "dialects/llvm/intrinsics.ops.h"
#include "run/cpu/ptx_decoder.h"

namespace skerry::cpu {
namespace {

using llvm::RoundingMode;
using ptx::DataType;

struct Modes {
  explicit Modes(const ptx::Mnemonic& name)
      : flushes(name.has("ftz")), saturates(name.has("sat")), staysFinite(name.has("satfinite")),
        relu(name.has("relu")), keepsNan(name.has("NaN")), absolute(name.has("abs")), xorsSigns(name.has("xorsign")),
        isApproximate(name.has("approx")) {
    constexpr RoundingMode modes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardZero,
                                      RoundingMode::TowardNegative, RoundingMode::TowardPositive,
                                      RoundingMode::NearestTiesToAway};
    const int toInteger = name.which({"rni", "rzi", "rmi", "rpi"});
    toIntegral = toInteger >= 0;
    rounding = modes[std::max({toInteger, name.which({"rn", "rz", "rm", "rp", "rna"}), 0})];
  }

  RoundingMode rounding;
  bool toIntegral, flushes, saturates, staysFinite, relu, keepsNan, absolute, xorsSigns, isApproximate;
};

const FloatFormat& formatOf(DataType type) { return floatFormats()[static_cast<size_t>(type.format)]; }
const llvm::fltSemantics& semanticsOf(DataType type) { return APFloat::EnumToSemantics(formatOf(type).semantics); }
/// A tf32 sits in the upper bits of its register.
unsigned paddingOf(DataType type) { return type.format == FloatKind::tf32 ? 13 : 0; }

APFloat flushed(APFloat value, bool flushes) {
  if (flushes && value.isDenormal()) value = APFloat::getZero(value.getSemantics(), value.isNegative());
  return value;
}

APFloat read(Word bits, DataType type, bool flushes) {
  const unsigned width = formatOf(type).width;
  return flushed({semanticsOf(type), APInt(width, bits >> paddingOf(type) & lowBits(width))}, flushes);
}

Word write(APFloat value, DataType type, const Modes& modes, bool flushes) {
  const llvm::fltSemantics& semantics = value.getSemantics();
  if (modes.saturates && (value.isNaN() || value.isNegative())) value = APFloat::getZero(semantics);
  if (modes.saturates) value = llvm::minimum(value, APFloat::getOne(semantics));
  if (value.isNaN()) value = APFloat::getQNaN(semantics);
  if (modes.relu && value.isNegative()) value = APFloat::getZero(semantics);
  return flushed(value, flushes).bitcastToAPInt().getZExtValue() << paddingOf(type);
}

APFloat rounded(double exact, DataType type, RoundingMode rounding = RoundingMode::NearestTiesToEven) {
  APFloat value(exact);
  bool inexact = false;
  value.convert(semanticsOf(type), rounding, &inexact);
  return value;
}

struct Given {
  APFloat a, b, c;
  DataType type;
  const Modes& modes;
};

template <APFloat::opStatus (APFloat::*operation)(const APFloat&, RoundingMode)>
APFloat arithmetic(Given& x) {
  (x.a.*operation)(x.b, x.modes.rounding);
  return x.a;
}

template <double (*function)(double)>
APFloat approximate(Given& x) {
  return rounded(function(x.a.convertToDouble()), x.type);
}

APFloat fused(Given& x) {
  x.a.fusedMultiplyAdd(x.b, x.c, x.modes.rounding);
  return x.a;
}

/// `div.approx` multiplies by a reciprocal, which is flushed if it is denormal.
APFloat quotient(Given& x) {
  if (x.modes.isApproximate && std::abs(x.b.convertToDouble()) > 0x1p126)
    x.b = APFloat::getInf(x.b.getSemantics(), x.b.isNegative());
  return arithmetic<&APFloat::divide>(x);
}

APFloat reciprocal(Given& x) {
  x.b = std::exchange(x.a, APFloat::getOne(x.a.getSemantics()));
  return arithmetic<&APFloat::divide>(x);
}

APFloat squareRoot(Given& x) {
  APFloat root = approximate<std::sqrt>(x);
  if (x.modes.rounding == RoundingMode::NearestTiesToEven || !root.isFiniteNonZero()) return root;
  bool inexact = false;
  APFloat wideRoot = root;
  wideRoot.convert(APFloat::IEEEquad(), x.modes.rounding, &inexact);
  x.a.convert(APFloat::IEEEquad(), x.modes.rounding, &inexact);
  const bool upwards = x.modes.rounding == RoundingMode::TowardPositive;
  if (upwards ? wideRoot * wideRoot < x.a : wideRoot * wideRoot > x.a) root.next(!upwards);
  return root;
}

template <bool isMaximum>
APFloat extreme(Given& x) {
  const bool negative = x.a.isNegative() != x.b.isNegative();
  const auto pick = [&](const APFloat& a, const APFloat& b) {
    if (x.modes.keepsNan) return isMaximum ? llvm::maximum(a, b) : llvm::minimum(a, b);
    return isMaximum ? llvm::maximumnum(a, b) : llvm::minimumnum(a, b);
  };
  const auto prepared = [&](const APFloat& value) { return x.modes.absolute ? abs(value) : value; };
  const APFloat result = pick(pick(prepared(x.a), prepared(x.b)), prepared(x.c));
  return x.modes.xorsSigns && negative ? neg(result) : result;
}

double inverseRoot(double x) { return 1 / std::sqrt(x); }

struct Row {
  std::string_view base;
  unsigned leastSources, mostSources;
  APFloat (*compute)(Given&);
};

constexpr Row rows[] = {
    {"add", 2, 2, arithmetic<&APFloat::add>},
    {"sub", 2, 2, arithmetic<&APFloat::subtract>},
    {"mul", 2, 2, arithmetic<&APFloat::multiply>},
    {"div", 2, 2, quotient},
    {"fma", 3, 3, fused},
    {"mad", 3, 3, fused},
    {"rcp", 1, 1, reciprocal},
    {"sqrt", 1, 1, squareRoot},
    {"min", 2, 3, extreme<false>},
    {"max", 2, 3, extreme<true>},
    {"abs", 1, 1, [](Given& x) { return abs(x.a); }},
    {"neg", 1, 1, [](Given& x) { return neg(x.a); }},
    {"rsqrt", 1, 1, approximate<inverseRoot>},
    {"ex2", 1, 1, approximate<std::exp2>},
    {"lg2", 1, 1, approximate<std::log2>},
    {"sin", 1, 1, approximate<std::sin>},
    {"cos", 1, 1, approximate<std::cos>},
    {"tanh", 1, 1, approximate<std::tanh>},
};

Word toInteger(const APFloat& value, DataType from, DataType to, RoundingMode rounding) {
  if (value.isNaN()) return from.bits == 64 || to.bits == 64 ? Word(to.isSigned() ? -1 : 1) << (to.bits - 1) : 0;
  Word bits = 0;
  bool isExact = false;
  value.convertToInteger(bits, to.bits, to.isSigned(), rounding, &isExact); // It saturates.
  return to.isSigned() ? ll::toSigned(bits, to.bits) : bits & lowBits(to.bits);
}

Word convert(Word bits, DataType from, DataType to, const Modes& modes) {
  const auto flushes = [&](DataType type) { return modes.flushes && type.format == FloatKind::f32; };
  if (!from.isFloat()) {
    APFloat value(semanticsOf(to));
    value.convertFromAPInt(APInt(from.bits, bits & lowBits(from.bits)), from.isSigned(), modes.rounding);
    return write(value, to, modes, false);
  }
  APFloat value = read(bits, from, flushes(from));
  if (!to.isFloat()) return toInteger(value, from, to, modes.rounding);
  if (modes.toIntegral) value.roundToIntegral(modes.rounding);
  const APFloat largest = APFloat::getLargest(semanticsOf(to), value.isNegative());
  const bool lacksNan = !APFloat::semanticsHasNaN(semanticsOf(to));
  if (value.isNaN() && lacksNan) return write(abs(largest), to, modes, false);
  if ((modes.staysFinite || lacksNan) && std::abs(value.convertToDouble()) > std::abs(largest.convertToDouble()))
    return write(largest, to, modes, false);
  bool inexact = false;
  value.convert(semanticsOf(to), modes.rounding, &inexact);
  return write(value, to, modes, flushes(to));
}

void decodeConversion(const PtxInstruction& instruction) {
  const DataType to = instruction.name.type(), from = instruction.name.sourceType();
  if (to.lanes > 2 || to.totalBits() > 64 || from.totalBits() > 64 || to.format == FloatKind::f8E8M0FNU ||
      instruction.name.types.size() != 2 || (!to.isFloat() && to.lanes > 1) || instruction.name.has("rs") ||
      from.lanes > to.lanes)
    instruction.refuse();
  instruction.expect(to.lanes / from.lanes);
  instruction.decoder.compute(instruction.outputs, instruction.inputs, instruction.resultWidth,
                              [to, from, modes = Modes(instruction.name)](const Word* in, Word* out) {
                                // Of two sources, the first goes to the upper half.
                                *out = convert(in[to.lanes - from.lanes], from, to, modes);
                                if (to.lanes == 2)
                                  *out |= convert(from.lanes == 2 ? in[0] >> from.bits : in[0], from, to, modes)
                                          << to.bits;
                              });
}

} // namespace

bool decodePtxFloat(const PtxInstruction& instruction) {
  const ptx::Mnemonic& name = instruction.name;
  const DataType type = name.type();
  if (name.base == "cvt" && (type.isFloat() || name.sourceType().isFloat())) {
    decodeConversion(instruction);
    return true;
  }
  const Row* row = llvm::find_if(rows, [&](const Row& each) { return each.base == name.base; });
  if (row == std::end(rows) || !type.isFloat() || !ll::isNativeFloat(type.format) || name.types.size() != 1 ||
      type.totalBits() > 64 || name.has("oob"))
    return false;
  instruction.expect(row->leastSources, row->mostSources, 1);
  instruction.decoder.compute(
      instruction.outputs, instruction.inputs, instruction.resultWidth,
      [row, type, last = instruction.inputs.size() - 1, modes = Modes(name)](const Word* in, Word* out) {
        *out = 0;
        for (unsigned shift = 0; shift < type.totalBits(); shift += type.bits) {
          const auto operand = [&](size_t i) { return read(in[std::min(i, last)] >> shift, type, modes.flushes); };
          Given given{operand(0), operand(1), operand(2), type, modes};
          *out |= write(row->compute(given), type, modes, modes.flushes) << shift;
        }
      });
  return true;
}

} // namespace skerry::cpu
