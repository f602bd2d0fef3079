#include "run/cpu/matrix.h"

namespace skerry::cpu {

Element unpack(Cell cell, unsigned index, ElementFormat format) {
  const unsigned shift = index * format.bits;
  const Word bits = cell.bits >> shift & lowBits(format.bits);
  Element element;
  if ((cell.undefined >> shift & lowBits(format.bits)) != 0) element.origin = cell.origin;
  if (!format.isFloat) {
    element.value = format.isSigned ? static_cast<double>(ll::toSigned(bits, format.bits)) : static_cast<double>(bits);
  } else if (format.format == FloatKind::tf32) {
    element.value = ll::toDouble(FloatKind::f32, bits & ~lowBits(13));
  } else if (ll::isNativeFloat(format.format)) {
    element.value = ll::toDouble(format.format, bits);
  } else {
    const FloatFormat& small = floatFormats()[static_cast<size_t>(format.format)];
    element.value = APFloat(APFloat::EnumToSemantics(small.semantics), APInt(small.width, bits & lowBits(small.width)))
                        .convertToDouble();
  }
  return element;
}

void pack(Cell& cell, unsigned index, Element element, ElementFormat format, bool saturates) {
  const double integer = saturates ? std::clamp<double>(element.value, INT32_MIN, INT32_MAX) : element.value;
  const Word bits = format.isFloat ? ll::fromDouble(format.format, element.value) : static_cast<int64_t>(integer);
  cell.bits |= (bits & lowBits(format.bits)) << (index * format.bits);
  if (element.origin)
    cell = {cell.bits, cell.undefined | lowBits(format.bits) << (index * format.bits), *element.origin};
}

void Matrix::addProduct(Matrix& a, Matrix& b, double scale) {
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned column = 0; column < columns; ++column) {
      Element& sum = (*this)(row, column);
      for (unsigned k = 0; k < a.columns; ++k) {
        const Element &x = a(row, k), &y = b(column, k);
        sum.value += scale * x.value * y.value;
        if (x.origin || y.origin) sum.origin = x.origin ? x.origin : y.origin;
      }
    }
}

} // namespace skerry::cpu
