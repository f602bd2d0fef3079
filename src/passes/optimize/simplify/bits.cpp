// Rules for and, or, xor and shifts. Layout arithmetic takes an index apart into bit fields and puts it together again;
// here each field becomes one shift and one mask, and fields of one source that move alike become one.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

/// `source`, shifted left by `shift` (right if that is negative), and then masked.
struct BitField {
  Value source;
  int shift = 0;
  uint64_t mask = 0;

  BitField shifted(int by, unsigned width) const {
    return {source, shift + by, (by >= 0 ? mask << by : mask >> -by) & ll::lowBits(width)};
  }
};

BitField fieldOf(const Simplifier& simplifier, Value value, unsigned depth = 3) {
  const unsigned width = simplifier.width(value);
  if (depth > 0) {
    if (const WithConstant masked = simplifier.match(value, ll::And)) {
      const BitField inner = fieldOf(simplifier, masked.value, depth - 1);
      return {inner.source, inner.shift, inner.mask & masked.constant};
    }
    if (const WithConstant left = simplifier.match(value, ll::Shl); left && left.constant < width)
      return fieldOf(simplifier, left.value, depth - 1).shifted(static_cast<int>(left.constant), width);
    if (const WithConstant right = simplifier.match(value, ll::LShr); right && right.constant < width)
      return fieldOf(simplifier, right.value, depth - 1).shifted(-static_cast<int>(right.constant), width);
  }
  return {value, 0, ll::lowBits(width)};
}

Value buildField(Simplifier& simplifier, BitField field) {
  if (field.mask == 0) return simplifier.constant(simplifier.type(field.source), 0);
  const Value moved =
      field.shift == 0 ? field.source
                       : simplifier.binary(field.shift > 0 ? ll::Shl : ll::LShr, field.source, std::abs(field.shift));
  return simplifier.binary(ll::And, moved, field.mask);
}

/// The or, or the xor, of two fields of one source.
Value joinFields(Simplifier& simplifier, OpRef op) {
  const BitField a = fieldOf(simplifier, op.operand(0)), b = fieldOf(simplifier, op.operand(1));
  if (a.source != b.source || a.shift != b.shift) return {};
  return buildField(simplifier, {a.source, a.shift, op.is(ll::Or) ? a.mask | b.mask : a.mask ^ b.mask});
}

/// The operand of an or, xor or add that alone decides the bits of `mask`.
Value decidingOperand(const Simplifier& simplifier, Value value, uint64_t mask) {
  const OpRef op = simplifier.body.definition(value);
  if (!op.is(ll::Or) && !op.is(ll::Xor) && !op.is(ll::Add)) return {};
  if (op.is(ll::Add)) mask = ll::lowBits(std::bit_width(mask));
  for (const unsigned i : {1, 0})
    if ((simplifier.possibleBits(op.operand(i)) & mask) == 0) return op.operand(1 - i);
  return {};
}

Value maskWith(Simplifier& simplifier, Value value, uint64_t mask) {
  if ((simplifier.possibleBits(value) & ~mask) == 0) return value;
  if (const WithConstant inner = simplifier.match(value, ll::And))
    return simplifier.binary(ll::And, inner.value, inner.constant & mask);
  if (const Value decider = decidingOperand(simplifier, value, mask)) return simplifier.binary(ll::And, decider, mask);
  if (const WithConstant moved = simplifier.match(value, ll::LShr); moved && moved.constant < simplifier.width(value))
    if (const Value decider = decidingOperand(simplifier, moved.value, mask << moved.constant))
      return simplifier.binary(ll::And, simplifier.binary(ll::LShr, decider, moved.constant), mask);
  const WithConstant flipped = simplifier.matchXor(value);
  if (!flipped || !simplifier.isUsedOnce(value)) return {};
  return simplifier.binary(ll::Xor, simplifier.binary(ll::And, flipped.value, mask), flipped.constant & mask);
}

/// x & (x | y) and x | (x & y) are x; x & (x & y) and x | (x | y) are their inner op.
Value absorb(const Simplifier& simplifier, OpRef op) {
  if (op.operand(0) == op.operand(1)) return op.operand(0);
  for (const unsigned i : {0, 1}) {
    const OpRef inner = simplifier.body.definition(op.operand(i));
    if ((inner.is(ll::And) || inner.is(ll::Or)) && llvm::is_contained(inner.operands(), op.operand(1 - i)))
      return op.operand(inner.opcode() == op.opcode() ? i : 1 - i);
  }
  return {};
}

/// (x ^ C) ^ y as (x ^ y) ^ C, for an xor or a disjoint or.
Value moveFlipOut(Simplifier& simplifier, OpRef op) {
  for (const unsigned i : {0, 1})
    if (const WithConstant inner = simplifier.matchXor(op.operand(i)))
      return simplifier.binary(ll::Xor, simplifier.binary(ll::Xor, inner.value, op.operand(1 - i)), inner.constant);
  return {};
}

Value invertCompare(Simplifier& simplifier, Value value) {
  const OpRef compare = simplifier.body.definition(value);
  if ((!compare.is(ll::ICmp) && !compare.is(ll::FCmp)) || !simplifier.isUsedOnce(value)) return {};
  if (compare.is(ll::ICmp))
    return simplifier.compare(inverse(ll::ICmpOp(compare).predicate()), compare.operand(0), compare.operand(1));
  AttrDraft draft(compare.context(), ll::FCmp, compare.attrs());
  draft.setNumber(ll::FCmpOp::Field::predicate, static_cast<uint64_t>(inverse(ll::FCmpOp(compare).predicate())));
  return simplifier.make(ll::FCmp, types::i1, compare.operands(), draft.finish());
}

Value shiftByConstant(Simplifier& simplifier, OpRef op, unsigned amount) {
  const Value value = op.operand(0);
  const unsigned width = simplifier.width(value);
  if (const WithConstant same = simplifier.match(value, op.opcode()); same && same.constant < width - amount)
    return simplifier.binary(op.opcode(), same.value, same.constant + amount, same.promised & op.node().flags);
  const WithConstant left = simplifier.match(value, ll::Shl);
  const uint32_t lossless = op.is(ll::AShr) ? promise::noSignedWrap : promise::noUnsignedWrap;
  if (!op.is(ll::Shl) && left.constant == amount && (left.promised & lossless) != 0) return left.value;
  if (op.is(ll::AShr))
    return left.constant == amount && simplifier.known.signedWidth(left.value) <= width - amount ? left.value : Value();
  if (const OpRef spread = simplifier.definedBy(value, ll::AShr); spread && op.is(ll::LShr) && amount == width - 1)
    return simplifier.binary(ll::LShr, spread.operand(0), amount);

  const int by = op.is(ll::Shl) ? static_cast<int>(amount) : -static_cast<int>(amount);
  if (op.is(ll::LShr) && simplifier.definedBy(value, ll::Or))
    if (const Value decider = decidingOperand(simplifier, value, ~ll::lowBits(amount)))
      return simplifier.binary(ll::LShr, decider, amount);
  const BitField field = fieldOf(simplifier, value);
  if (field.source != value && (field.shift != 0 || simplifier.isUsedOnce(value)))
    return buildField(simplifier, field.shifted(by, width));
  if (const Value sum = op.is(ll::Shl) ? distribute(simplifier, op, uint64_t(1) << amount) : Value()) return sum;
  const WithConstant flipped = simplifier.matchXor(value);
  if (!flipped) return {};
  return simplifier.binary(ll::Xor, simplifier.binary(op.opcode(), flipped.value, amount),
                           BitField{{}, 0, flipped.constant}.shifted(by, width).mask);
}

} // namespace

Value bitAnd(Simplifier& simplifier, OpRef op) {
  const std::optional<uint64_t> mask = simplifier.constantOf(op.operand(1));
  return mask ? maskWith(simplifier, op.operand(0), *mask) : absorb(simplifier, op);
}

Value joinShifts(Simplifier& simplifier, OpRef op) {
  constexpr uint64_t width = 32;
  const unsigned side = simplifier.definedBy(op.operand(0), ll::Shl) ? 0 : 1;
  const OpRef left = simplifier.definedBy(op.operand(side), ll::Shl);
  const OpRef right = simplifier.definedBy(op.operand(1 - side), ll::LShr);
  if (!left || !right || op.resultType() != types::i32) return {};
  // If either amount is 0, the other shift is poison.
  for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)})
    if (const OpRef rest = simplifier.definedBy(other.operand(1), ll::Sub);
        rest && rest.operand(1) == one.operand(1) && simplifier.constantOf(rest.operand(0)) == width)
      return simplifier.make(one.is(ll::Shl) ? ll::IntrFshl : ll::IntrFshr, types::i32,
                             {left.operand(0), right.operand(0), one.operand(1)});
  return {};
}

Value bitOr(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  if ((simplifier.possibleBits(b) & ~simplifier.known[a].ones) == 0) return a;
  if ((simplifier.possibleBits(a) & simplifier.possibleBits(b)) == 0) op.node().flags = promise::disjoint;
  if (const std::optional<uint64_t> constant = simplifier.constantOf(b)) {
    if (const WithConstant inner = simplifier.match(a, ll::Or))
      return simplifier.binary(ll::Or, inner.value, inner.constant | *constant, inner.promised & op.node().flags);
    return {};
  }
  if (const Value simpler = absorb(simplifier, op)) return simpler;
  if (const Value funnel = joinShifts(simplifier, op)) return funnel;
  if (const Value joined = joinFields(simplifier, op)) return joined;
  return promises(op, promise::disjoint) && op.resultType() != types::i1 ? moveFlipOut(simplifier, op) : Value();
}

Value bitXor(Simplifier& simplifier, OpRef op) {
  const Value a = op.operand(0), b = op.operand(1);
  if (const std::optional<uint64_t> constant = simplifier.constantOf(b)) {
    if (*constant == 0) return a;
    if (const WithConstant inner = simplifier.matchXor(a))
      return simplifier.binary(ll::Xor, inner.value, inner.constant ^ *constant);
    if (const Value inverted = op.resultType() == types::i1 ? invertCompare(simplifier, a) : Value()) return inverted;
  } else {
    for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)})
      if (const OpRef inner = simplifier.definedBy(one, ll::Xor); inner && llvm::is_contained(inner.operands(), other))
        return inner.operand(inner.operand(0) == other ? 1 : 0);
    if (const Value joined = joinFields(simplifier, op)) return joined;
    if (const Value moved = moveFlipOut(simplifier, op)) return moved;
  }
  const bool isDisjoint = (simplifier.possibleBits(a) & simplifier.possibleBits(b)) == 0;
  return isDisjoint ? simplifier.binary(ll::Or, a, b, promise::disjoint) : Value();
}

Value shift(Simplifier& simplifier, OpRef op) {
  const Value value = op.operand(0);
  const std::optional<uint64_t> amount = simplifier.constantOf(op.operand(1));
  if (amount == 0U || simplifier.constantOf(value) == 0U) return value;
  if (op.is(ll::AShr) && simplifier.isNonNegative(value))
    return simplifier.binary(ll::LShr, value, op.operand(1), op.node().flags);
  if (op.is(ll::Shl)) op.node().flags |= simplifier.known.provenNoWrap(op);
  return amount && *amount < simplifier.width(value) ? shiftByConstant(simplifier, op, *amount) : Value();
}

} // namespace skerry::rules
