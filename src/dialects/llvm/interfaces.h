// What MLIR calls interfaces: questions that any op answers, whether or not its row has the attribute asked about.
#pragma once

#include "dialects/llvm/enums.ops.h"
#include "ir/op_ref.h"

namespace skerry::ll {

// Flags

inline FastMath fastMathOf(OpRef op) { return static_cast<FastMath>(op.number(Common::FastMath)); }
inline bool allows(OpRef op, FastMath flags) { return hasAll(fastMathOf(op), flags); }
inline Overflow overflowOf(OpRef op) { return static_cast<Overflow>(op.number(Common::Overflow)); }
/// Keeps, of the flags that allow poison or a less exact result, those that `other` has too. Then `op` may replace
/// `other`, which has its opcode.
void intersectFlags(OpRef op, OpRef other);
/// Clears the flags that make a result poison, for an op that moves to where they may not hold.
void dropPoisonFlags(OpRef op);

// Memory

/// Whether the op is volatile, or atomic with an ordering above `unordered`.
bool isOrdered(OpRef op);

struct MemoryAccess {
  ModRef arguments = ModRef::none; ///< What its pointer operands point into.
  ModRef other = ModRef::none;     ///< Any other memory that the module can reach.
  ModRef hidden = ModRef::none;    ///< Memory and state that only the callee or the target can reach.

  bool mayRead() const { return includes(ModRef::read); }
  bool mayWrite() const { return includes(ModRef::write); }
  bool operator==(const MemoryAccess&) const = default;

private:
  bool includes(ModRef kind) const {
    return ((unsigned(arguments) | unsigned(other) | unsigned(hidden)) & unsigned(kind)) != 0;
  }
};
/// From the op's row, ordering and `memory_effects`. A call also has those of `callee`, its llvm.func, if that is
/// given. An op that accesses nothing may still have to stay: see Trait::Writes.
MemoryAccess memoryAccessOf(OpRef op, OpRef callee = {});

/// Gives `to` the access groups, alias scopes and TBAA tags of `from`, as far as its row has them.
void copyAliasInfo(OpRef from, OpRef to);
/// Whether their alias scopes say that two ops never touch the same memory.
bool areDisjointByScopes(OpRef a, OpRef b);
/// The same from their TBAA tags.
bool areDisjointByType(OpRef a, OpRef b);

/// The op by which an llvm.intr.vector.reduce combines two lanes; none for any other op.
std::optional<Opcode> reductionStep(Opcode reduction);

} // namespace skerry::ll
