// Prints numbers, and the attributes that hold many of them.
#include "ir/packed_bits.h"
#include "support/limits.h"
#include "text/printer_state.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>

#include <charconv>
#include <cmath>

namespace skerry {
namespace {

/// APFloat is slow to find out, so the standard library is asked first.
bool mayFitSixDigits(const APFloat& value) {
  const bool isDouble = &value.getSemantics() == &APFloat::IEEEdouble();
  if (!isDouble && &value.getSemantics() != &APFloat::IEEEsingle()) return true;
  char shortest[32];
  const auto write = [&](auto number) {
    return std::to_chars(shortest, std::end(shortest), std::abs(number), std::chars_format::scientific).ptr;
  };
  char* end = isDouble ? write(value.convertToDouble()) : write(value.convertToFloat());
  return std::find(shortest, end, 'e') - shortest <= 7;
}

/// As in MLIR: six decimals if they give the number back, or else all its digits if they have a point.
bool printDecimal(Printer& printer, const APFloat& value) {
  if (!value.isFinite()) return false;
  llvm::SmallString<64> text;
  if (mayFitSixDigits(value)) value.toString(text, 6, 0, false);
  if (text.empty() || !APFloat(value.getSemantics(), text).bitwiseIsEqual(value)) {
    text.clear();
    value.toString(text);
    if (!text.str().contains('.')) return false;
  }
  printer(std::string_view(text.str()));
  return true;
}

/// LLVM's own divides by ten for each digit, at the type's whole width.
void printWideInteger(Printer& printer, const APInt& bits, bool isSigned) {
  constexpr uint64_t groupBase = 1'000'000'000, bitsPerDigit = 4;
  APInt rest = isSigned ? bits.abs() : bits;
  if (rest.getActiveBits() > limits::digits * bitsPerDigit)
    fail(Location(), "a number of more than {} digits cannot be printed", limits::digits);
  rest = rest.trunc(std::max(rest.getActiveBits(), 64U));
  SmallVector<uint64_t> groups;
  do APInt::udivrem(rest, groupBase, rest, groups.emplace_back());
  while (!rest.isZero());
  if (isSigned && bits.isNegative()) printer('-');
  printer(groups.pop_back_val());
  for (const uint64_t group : llvm::reverse(groups)) printer(format("{:09}", group));
}

void printInteger(Printer& printer, Type type, const APInt& bits) {
  const bool isSigned = !isInteger(type) || signedness(type) != Signedness::Unsigned;
  if (bits.getBitWidth() == 0) return printer('0');
  if (bits.getBitWidth() > 64) return printWideInteger(printer, bits, isSigned);
  return isSigned ? printer(bits.getSExtValue()) : printer(bits.getZExtValue());
}

/// Unlike an attribute, an element of any one-bit type is a boolean.
void printElementScalar(Printer& printer, Type type, const char* bytes) {
  SmallVector<uint64_t, 2> words(elementBytes(type) / 8 + 1);
  std::memcpy(words.data(), bytes, elementBytes(type));
  const APInt bits(bitWidth(type), words);
  printScalar(printer, bitWidth(type) == 1 ? types::i1 : type, bits);
}

void printElement(Printer& printer, Attr dense, size_t index) {
  if (dense.is(kind::DenseStrings)) return printer.string(dense.child(index + 1).bytes());
  const Type type = elementType(typeOf(dense));
  const char* bytes = dense.bytes().data() + index * elementBytes(type);
  if (!type.is(kind::ComplexType)) return printElementScalar(printer, type, bytes);
  printer('(');
  printElementScalar(printer, elementType(type), bytes);
  printer(',');
  printElementScalar(printer, elementType(type), bytes + elementBytes(elementType(type)));
  printer(')');
}

void printInBrackets(Printer& printer, Attr dense) {
  const ArrayRef<int64_t> sizes = shape(typeOf(dense));
  const int64_t count = elementCount(typeOf(dense));
  SmallVector<int64_t, 4> position(sizes.size());
  for (size_t index = 0, closed = sizes.size(); std::cmp_less(index, count); ++index) {
    if (index != 0) printer(", ");
    for (; closed > 0; --closed) printer('[');
    printElement(printer, dense, index);
    for (size_t dim = sizes.size(); dim-- > 0 && ++position[dim] == sizes[dim]; ++closed) {
      position[dim] = 0;
      printer(']');
    }
  }
}

void printDenseLiteral(Printer& printer, Attr dense, bool allowHex) {
  if (isSplat(dense)) return printElement(printer, dense, 0);
  const int64_t threshold = printer.options.hexIfLarger;
  if (!allowHex || dense.is(kind::DenseStrings) || threshold == -1 || elementCount(typeOf(dense)) <= threshold)
    return printInBrackets(printer, dense);
  const Type element = elementType(typeOf(dense));
  printer("\"0x");
  if (isInteger(element) && bitWidth(element) == 1)
    printHex(printer, packBits(dense.bytes()));
  else
    printHex(printer, dense.bytes());
  printer('"');
}

bool isElided(const Printer& printer, Attr elements) {
  const std::optional<uint64_t> limit = printer.options.elideElementsIfLarger;
  if (!limit || elements.is(kind::DenseResource)) return false;
  if (elements.is(kind::SparseElements))
    return isElided(printer, elements.child(1)) || isElided(printer, elements.child(2));
  return !isSplat(elements) && std::cmp_greater(elementCount(typeOf(elements)), *limit);
}

} // namespace

bool printScalar(Printer& printer, Type type, const APInt& bits) {
  if (type == types::i1) {
    printer(bits.isZero() ? "false" : "true");
  } else if (!isFloat(type)) {
    printInteger(printer, type, bits);
  } else if (!printDecimal(printer, APFloat(floatSemantics(type), bits))) {
    printer(llvm::toString(bits, 16, false, true));
    return true;
  }
  return false;
}

void printHex(Printer& printer, std::string_view bytes) {
  char* next = printer.out.reserve(2 * bytes.size());
  for (const uint8_t byte : bytes) {
    *next++ = llvm::hexdigit(byte >> 4);
    *next++ = llvm::hexdigit(byte & 15);
  }
  printer.out.commit(next);
}

void printElements(Printer& printer, Attr elements) {
  if (isElided(printer, elements)) {
    printer("dense_resource<__elided__");
  } else if (elements.is(kind::DenseResource)) {
    printer("dense_resource<");
    printer.keywordOrString(elements.bytes());
    printer.state().resourceKeys.insert(elements.bytes());
  } else if (!elements.is(kind::SparseElements)) {
    printer("dense<");
    printDenseLiteral(printer, elements, true);
  } else {
    printer("sparse<");
    if (elementCount(typeOf(elements.child(1))) != 0) {
      printDenseLiteral(printer, elements.child(1), false);
      printer(", ");
      printDenseLiteral(printer, elements.child(2), true);
    }
  }
  printer('>');
}

void Printer::denseArray(Attr array) {
  write('[');
  denseArrayElements(array);
  write(']');
}

void Printer::denseArrayElements(Attr array) {
  const Type element = array.child(0).asType();
  if (element == types::i64) return commaSeparated(array.bytesAs<int64_t>(), [&](int64_t number) { write(number); });
  if (element == types::i32) return commaSeparated(array.bytesAs<int32_t>(), [&](int32_t number) { write(number); });
  const size_t size = elementBytes(element);
  commaSeparated(llvm::seq(array.bytes().size() / size),
                 [&](size_t i) { printElementScalar(*this, element, array.bytes().data() + i * size); });
}

} // namespace skerry
