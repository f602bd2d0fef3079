// What the direct readers of text and of libraries build function bodies with.
#pragma once

#include "dialects/llvm/build.h"
#include "llvm_bridge/import/give_up.h"
#include "llvm_bridge/import/rules.h"

namespace skerry::importing {

/// A body whose constants and branches are put in place at the end.
class BodyDraft {
public:
  explicit BodyDraft(RegionRef region) : body(*region.body), region(region.id) {}

  /// An op at the start of the entry block; the same one each time.
  Value constant(Opcode opcode, Type type, Location location, Attr attr = {});
  Value addConstant(Op op) { return Value(constants.emplace_back(op).index); }
  /// A block's phis must come in order.
  void addIncoming(Value phi, Block from, Value value);
  /// Its successors have no arguments yet.
  void addBranch(Block from, OpState&& state) { branches.emplace_back(from, std::move(state)); }
  void finish();

  Body& body;
  Region region;

private:
  SmallVector<Op, 32> constants;
  DenseMap<Attr, Value> knownConstants;
  DenseMap<std::pair<Block, Block>, SmallVector<Value, 4>> edgeArguments;
  std::vector<std::pair<Block, OpState>> branches;
};

/// Gives calls of intrinsics the ops that import through LLVM gives them.
class IntrinsicCalls {
public:
  /// Null if it has no op. Gives up on one that LLVM does not know with this type, or would upgrade.
  const IntrinsicVariant* find(Attr name, Type type);
  /// Makes an llvm.call_intrinsic, which has its name and its operands, the op for it. False if there is none.
  bool raise(Body& body, Type type, OpState& call);

private:
  DenseMap<std::pair<Attr, Type>, const IntrinsicVariant*> variants;
};

inline void become(Context& context, OpState& state, Opcode opcode) {
  state.opcode = opcode;
  state.attrs = AttrDraft(context, opcode);
}

inline void setCommon(OpState& state, Common which, uint64_t value) {
  const int field = opDef(state.opcode).field(which);
  require(field >= 0);
  state.attrs.setNumber(field, value);
}

} // namespace skerry::importing
