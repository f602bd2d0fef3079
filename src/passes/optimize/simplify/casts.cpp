// Rules for casts.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

bool isExtension(OpRef op) { return op.is(ll::ZExt) || op.is(ll::SExt); }

/// Whether the op's low bits depend only on its operands' low bits.
bool keepsLowBits(OpRef op) {
  return op.is(ll::Add) || op.is(ll::Sub) || op.is(ll::Mul) || op.is(ll::And) || op.is(ll::Or) || op.is(ll::Xor);
}

Value truncateOperands(Simplifier& simplifier, OpRef op, Type type) {
  const auto isFree = [&](Value value) {
    const OpRef source = simplifier.body.definition(value);
    return source.is(ll::Constant) || (isExtension(source) && source.operandType(0) == type);
  };
  if (!keepsLowBits(op) || !simplifier.isUsedOnce(op.result())) return {};
  // Halving a 64-bit op always pays. An op narrower than a register saves nothing unless its extensions go.
  if (type != types::i32 && !llvm::all_of(op.operands(), isFree)) return {};
  const Value a = simplifier.cast(ll::Trunc, op.operand(0), type), b = simplifier.cast(ll::Trunc, op.operand(1), type);
  return simplifier.binary(op.opcode(), a, b);
}

/// trunc((low | high << C) >> C)
Value takePackedPart(Simplifier& simplifier, WithConstant shifted, Type type) {
  const OpRef packed = simplifier.definedBy(shifted.value, ll::Or);
  if (!packed || shifted.constant + bitWidth(type) > simplifier.width(shifted.value)) return {};
  const uint64_t kept = ll::lowBits(bitWidth(type)) << shifted.constant;
  for (const unsigned i : {0, 1})
    if ((simplifier.possibleBits(packed.operand(i)) & kept) == 0)
      return simplifier.cast(ll::Trunc, simplifier.binary(ll::LShr, packed.operand(1 - i), shifted.constant), type);
  return {};
}

/// trunc(bitcast(vector) >> C), when that is one lane.
Value takeLane(Simplifier& simplifier, WithConstant shifted, Type type) {
  const OpRef cast = simplifier.definedBy(shifted.value, ll::Bitcast);
  const unsigned width = bitWidth(type);
  if (!cast || !isVector(cast.operandType(0)) || bitWidth(elementType(cast.operandType(0))) != width ||
      shifted.constant % width != 0 || simplifier.function.layout.isBigEndian())
    return {};
  const Value lane = simplifier.make(ll::ExtractElement, elementType(cast.operandType(0)),
                                     {cast.operand(0), simplifier.constant(types::i32, shifted.constant / width)});
  return simplifier.cast(ll::Bitcast, lane, type);
}

Value bitcast(Simplifier& simplifier, Value value, Type type) {
  const OpRef inner = simplifier.body.definition(value);
  if (inner.is(ll::Bitcast)) return simplifier.cast(ll::Bitcast, inner.operand(0), type);
  const std::optional<uint64_t> constant = simplifier.constantOf(value);
  if (constant && ll::fitsInWord(type)) return simplifier.constant(type, *constant);
  return inner.is(ll::Zero) && !ll::isPointer(scalarType(type)) ? simplifier.make(ll::Zero, type) : Value();
}

} // namespace

Value truncate(Simplifier& simplifier, OpRef op) {
  const Type type = op.resultType();
  const OpRef inner = simplifier.body.definition(op.operand(0));
  if (!inner) return {};
  if (inner.is(ll::Undef) || inner.is(ll::Poison)) return simplifier.make(inner.opcode(), type);
  if (inner.is(ll::Trunc) || isExtension(inner)) {
    const Value source = inner.operand(0);
    return simplifier.cast(simplifier.width(source) > bitWidth(type) ? ll::Trunc : inner.opcode(), source, type);
  }
  // Bits that are cut off need not be set, as when a value was packed into a wider one.
  const uint64_t kept = ll::lowBits(bitWidth(type));
  if (const WithConstant masked = simplifier.match(op.operand(0), ll::And); masked && (masked.constant & kept) == kept)
    return simplifier.cast(ll::Trunc, masked.value, type);
  WithConstant shifted = simplifier.match(op.operand(0), ll::LShr);
  if (!shifted) shifted.value = op.operand(0);
  if (shifted.constant >= simplifier.width(shifted.value)) return {};
  if (const Value part = takePackedPart(simplifier, shifted, type)) return part;
  if (const Value lane = takeLane(simplifier, shifted, type)) return lane;
  return truncateOperands(simplifier, inner, type);
}

Value extend(Simplifier& simplifier, OpRef op) {
  const Value value = op.operand(0);
  const Type type = op.resultType();
  if (simplifier.isUndefined(value)) return simplifier.constant(type, 0);
  const OpRef inner = simplifier.body.definition(value);
  if (inner.is(ll::ZExt) || inner.is(op.opcode()))
    return simplifier.cast(inner.opcode(), inner.operand(0), type, inner.node().flags);
  if (inner.is(ll::Trunc) && inner.operandType(0) == type) {
    const Value source = inner.operand(0);
    if (promises(inner, op.is(ll::ZExt) ? promise::noUnsignedWrap : promise::noSignedWrap)) return source;
    if (op.is(ll::ZExt)) return simplifier.binary(ll::And, source, ll::lowBits(simplifier.width(value)));
    if (simplifier.known.signedWidth(source) <= simplifier.width(value)) return source;
  }
  if (!simplifier.isNonNegative(value)) return {};
  if (op.is(ll::SExt)) return simplifier.cast(ll::ZExt, value, type, promise::nonNegative);
  op.node().flags = promise::nonNegative;
  return {};
}

Value reinterpret(Simplifier& simplifier, OpRef op) {
  const Value value = op.operand(0);
  const Type type = op.resultType();
  if (simplifier.type(value) == type) return value;
  if (op.is(ll::Bitcast) && simplifier.isUndefined(value))
    return simplifier.make(simplifier.body.node(value).opcode, type);
  if (op.is(ll::Bitcast)) return bitcast(simplifier, value, type);

  // A round trip through a type that loses nothing.
  const Opcode opposite = op.is(ll::PtrToInt) ? ll::IntToPtr : op.is(ll::IntToPtr) ? ll::PtrToInt : ll::AddrSpaceCast;
  const OpRef inner = simplifier.definedBy(value, opposite);
  if (!inner || inner.operandType(0) != type || isVector(type)) return {};
  const ll::DataLayout& layout = simplifier.function.layout;
  return layout.bits(simplifier.type(value)) >= layout.bits(type) ? inner.operand(0) : Value();
}

} // namespace skerry::rules
