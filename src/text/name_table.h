// Turns the names of values, blocks and aliases into small numbers. Printed names are numbered already (`%12`,
// `%arg3`, `^bb4`, `#loc56`), so they index arrays and are never hashed.
#pragma once

#include "text/scanner.h"

#include <llvm/ADT/CachedHashString.h>

namespace skerry {

/// The low two bits say which of three sequences a name is in, and the rest is its place there.
using NameId = uint32_t;

class NameTable {
public:
  /// `stem` is the two or three letters that numbered names start with. Numbers that a text of this size cannot reach
  /// by counting are hashed.
  NameTable(std::string_view stem, size_t textSize)
      : stem(stem), numberLimit(static_cast<uint32_t>(textSize / 8 + 1024)) {}

  /// Reads the sigil at the cursor and the name after it.
  NameId read(Scanner& scanner) {
    const char* digits = scanner.position() + 1;
    const auto [number, end] = numberAt(digits);
    if (!end) [[unlikely]]
      return readWord(scanner);
    scanner.moveTo(end);
    return number << 2;
  }

private:
  /// A number in its usual spelling, and its end; null if there is none, or it is too large.
  std::pair<uint32_t, const char*> numberAt(const char* digits) const {
    if (!isDigit(*digits)) return {};
    uint64_t number = *digits - '0';
    const char* end = digits + 1;
    for (; isDigit(*end) && number - 1 < numberLimit; ++end) number = number * 10 + (*end - '0');
    return {static_cast<uint32_t>(number), isDigit(*end) || number >= numberLimit ? nullptr : end};
  }
  NameId readWord(Scanner& scanner);

  std::string_view stem;
  uint32_t numberLimit;
  DenseMap<llvm::CachedHashStringRef, NameId> hashed;
};

/// What each name stands for. A reference lasts until another name is looked up.
template <class T>
class NameMap {
public:
  T& operator[](NameId name) {
    SmallVector<T, 0>& sequence = sequences[name & 3];
    if (name >> 2 >= sequence.size()) [[unlikely]]
      sequence.resize((name >> 2) + 32);
    return sequence[name >> 2];
  }

private:
  SmallVector<T, 0> sequences[3];
};

} // namespace skerry
