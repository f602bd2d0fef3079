// Whether two accesses can touch the same bytes.
#pragma once

#include "analysis/addresses.h"
#include "ir/symbol_table.h"

namespace skerry {

/// The bytes that a load or a store touches.
struct Footprint {
  /// What the underlying object is known to be.
  enum class Origin : uint8_t {
    Unknown,
    Parameter,
    Variable, ///< A global that no other overlaps.
    Private,  ///< A slot, or a `noalias` or `byval` parameter: no other parameter or object reaches it.
  };

  static Footprint of(OpRef access, const ll::DataLayout& layout, const Symbols& symbols);

  bool isSame(const Footprint& other) const {
    return base == other.base && offset == other.offset && size == other.size;
  }

  Value base;
  Value object;
  int64_t offset = 0;
  uint64_t size = 0;
  Op access;
  unsigned space = 0;
  Origin origin = Origin::Unknown;
};

/// Equal values are taken to be from the same iteration of any loop that defines them.
bool mayOverlap(Body& body, const Footprint& a, const Footprint& b);

} // namespace skerry
