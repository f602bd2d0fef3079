// Sizes, alignments and offsets of the LLVM dialect's types, as an LLVM data layout string gives them.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ll {

class DataLayout {
public:
  /// What the string leaves out is as in LLVM's default layout. Throws at `location` if it is malformed.
  explicit DataLayout(std::string_view description = {}, Location location = {});
  struct Statement {
    Attr value;
    Location location;
  };
  /// The nearest `llvm.data_layout` or `dlti.dl_spec` around `op`, if there is one.
  static Statement statedAround(OpRef op);
  /// The layout that this states; else `fallback`.
  static DataLayout of(OpRef op, std::string_view fallback = {});

  /// The bits of an integer, float, pointer or fixed vector, without padding.
  uint64_t bits(Type type) const;
  /// The bytes that a store writes.
  uint64_t storeSize(Type type) const;
  /// The distance between the elements of an array. Sizes saturate, at 2^62.
  uint64_t size(Type type) const;
  uint64_t alignment(Type type) const;
  uint64_t preferredAlignment(Type type) const;
  /// Of member `index` of a struct or an array, or of that lane of a vector.
  uint64_t offsetOf(Type aggregate, uint64_t index) const;

  unsigned pointerBits(unsigned space) const { return pointer(space).bits; }
  unsigned indexBits(unsigned space) const { return pointer(space).indexBits; }
  unsigned allocaSpace() const { return stackSpace; }
  bool isBigEndian() const { return bigEndian; }

private:
  struct Entry {
    unsigned key = 0; ///< A width, or an address space.
    unsigned alignment = 1, preferred = 1, bits = 0, indexBits = 0;
  };
  struct StructLayout {
    uint64_t size = 0, alignment = 1;
    SmallVector<uint64_t, 0> offsets;
  };

  void read(std::string_view description, Location location);
  void readSpec(Attr spec);
  static void set(SmallVectorImpl<Entry>& entries, Entry entry);
  const Entry& pointer(unsigned space) const;
  Entry scalar(Type type) const;
  const StructLayout& layoutOf(Type structType) const;

  SmallVector<Entry, 6> integers, floats, vectors, pointers;
  unsigned stackSpace = 0;
  bool bigEndian = false;
  mutable DenseMap<Type, std::shared_ptr<StructLayout>> structs;
};

/// A getelementptr as bytes: its base plus `constant` plus each index, sign-extended, times its scale.
struct GepOffset {
  struct Term {
    Value index;
    int64_t scale;
  };
  int64_t constant = 0;
  SmallVector<Term, 2> terms;
};
GepOffset offsetOfGep(OpRef gep, const DataLayout& layout);

} // namespace skerry::ll
