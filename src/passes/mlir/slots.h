// What mem2reg and sroa both need to know about the ops that use a stack slot.
#pragma once

#include "dialects/llvm/data_layout.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/type_rules.h"
#include "passes/mlir/fold.h"

namespace skerry::mlir {

/// Sizes in the layout around an op, which is read only if one is asked for.
class Sizes {
public:
  /// What has been worked out is kept, if this op's layout turns out to be the last one's.
  Sizes& around(OpRef op) {
    newUser = op;
    return *this;
  }

  const ll::DataLayout& layout() {
    if (newUser) readLayout();
    return *known;
  }
  /// The bytes that a store writes; none for a type without a fixed size.
  std::optional<uint64_t> of(Type type);
  /// Whether some bytes of the struct or array belong to no member.
  bool hasGaps(Type aggregate);
  /// Whether loading and storing a value of the type copies all of its bytes, as they are.
  bool keepsEveryBit(Type type);

private:
  void readLayout();

  OpRef newUser;
  Attr stated;
  std::optional<ll::DataLayout> known;
  ll::DeepTypeFacts facts;
};

/// Whether the op's result stands for its first operand's address, and may go with the slot if its own users can.
bool isAlias(OpRef op);
/// A getelementptr is one only if its indices are zero.
inline bool mayBeAlias(Opcode opcode) {
  return opcode == ll::Gep || opcode == ll::Bitcast || opcode == ll::AddrSpaceCast ||
         opcode == ll::IntrInvariantStart || opcode == ll::IntrLaunderInvariantGroup ||
         opcode == ll::IntrStripInvariantGroup;
}
/// Whether the op only says something about an address, and means nothing once that is gone.
bool isMarker(OpRef op);
/// Gives an llvm.intr.dbg.value of an address that is going away an undefined one.
void forgetDescribedAddress(Builder& builder, OpRef debugValue);

} // namespace skerry::mlir
