// How mma and wmma spread their matrices over the registers of a warp's threads.
#pragma once

#include "dialects/nvvm/matrices.ops.h"

namespace skerry::nvvm {

/// One thread's share of a matrix.
struct Registers {
  unsigned count = 0;
  Type type;

  SmallVector<Type, 8> types() const { return SmallVector<Type, 8>(count, type); }
};

/// D = A * B + C
struct Fragments {
  Registers a, b, c, d;
};

/// An op whose operands start with the groups A, B and C.
inline bool isMma(Opcode opcode) {
  return llvm::is_contained({MmaSync, MmaSyncNarrow, MmaSpSync, MmaBlockScale, MmaSpBlockScale}, opcode);
}
/// The element type that registers of this type can only hold, if there is one.
std::optional<MmaType> impliedElement(Type registerType);

/// Of an mma or a wmma.mma, from its attributes. Fails at the op if PTX has no such shape for its types.
Fragments fragmentsOf(OpRef op);
/// Of a wmma.load or wmma.store.
Registers wmmaRegisters(OpRef op, Fragment fragment, MmaType element);
/// Fails unless the op's operands and result are those fragments.
void verifyFragments(OpRef op, const Fragments& fragments);

} // namespace skerry::nvvm
