// Rules for integer compares and for select.
#include "passes/optimize/simplify/rules.h"

namespace skerry::rules {
namespace {

using ll::ICmpPredicate;

/// The compare's result, if the bounds and the bits that are known decide it.
std::optional<bool> decide(ICmpPredicate predicate, KnownBits a, KnownBits b, unsigned width) {
  if (isEquality(predicate)) {
    if (((a.zeros & b.ones) | (a.ones & b.zeros)) == 0) return std::nullopt;
    return predicate == ICmpPredicate::ne;
  }
  const bool asSigned = isSigned(predicate);
  const bool lowAgainstHigh =
      holds(predicate, asSigned ? a.signedMin(width) <=> b.signedMax(width) : a.ones <=> b.possible(width));
  const bool highAgainstLow =
      holds(predicate, asSigned ? a.signedMax(width) <=> b.signedMin(width) : a.possible(width) <=> b.ones);
  return lowAgainstHigh == highAgainstLow ? std::optional(lowAgainstHigh) : std::nullopt;
}

/// The value of type `narrow` that `extension` turns into `wide`, if there is one at hand.
Value beforeExtension(Simplifier& simplifier, Value wide, Opcode extension, Type narrow) {
  if (const std::optional<uint64_t> constant = simplifier.constantOf(wide)) {
    const bool fits = extension == ll::ZExt
                          ? llvm::isUIntN(bitWidth(narrow), *constant)
                          : llvm::isIntN(bitWidth(narrow), ll::toSigned(*constant, simplifier.width(wide)));
    return fits ? simplifier.constant(narrow, *constant) : Value();
  }
  const OpRef op = simplifier.body.definition(wide);
  const bool isSame = op.is(extension) || (op.is(ll::ZExt) && promises(op, promise::nonNegative));
  return isSame && op.operandType(0) == narrow ? op.operand(0) : Value();
}

Value compareUnextended(Simplifier& simplifier, ICmpPredicate predicate, Value a, Value b) {
  const OpRef extension = simplifier.body.definition(a);
  if (!extension.is(ll::ZExt) && !extension.is(ll::SExt)) return {};
  // Registers have at least 32 bits, so a narrower compare would extend its operands again.
  const Type narrow = extension.operandType(0);
  if (narrow != types::i1 && bitWidth(narrow) < 32) return {};
  const bool keepsSign = extension.is(ll::SExt) || promises(extension, promise::nonNegative);
  if (!keepsSign && isSigned(predicate)) return {};
  const Value other = beforeExtension(simplifier, b, keepsSign ? ll::SExt : ll::ZExt, narrow);
  return other ? simplifier.compare(predicate, extension.operand(0), other) : Value();
}

/// zext(p) == bit as p ^ (bit == 0): a compare can take a predicate along for free.
Value compareTruthWithBit(Simplifier& simplifier, ICmpPredicate predicate, Value a, Value b) {
  for (const auto& [truth, bit] : {std::pair(a, b), std::pair(b, a)}) {
    const OpRef extension = simplifier.definedBy(truth, ll::ZExt);
    if (!isEquality(predicate) || !extension || extension.operandType(0) != types::i1 ||
        simplifier.possibleBits(bit) != 1)
      continue;
    const Value test = simplifier.compare(predicate, bit, simplifier.constant(simplifier.type(bit), 0));
    return simplifier.binary(ll::Xor, extension.operand(0), test);
  }
  return {};
}

Value fromTruthTable(Simplifier& simplifier, Value condition, bool ifTrue, bool ifFalse) {
  if (ifTrue == ifFalse) return simplifier.constant(types::i1, ifTrue ? 1 : 0);
  return ifTrue ? condition : simplifier.negation(condition);
}

/// x + C < K as x < K - C
Value orderWithoutAddend(Simplifier& simplifier, ICmpPredicate predicate, Value value, uint64_t constant) {
  const WithConstant sum = simplifier.matchPlus(value);
  const unsigned width = simplifier.width(value);
  const uint32_t needed = isSigned(predicate) ? promise::noSignedWrap : promise::noUnsignedWrap;
  const bool isNegative = isSigned(predicate) && ((constant | sum.constant) & ll::signBit(width)) != 0;
  if ((sum.promised & needed) == 0 || isNegative || sum.constant > constant) return {};
  return simplifier.compare(predicate, sum.value, simplifier.constant(simplifier.type(value), constant - sum.constant));
}

Value compareWithConstant(Simplifier& simplifier, ICmpPredicate predicate, Value value, uint64_t constant) {
  const Type type = simplifier.type(value);
  const auto holdsOf = [&](uint64_t bits) { return holds(predicate, bitWidth(type), bits, constant); };
  if (type == types::i1) return fromTruthTable(simplifier, value, holdsOf(1), holdsOf(0));
  if (const OpRef choice = simplifier.definedBy(value, ll::Select)) {
    const auto ifTrue = simplifier.constantOf(choice.operand(1)), ifFalse = simplifier.constantOf(choice.operand(2));
    if (ifTrue && ifFalse) return fromTruthTable(simplifier, choice.operand(0), holdsOf(*ifTrue), holdsOf(*ifFalse));
  }
  if (!simplifier.isUsedOnce(value)) return {};
  if (!isEquality(predicate)) return orderWithoutAddend(simplifier, predicate, value, constant);
  if (const WithConstant sum = simplifier.matchPlus(value))
    return simplifier.compare(predicate, sum.value, simplifier.constant(type, constant - sum.constant));
  if (const WithConstant flipped = simplifier.matchXor(value))
    return simplifier.compare(predicate, flipped.value, simplifier.constant(type, constant ^ flipped.constant));
  const OpRef inner = simplifier.body.definition(value);
  if (const WithConstant divided = simplifier.match(value, ll::SRem);
      constant == 0 && std::has_single_bit(divided.constant))
    return simplifier.compare(predicate, simplifier.binary(ll::And, divided.value, divided.constant - 1),
                              simplifier.constant(type, 0));
  if (constant != 0 || (!inner.is(ll::Sub) && !inner.is(ll::Xor))) return {};
  return simplifier.compare(predicate, inner.operand(0), inner.operand(1));
}

/// x < 0 ? -x : x and its kin.
Value selectMagnitude(Simplifier& simplifier, ll::ICmpOp compare, Value ifTrue, Value ifFalse) {
  const ICmpPredicate predicate = compare.predicate();
  const Value value = compare.lhs();
  const std::optional<uint64_t> bound = simplifier.constantOf(compare.rhs());
  if (!bound || !isSigned(predicate) || simplifier.width(value) == 1) return {};
  const unsigned width = simplifier.width(value);
  const bool takesNegatives = holds(predicate, width, ll::lowBits(width), *bound);
  const OpRef negation = simplifier.definedBy(takesNegatives ? ifTrue : ifFalse, ll::Sub);
  if (takesNegatives == holds(predicate, width, 1, *bound) || (takesNegatives ? ifFalse : ifTrue) != value ||
      !negation || simplifier.constantOf(negation.operand(0)) != 0U || negation.operand(1) != value)
    return {};
  AttrDraft draft(compare.context(), ll::IntrAbs);
  draft.setNumber(ll::IntrAbsOp::Field::isIntMinPoison, promises(negation, promise::noSignedWrap) ? 1 : 0);
  return simplifier.make(ll::IntrAbs, simplifier.type(value), {value}, draft.finish());
}

/// a < b ? a : b and its kin.
Value selectByCompare(Simplifier& simplifier, ll::ICmpOp compare, Value ifTrue, Value ifFalse) {
  ICmpPredicate predicate = compare.predicate();
  if (compare.lhs() == ifFalse && compare.rhs() == ifTrue)
    predicate = swapped(predicate);
  else if (compare.lhs() != ifTrue || compare.rhs() != ifFalse)
    return selectMagnitude(simplifier, compare, ifTrue, ifFalse);
  if (isEquality(predicate)) return predicate == ICmpPredicate::eq ? ifFalse : ifTrue;
  const bool isMinimum = holds(predicate, std::strong_ordering::less);
  const Opcode opcode =
      isSigned(predicate) ? (isMinimum ? ll::IntrSmin : ll::IntrSmax) : (isMinimum ? ll::IntrUmin : ll::IntrUmax);
  return simplifier.make(opcode, simplifier.type(ifTrue), {ifTrue, ifFalse});
}

/// A choice between two constants that differ in one bit, by a test of one bit, moves that bit.
Value selectByBit(Simplifier& simplifier, ll::ICmpOp compare, uint64_t ifTrue, uint64_t ifFalse) {
  const uint64_t tested = simplifier.possibleBits(compare.lhs()), flipped = ifTrue ^ ifFalse;
  if (!isEquality(compare.predicate()) || simplifier.constantOf(compare.rhs()) != 0U || !std::has_single_bit(tested) ||
      !std::has_single_bit(flipped))
    return {};
  const int by = std::countr_zero(flipped) - std::countr_zero(tested);
  const Value moved = simplifier.binary(by >= 0 ? ll::Shl : ll::LShr, compare.lhs(), std::abs(by));
  return simplifier.binary(ll::Xor, moved, compare.predicate() == ICmpPredicate::eq ? ifTrue : ifFalse);
}

Value selectInteger(Simplifier& simplifier, OpRef op) {
  const Value condition = op.operand(0), a = op.operand(1), b = op.operand(2);
  const auto compare = simplifier.body.definition(condition).as<ll::ICmpOp>();
  const std::optional<uint64_t> ifTrue = simplifier.constantOf(a), ifFalse = simplifier.constantOf(b);
  if (!ifTrue || !ifFalse) return compare ? selectByCompare(simplifier, compare, a, b) : Value();
  if (op.resultType() == types::i1) return fromTruthTable(simplifier, condition, *ifTrue != 0, *ifFalse != 0);
  if (compare && compare.operandType(0) == op.resultType())
    if (const Value moved = selectByBit(simplifier, compare, *ifTrue, *ifFalse)) return moved;
  return *ifTrue == 1 && *ifFalse == 0 ? simplifier.cast(ll::ZExt, condition, op.resultType()) : Value();
}

} // namespace

Value compare(Simplifier& simplifier, OpRef op) {
  const ICmpPredicate predicate = ll::ICmpOp(op).predicate();
  const Value a = op.operand(0), b = op.operand(1);
  const std::optional<bool> result =
      a == b ? holds(predicate, std::strong_ordering::equal)
             : decide(predicate, simplifier.known[a], simplifier.known[b], simplifier.width(a));
  if (result) return simplifier.constant(types::i1, *result ? 1 : 0);
  if (simplifier.constantOf(a)) return simplifier.compare(swapped(predicate), b, a);
  if (const Value narrower = compareUnextended(simplifier, predicate, a, b)) return narrower;
  if (simplifier.width(a) == 64 && (simplifier.possibleBits(a) | simplifier.possibleBits(b)) <= INT32_MAX) {
    const Value left = simplifier.cast(ll::Trunc, a, types::i32), right = simplifier.cast(ll::Trunc, b, types::i32);
    return simplifier.compare(predicate, left, right);
  }
  const std::optional<uint64_t> constant = simplifier.constantOf(b);
  return constant ? compareWithConstant(simplifier, predicate, a, *constant)
                  : compareTruthWithBit(simplifier, predicate, a, b);
}

Value select(Simplifier& simplifier, OpRef op) {
  const MutableArrayRef<Value> operands = op.operands();
  if (const WithConstant negated = simplifier.match(operands[0], ll::Xor); negated.constant == 1) {
    operands[0] = negated.value;
    std::swap(operands[1], operands[2]);
  }
  if (const std::optional<bool> truth = simplifier.truthOf(operands[0])) return operands[*truth ? 1 : 2];
  for (const unsigned arm : {1, 2}) {
    if (const OpRef inner = simplifier.definedBy(operands[arm], ll::Select); inner && inner.operand(0) == operands[0])
      operands[arm] = inner.operand(arm);
    // Poison is worse than undef, so only a constant, which is not poison, may stand for an undef.
    const Value other = operands[3 - arm];
    if (simplifier.definedBy(operands[arm], ll::Poison) ||
        (simplifier.isUndefined(operands[arm]) && simplifier.constantOf(other)))
      return other;
  }
  if (operands[1] == operands[2]) return operands[1];
  return isInteger(op.resultType()) && ll::fitsInWord(op.resultType()) ? selectInteger(simplifier, op) : Value();
}

} // namespace skerry::rules
