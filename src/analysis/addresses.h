// What memory ops touch, and what pointers point into.
#pragma once

#include "dialects/llvm/data_layout.h"

namespace skerry {

/// False for a scalable vector, a target's own type, and an array or struct of such.
bool hasFixedSize(Type type);

struct Address {
  Value base;
  int64_t offset = 0;
};
/// Takes the getelementptrs with constant indices off a pointer.
Address splitAddress(Body& body, Value pointer, const ll::DataLayout& layout);
/// What is left when getelementptrs and casts between spaces are taken off a pointer.
Value underlyingObject(Body& body, Value pointer);

// Of a load, a store, an atomicrmw or a cmpxchg.
Type accessedType(OpRef access);
Value accessedAddress(OpRef access);
/// Of such an access or an alloca: the stated one, or else its type's.
uint64_t alignmentOf(OpRef op, const ll::DataLayout& layout);
/// The bytes of an llvm.alloca, if they are a constant.
std::optional<uint64_t> slotSize(OpRef alloca, const ll::DataLayout& layout);

/// A memcpy, memmove or memset that is not volatile, of a constant length.
struct BulkAccess {
  static std::optional<BulkAccess> of(OpRef op);

  Value destination;
  Value source; ///< A pointer, or a memset's byte.
  bool isFill = false;
  uint64_t length = 0, destinationAlignment = 1, sourceAlignment = 1;
};

bool isLifetimeMarker(OpRef op);

} // namespace skerry
