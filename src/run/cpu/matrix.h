// The arithmetic that all matrix instructions share. Each one only says which lane holds which element.
#pragma once

#include "run/cpu/program.h"

namespace skerry::cpu {

/// How elements lie in registers and memory.
struct ElementFormat {
  unsigned bits = 32;
  bool isFloat = true, isSigned = true;
  FloatKind format = FloatKind::f32;
};

/// A double holds every input and every integer sum exactly. A float sum is rounded once, at the end; chips keep
/// fewer bits on the way, and their manuals do not say how many.
struct Element {
  double value = 0;
  /// Why it is undefined, if it is.
  std::optional<Origin> origin;
};

/// Element `index` of a register or of bytes from memory.
Element unpack(Cell cell, unsigned index, ElementFormat format);
/// Puts the element at `index` of a cell that has zeros there. An integer wraps, unless it `saturates`.
void pack(Cell& cell, unsigned index, Element element, ElementFormat format, bool saturates = false);

class Matrix {
public:
  Matrix(unsigned rows, unsigned columns) : rows(rows), columns(columns), elements(size_t(rows) * columns) {}

  Element& operator()(unsigned row, unsigned column) { return elements[size_t(row) * columns + column]; }
  /// Adds `scale` times the product of `a` and the transpose of `b`.
  void addProduct(Matrix& a, Matrix& b, double scale = 1);

  const unsigned rows, columns;

private:
  std::vector<Element> elements;
};

} // namespace skerry::cpu
