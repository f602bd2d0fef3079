// A builder that simplifies. Each op, old or new, goes through the rules and then through value numbering before it is
// appended, so a rule sees only simplified operands and what it builds is simplified in turn.
#pragma once

#include "analysis/aggregate_members.h"
#include "analysis/known_bits.h"
#include "analysis/promises.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "passes/common/state.h"
#include "passes/common/value_table.h"

namespace skerry {

/// `value` combined with a constant by some op, which makes `promised`.
struct WithConstant {
  Value value;
  uint64_t constant = 0;
  uint32_t promised = 0;

  explicit operator bool() const { return bool(value); }
};

/// What a branch on a compare may show of an integer.
enum class Bound : uint8_t { NonNegative, BelowSignedMax, BelowUnsignedMax };

class Simplifier {
public:
  explicit Simplifier(FunctionState& function);

  /// Refills the block, but for its terminator, which it returns. Blocks come in the dominator tree's preorder.
  OpRef simplifyBlock(Block block);
  /// Places the constants, and settles the body.
  void finish();
  void replace(Value from, Value to);

  // Asking about simplified values.

  Type type(Value value) const { return body.type(value); }
  unsigned width(Value value) const { return bitWidth(type(value)); }
  OpRef definedBy(Value value, Opcode opcode) const {
    return body.node(value).opcode == opcode ? body[Op(value.index)] : OpRef();
  }
  /// The bits of a scalar constant that fits in a word.
  std::optional<uint64_t> constantOf(Value value) const {
    if (body.node(value).opcode != ll::Constant) return std::nullopt;
    const KnownBits bits = known[value];
    return (bits.zeros | bits.ones) != 0 ? std::optional(bits.ones) : std::nullopt;
  }
  bool isUndefined(Value value) const { return definedBy(value, ll::Undef) || definedBy(value, ll::Poison); }
  bool isNonNegative(Value value) const { return known[value].isNonNegative(width(value)); }
  uint64_t possibleBits(Value value) const { return known[value].possible(width(value)); }
  /// An estimate, for deciding what pays and never what is right.
  bool isUsedOnce(Value value) const { return uses.lookup(value) <= 1; }
  /// The value that the i1 has here: it is a constant, or a branch on it leads here.
  std::optional<bool> truthOf(Value condition) const;
  /// Whether a branch that leads here shows that of the value.
  bool isHere(Value value, Bound bound) const;
  void assume(Value condition, bool truth, Block from);

  WithConstant match(Value value, Opcode opcode) const;
  /// An add, or a disjoint or, of a constant.
  WithConstant matchPlus(Value value) const;
  /// An xor, or a disjoint or, of a constant.
  WithConstant matchXor(Value value) const;

  // Building at the place of the op being simplified.

  Value make(Opcode opcode, Type type, ArrayRef<Value> operands, OpAttrs attrs);
  Value make(Opcode opcode, Type type, ArrayRef<Value> operands = {}) {
    return make(opcode, type, operands, defaultAttrs(body.context(), opcode));
  }
  Value binary(Opcode opcode, Value a, Value b, uint32_t promised = 0) {
    return make(opcode, type(a), {a, b}, {{}, promised});
  }
  Value binary(Opcode opcode, Value a, uint64_t b, uint32_t promised = 0) {
    return binary(opcode, a, constant(type(a), b), promised);
  }
  Value cast(Opcode opcode, Value value, Type to, uint32_t promised = 0) {
    return type(value) == to ? value : make(opcode, to, {value}, {{}, promised});
  }
  Value compare(ll::ICmpPredicate predicate, Value a, Value b);
  Value negation(Value condition) { return binary(ll::Xor, condition, 1); }
  /// Of a type that fits in a word; `bits` are truncated.
  Value constant(Type type, uint64_t bits);
  /// The last op that `build` appends, with all of them simplified.
  Value build(function_ref<void(Builder&)> build);

  FunctionState& function;
  Body& body;
  KnownBitsTable known;
  AggregateMembers members;
  /// The attributes of a getelementptr with one dynamic index, by its scale; and with none, by its offset.
  DenseMap<int64_t, Attr> scaledGeps, offsetGeps;
  bool changed = false;

private:
  Value visit(OpRef op);
  Value visitConstant(OpRef op);
  Value discard(OpRef op, Value replacement);
  /// An equal op that dominates this one; or else null, and this one is remembered.
  OpRef findEqual(OpRef op, Block block);
  bool dominatesHere(Block block) const;
  void assumeOrder(ll::ICmpPredicate predicate, Value low, Value high, Block from);

  IdMap<Value, uint32_t> uses;
  ValueTable table{body};
  DenseMap<std::pair<Type, uint64_t>, Value> scalarConstants;
  SmallVector<Op, 32> constants;
  DenseMap<Value, std::pair<Block, bool>> assumptions;
  DenseMap<std::pair<Value, Bound>, Block> bounds;
  const DominatorTree* dominators = nullptr; ///< Null if there is one block.
  Block current;
  Location location;
  unsigned depth = 0;
};

} // namespace skerry
