// Turns the names of values, blocks and aliases into small numbers. Printed names are numbered already (`%12`,
// `%arg3`, `^bb4`, `#loc56`), so they index arrays and are never hashed.
#pragma once

#include "text/scanner.h"

namespace skerry {

/// The low two bits say which of three sequences a name is in, and the rest is its place there.
using NameId = uint32_t;

class NameTable {
public:
  /// `stem` is what numbered names start with. Numbers that a text of this size cannot reach by counting are hashed.
  NameTable(std::string_view stem, size_t textSize)
      : stem(stem), numberLimit(static_cast<uint32_t>(textSize / 8 + 1024)) {}

  /// Reads the sigil at the cursor and the name after it.
  NameId read(Scanner& scanner) {
    const char* first = scanner.position() + 1;
    const bool hasStem = !isDigit(*first);
    if (hasStem)
      for (const char c : stem)
        if (*first++ != c) return readHashed(scanner);
    uint64_t number = 0;
    const char* last = first;
    for (; isDigit(*last); ++last) number = number * 10 + (*last - '0');
    const bool isCanonical = last - first == 1 || (last > first && last - first < 10 && *first != '0');
    if (!isCanonical || number >= numberLimit || (hasStem && (continuesKeyword(*last) || *last == '-')))
      return readHashed(scanner);
    scanner.moveTo(last);
    return static_cast<NameId>(number << 2 | hasStem);
  }

private:
  NameId readHashed(Scanner& scanner);

  std::string_view stem;
  uint32_t numberLimit;
  DenseMap<llvm::StringRef, NameId> hashed;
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
