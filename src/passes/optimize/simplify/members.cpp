// Rules for putting values into aggregates and vectors, and taking them out again.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

/// How far a chain of insertelement is followed.
constexpr unsigned longestChain = 128;

/// A value that is the same in all its members.
bool isUniform(OpRef op) { return op.is(ll::Undef) || op.is(ll::Poison) || op.is(ll::Zero); }

bool isFixedVector(Type type) { return isVector(type) && !isScalable(type) && shape(type).size() == 1; }

/// A vector of one lane is that lane with another type.
bool isOneLane(Type type) { return laneCount(type) == 1 && !ll::isPointer(elementType(type)); }

Value laneOf(Simplifier& simplifier, Value vector, uint64_t lane) {
  return simplifier.make(ll::ExtractElement, elementType(simplifier.type(vector)),
                         {vector, simplifier.constant(types::i32, lane)});
}

Value laneOfConstant(Simplifier& simplifier, Attr value, uint64_t lane, Type type) {
  if (!value.is(kind::DenseElements) || elementType(typeOf(value)) != type || !ll::fitsInWord(type)) return {};
  return simplifier.constant(type, elementBits(value, lane).getZExtValue());
}

Value laneOfBitcast(Simplifier& simplifier, Value source, uint64_t lane, Type vector) {
  const Type from = simplifier.type(source), type = elementType(vector);
  if (isFixedVector(from) && laneCount(from) == laneCount(vector) && !ll::isPointer(type))
    return simplifier.cast(ll::Bitcast, laneOf(simplifier, source, lane), type);
  const std::optional<uint64_t> bits = simplifier.constantOf(source);
  if (!bits || !ll::fitsInWord(type) || simplifier.function.layout.isBigEndian()) return {};
  return simplifier.constant(type, *bits >> lane * bitWidth(type));
}

Value laneOfShuffle(Simplifier& simplifier, ll::ShuffleVectorOp shuffle, uint64_t lane, Type type) {
  const int32_t from = shuffle.mask().bytesAs<int32_t>()[lane];
  if (from < 0) return simplifier.make(ll::Poison, type);
  const unsigned count = laneCount(shuffle.operandType(0));
  return laneOf(simplifier, shuffle.operand(from / count), from % count);
}

/// The vector whose lanes the chain that ends in `insert` puts back in their places.
Value reassembled(const Simplifier& simplifier, OpRef insert) {
  const unsigned count = laneCount(insert.resultType());
  if (count > 64) return {};
  Value source;
  uint64_t missing = ll::lowBits(count);
  for (unsigned step = 0; insert && step < count; ++step) {
    const OpRef extract = simplifier.definedBy(insert.operand(1), ll::ExtractElement);
    const std::optional<uint64_t> lane = simplifier.constantOf(insert.operand(2));
    if (!extract || !lane || *lane >= count || simplifier.constantOf(extract.operand(1)) != lane) return {};
    if (source ? extract.operand(0) != source : extract.operandType(0) != insert.resultType()) return {};
    source = extract.operand(0);
    missing &= ~(uint64_t(1) << *lane);
    if (missing == 0 || insert.operand(0) == source) return source;
    insert = simplifier.definedBy(insert.operand(0), ll::InsertElement);
  }
  return {};
}

} // namespace

Value extractValue(Simplifier& simplifier, OpRef op) {
  const ArrayRef<int64_t> position = ll::ExtractValueOp(op).position().bytesAs<int64_t>();
  const AggregateMembers::Place place = simplifier.members.trace({op.operand(0), position});
  if (place.position.empty()) return place.holder;
  if (const OpRef holder = simplifier.body.definition(place.holder); isUniform(holder))
    return simplifier.make(holder.opcode(), op.resultType());
  op.operands()[0] = place.holder;
  if (place.position.size() != position.size())
    ll::ExtractValueOp(op).setPosition(denseArrayAttr(op.context(), place.position));
  return {};
}

Value extractElement(Simplifier& simplifier, OpRef op) {
  const Type vector = op.operandType(0), type = op.resultType();
  const std::optional<uint64_t> lane = simplifier.constantOf(op.operand(1));
  if (!lane || !isFixedVector(vector) || *lane >= laneCount(vector)) return {};
  if (isOneLane(vector)) return simplifier.cast(ll::Bitcast, op.operand(0), type);

  OpRef source = simplifier.body.definition(op.operand(0));
  for (unsigned step = 0; source.is(ll::InsertElement) && step < longestChain; ++step) {
    const std::optional<uint64_t> written = simplifier.constantOf(source.operand(2));
    if (!written) return {};
    if (written == lane) return source.operand(1);
    op.operands()[0] = source.operand(0);
    source = simplifier.body.definition(source.operand(0));
  }
  if (isUniform(source)) return simplifier.make(source.opcode(), type);
  if (source.is(ll::Constant)) return laneOfConstant(simplifier, ll::ConstantOp(source).value(), *lane, type);
  if (source.is(ll::Bitcast)) return laneOfBitcast(simplifier, source.operand(0), *lane, vector);
  return source.is(ll::ShuffleVector) ? laneOfShuffle(simplifier, ll::ShuffleVectorOp(source), *lane, type) : Value();
}

Value insertElement(Simplifier& simplifier, OpRef op) {
  if (!isFixedVector(op.resultType())) return {};
  // Any other position gives poison, for which this may stand too.
  if (isOneLane(op.resultType())) return simplifier.cast(ll::Bitcast, op.operand(1), op.resultType());
  return reassembled(simplifier, op);
}

Value shuffle(Simplifier& /*simplifier*/, OpRef op) {
  if (!isFixedVector(op.resultType()) || op.operandType(0) != op.resultType()) return {};
  const ArrayRef<int32_t> mask = ll::ShuffleVectorOp(op).mask().bytesAs<int32_t>();
  for (const auto [lane, from] : llvm::enumerate(mask))
    if (from >= 0 && size_t(from) != lane) return {};
  return op.operand(0);
}

} // namespace skerry::rules
