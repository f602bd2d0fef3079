#include "ir/parse_scalar.h"

#include <llvm/Support/Error.h>

namespace skerry {

Type scalarTypeNamed(Context& context, llvm::StringRef name) {
  for (const auto [kind, known] : llvm::enumerate(floatFormats()))
    if (known.name == std::string_view(name)) return floatType(context, static_cast<FloatKind>(kind));
  unsigned width = 0;
  if ((!name.consume_front("i") && !name.consume_front("u")) || name.getAsInteger(10, width) || width == 0 ||
      width > 1024)
    return {};
  return integerType(context, width);
}

Attr parseScalar(Context& context, Type type, llvm::StringRef text) {
  if (!type) return {};
  if (isFloat(type)) {
    APFloat value(floatSemantics(type));
    const auto status = llvm::expectedToOptional(value.convertFromString(text, APFloat::rmNearestTiesToEven));
    return status && (*status & APFloat::opOverflow) == 0 ? floatAttr(context, type, value) : Attr();
  }
  const unsigned width = bitWidth(type);
  APInt magnitude;
  if (text == "true" || text == "false") text = text == "true" ? "1" : "0";
  const bool isNegative = text.consume_front("-");
  if (text.getAsInteger(text.starts_with("0x") ? 0 : 10, magnitude) || magnitude.getActiveBits() > width) return {};
  const APInt bits = magnitude.zextOrTrunc(width);
  if (isNegative && bits.ugt(APInt::getSignedMinValue(width))) return {};
  return integerAttr(context, type, isNegative ? -bits : bits);
}

Attr convertScalar(Context& context, Attr number, Type type) {
  const bool isWhole = number.is(kind::Integer);
  if (isWhole && (isInteger(type) || type == types::index)) {
    const APInt bits = typeOf(number) == types::i1 ? bitsOf(number).zext(2) : bitsOf(number);
    const unsigned needed = bits.isNegative() ? bits.getSignificantBits() : bits.getActiveBits();
    return needed <= bitWidth(type) ? integerAttr(context, type, bits.sextOrTrunc(bitWidth(type))) : Attr();
  }
  if (!isFloat(type) || (!isWhole && !number.is(kind::Float))) return {};
  constexpr auto nearest = APFloat::rmNearestTiesToEven;
  bool isInexact = false;
  APFloat value = isWhole ? APFloat(floatSemantics(type)) : floatOf(number);
  const APFloat::opStatus status = isWhole ? value.convertFromAPInt(bitsOf(number), /*IsSigned=*/true, nearest)
                                           : value.convert(floatSemantics(type), nearest, &isInexact);
  return (status & APFloat::opOverflow) == 0 ? floatAttr(context, type, value) : Attr();
}

} // namespace skerry
