// Turns literals into the bits of their types.
#include "support/limits.h"
#include "text/parser_state.h"

#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>

namespace skerry {
namespace {

/// None if it needs more than `width` bits.
std::optional<APInt> magnitudeIn(const NumberToken& token, unsigned width) {
  if (const std::optional<uint64_t> small = token.magnitude())
    return std::cmp_less_equal(std::bit_width(*small), width) ? std::optional(APInt(width, *small)) : std::nullopt;
  if (token.digits.size() > limits::digits) fail(token.location, "a number has at most {} digits", limits::digits);
  APInt large;
  llvm::StringRef(token.digits).drop_front(token.isHex() ? 2 : 0).getAsInteger(token.isHex() ? 16 : 10, large);
  return large.getActiveBits() <= width ? std::optional(large.zextOrTrunc(width)) : std::nullopt;
}

APInt integerBits(const NumberToken& token, Type type) {
  if (token.isFloat) fail(token.location, "expected an integer for {}, not a floating-point number", type);
  const Signedness sign = type == types::index ? Signedness::Signed : signedness(type);
  if (token.isNegative && sign == Signedness::Unsigned) fail(token.location, "{} cannot be negative", type);
  if (std::optional<APInt> bits = magnitudeIn(token, bitWidth(type))) {
    if (token.isNegative) bits->negate();
    const bool hasSignBit = bits->getBitWidth() != 0 && bits->isNegative();
    if (token.isNegative ? hasSignBit : !hasSignBit || sign != Signedness::Signed) return std::move(*bits);
  }
  fail(token.location, "the integer does not fit in {}", type);
}

/// As in MLIR, a decimal literal is a double first, whatever its type.
double doubleOf(const NumberToken& token) {
  double value = 0;
  if (std::from_chars(token.digits.begin(), token.digits.end(), value).ec != std::errc())
    llvm::StringRef(token.digits).getAsDouble(value); // Out of range: this gives zero or infinity.
  return token.isNegative ? -value : value;
}

APInt floatBits(const NumberToken& token, Type type) {
  if (!token.isFloat) {
    if (!token.isHex()) fail(token.location, "expected a floating-point number for {}; add a point", type);
    if (token.isNegative) fail(token.location, "the bits of a floating-point number cannot have a minus sign");
    if (std::optional<APInt> bits = magnitudeIn(token, bitWidth(type))) return std::move(*bits);
    fail(token.location, "the bits do not fit in {}", type);
  }
  const double value = doubleOf(token);
  if (type == types::f64) return APInt::doubleToBits(value);
  if (type == types::f32) return APInt::floatToBits(static_cast<float>(value));
  const llvm::fltSemantics& semantics = floatSemantics(type);
  if ((token.isNegative && !APFloat::semanticsHasSignedRepr(semantics)) ||
      (std::isinf(value) && !APFloat::semanticsHasNaN(semantics)))
    fail(token.location, "the number does not fit in {}", type);
  APFloat rounded(value);
  bool inexact = false;
  rounded.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
  return rounded.bitcastToAPInt();
}

} // namespace

APInt literalBits(const NumberToken& token, Type type) {
  if (isFloat(type)) return floatBits(token, type);
  if (!isInteger(type) && type != types::index) fail(token.location, "a number cannot have the type {}", type);
  return integerBits(token, type);
}

std::optional<std::string> decodeHex(std::string_view text) {
  std::string bytes;
  if (!text.starts_with("0x") || text.size() % 2 != 0 || !llvm::tryGetFromHex(text.substr(2), bytes))
    return std::nullopt;
  return bytes;
}

} // namespace skerry
