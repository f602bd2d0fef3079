// Constants as the bytes that hold them in little-endian memory.
#pragma once

#include "dialects/llvm/data_layout.h"

#include <map>

namespace skerry::ll {

/// An address inside a constant: that of `symbol`, as a pointer to `space`, plus `addend` bytes.
struct Relocation {
  Attr symbol; ///< A string attribute.
  int64_t addend = 0;
  unsigned space = 0;
  unsigned size = 0; ///< In bytes.
};

struct ConstantImage {
  /// May be shorter than the type: the rest is zero. Undefined parts and addresses are zero too.
  std::string bytes;
  /// By offset.
  std::map<uint64_t, Relocation> relocations;

  bool isZero() const { return relocations.empty() && bytes.find_first_not_of('\0') == std::string::npos; }
  APInt bitsAt(uint64_t bitOffset, unsigned width) const;
};

/// The value of an llvm.mlir.constant, or the initial value of an llvm.mlir.global. Fails at an op of its initialiser
/// whose value no loader could work out.
ConstantImage imageOf(OpRef constantOrGlobal, const DataLayout& layout);

} // namespace skerry::ll
