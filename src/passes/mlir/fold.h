// MLIR's folders. They are few, and canonicalize, sccp and mem2reg must not fold more than they do.
#pragma once

#include "analysis/aggregate_members.h"
#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "ir/builder.h"
#include "passes/mlir/op_facts.h"

namespace skerry::mlir {

/// A constant-like op, but for its type. May be null.
struct Constant {
  Opcode opcode = pseudo::Erased;
  Attr value = {};

  explicit operator bool() const { return opcode != pseudo::Erased; }
  bool operator==(const Constant&) const = default;
};

inline Constant constantOf(Body& body, Value value) {
  const Node& node = body.node(value);
  if (!opDef(node.opcode).has(ConstantLike)) return {};
  return {node.opcode, OpAttrs{node.storedAttrs}.slot(0)};
}
/// The bits of an integer constant that stands for a value of `type`.
std::optional<APInt> integerOf(Constant constant, Type type);
inline std::optional<APInt> integerOf(Body& body, Value value) {
  return integerOf(constantOf(body, value), body.type(value));
}
inline Value materialize(Builder& builder, Constant constant, Type type) {
  return builder.add(constant.opcode, type, {}, {constant.value}).result();
}

/// The op's one result, if it is a constant when its operands are those that `operandAt` gives.
Constant evaluate(OpRef op, function_ref<Constant(Value)> operandAt);
/// The member at `position` of a constant of `type`, if that is a number or is all zero, undefined or poison.
Constant memberOf(Context& context, Constant container, Type type, ArrayRef<int64_t> position);
/// The operand that the op's one result equals, for all its values; or none.
Value identityOf(OpRef op);
/// A value that exists, a constant, or neither.
struct Folded {
  Value same = {};
  Constant constant = {};
};
/// `identityOf` or `evaluate`, or the spirv dialect's folders.
Folded foldedResult(OpRef op, function_ref<Constant(Value)> operandAt);
/// The values that an unrealized cast turns its inputs back into, at most `longestChain` casts up.
std::optional<ArrayRef<Value>> undoneByCast(OpRef cast, unsigned longestChain);

inline bool hasFolder(OpRef op) {
  switch (op.opcode()) {
  case builtin::UnrealizedConversionCast:
  case ll::Add:
  case ll::Mul:
  case ll::Or:
  case ll::Shl:
  case ll::ZExt:
  case ll::ICmp:
  case ll::Gep:
  case ll::Bitcast:
  case ll::AddrSpaceCast:
  case ll::ExtractValue:
  case ll::ShuffleVector: return true;
  default: return isSpirv(op) && op.resultCount() == 1;
  }
}

class Folder {
public:
  explicit Folder(Body& body) : body(body), members(body) {}

  /// Replaces the results of an op that `hasFolder` and returns true; or leaves it, perhaps with simpler operands. It
  /// is in no block, and new constants go to `builder`.
  bool fold(Builder& builder, OpRef op);
  /// Builds an op with one result, unless that folds.
  Value emit(Builder& builder, Opcode opcode, Type type, ArrayRef<Value> operands);

  bool changed = false;

private:
  Value foldToValue(Builder& builder, OpRef op);
  bool simplifyInPlace(OpRef op);
  bool shortenExtraction(OpRef op);
  bool absorbConstantIndices(OpRef op);

  Body& body;
  AggregateMembers members;
};

} // namespace skerry::mlir
