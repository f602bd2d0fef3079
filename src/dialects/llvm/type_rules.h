// Where the LLVM dialect's types may be used.
#pragma once

#include "dialects/llvm/types.h"

namespace skerry::ll {

// These look at the outer type alone, as MLIR's verifier does.
bool isCompatibleFloat(Type type);
/// Whether a global, an array's element or a struct's field may have the type.
bool isStorable(Type type);
bool isAtomicType(Type type);
bool hasZeroValue(Type type);
/// False only for some target extension types.
bool allowsMemoryAccess(Type type);
bool allowsGlobals(Type type);

/// Whether both are scalars, or both are vectors of one length.
inline bool haveSameShape(Type a, Type b) {
  if (!isVector(a) || !isVector(b)) return isVector(a) == isVector(b);
  return a.bytes() == b.bytes() && a.value() == b.value();
}

/// The member of `aggregate` at `position`. Throws at `location` if there is none.
Type memberAt(Type aggregate, ArrayRef<int64_t> position, Location location);

/// Facts that depend on all that a type holds. Each type is looked at once.
class DeepTypeFacts {
public:
  /// Whether LLVM IR has the type.
  bool isTranslatable(Type type) { return (factsOf(type) & Foreign) == 0; }
  /// Whether it also has a size: it holds no opaque struct, and not itself.
  bool isSized(Type type) { return (factsOf(type) & (Foreign | Unsized)) == 0; }

private:
  enum Fact : uint8_t { Known = 1, Foreign = 2, Unsized = 4 };

  uint8_t& entryOf(Type type) { return type.id() < earlyFacts.size() ? earlyFacts[type.id()] : laterFacts[type]; }
  uint8_t factsOf(Type type) {
    const uint8_t known = entryOf(type);
    return known ? known : examine(type);
  }
  uint8_t examine(Type type);

  /// A table of all ids would cost each user as much as the context has nodes.
  std::array<uint8_t, 1024> earlyFacts = {};
  DenseMap<Type, uint8_t> laterFacts;
  unsigned depth = 0;
};

} // namespace skerry::ll
