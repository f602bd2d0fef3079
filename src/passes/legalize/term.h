// Values with operators, so that an expansion reads as the formula that it is.
#pragma once

#include "dialects/llvm/build.h"

namespace skerry::legal {

/// A value, and the builder that ops on it go to. Ops that would change nothing are left out.
class Term {
public:
  Term() = default;
  Term(Builder& builder, Value value) : value(value), target(&builder) {}

  /// The second operand of an integer op: a term, or a number of the first one's type.
  struct Other {
    Other(Term term) : value(term.value) {}   // NOLINT(google-explicit-constructor)
    Other(int64_t number) : number(number) {} // NOLINT(google-explicit-constructor)
    Value value;
    int64_t number = 0;
  };

  Builder& builder() const { return *target; }
  Type type() const { return target->body.type(value); }
  /// Of an integer or a float, or of a vector's lanes.
  unsigned width() const { return bitWidth(scalarType(type())); }
  bool isZero() const;
  std::optional<int64_t> knownInteger() const { return ll::constantInteger(target->body, value); }

  // Constants of the same type.
  Term constant(int64_t number) const { return {*target, ll::integerConstant(*target, type(), number)}; }
  Term constant(const APInt& bits) const { return {*target, ll::constantFromBits(*target, type(), bits)}; }
  Term floatConstant(double number) const;

  /// The result has this term's type.
  Term apply(Opcode opcode, ArrayRef<Term> others = {}) const;
  /// Nothing happens if the type is this term's.
  Term cast(Opcode opcode, Type to) const;
  /// To an integer of that width, by extension or truncation.
  Term resize(unsigned bits, bool isSigned = false) const;
  /// A scalar or vector as one integer, and back.
  Term asBits(unsigned bits) const;
  Term fromBits(Type to) const;

  Term operator+(Other other) const { return binary(ll::Add, other); }
  Term operator-(Other other) const { return binary(ll::Sub, other); }
  Term operator*(Other other) const { return binary(ll::Mul, other); }
  Term operator&(Other other) const { return binary(ll::And, other); }
  Term operator|(Other other) const { return binary(ll::Or, other); }
  Term operator^(Other other) const { return binary(ll::Xor, other); }
  Term operator<<(Other other) const { return binary(ll::Shl, other); }
  /// Fills with zeros.
  Term operator>>(Other other) const { return binary(ll::LShr, other); }
  Term shiftRightSigned(Other other) const { return binary(ll::AShr, other); }
  Term operator~() const { return *this ^ -1; }
  Term operator-() const { return constant(0) - *this; }
  /// Every bit is the sign bit.
  Term signFill() const { return shiftRightSigned(width() - 1); }

  Term compare(ll::ICmpPredicate predicate, Other other) const;
  Term compare(ll::FCmpPredicate predicate, Term other) const;
  Term equals(Other other) const { return compare(ll::ICmpPredicate::eq, other); }
  Term differsFrom(Other other) const { return compare(ll::ICmpPredicate::ne, other); }
  /// As unsigned numbers.
  Term isBelow(Other other) const { return compare(ll::ICmpPredicate::ult, other); }
  Term isNegative() const { return compare(ll::ICmpPredicate::slt, 0); }
  /// This term is the condition.
  Term select(Term ifTrue, Term ifFalse) const;

  Term lane(unsigned index) const;
  Term withLane(unsigned index, Term element) const;
  /// This pointer, moved by so many bytes.
  Term offset(Other bytes) const;

  Value value;

private:
  Term binary(Opcode opcode, Other other) const;
  Value valueOf(Other other) const { return other.value ? other.value : constant(other.number).value; }

  Builder* target = nullptr;
};

using Terms = SmallVector<Term, 4>;

Term integer(Builder& builder, unsigned width, int64_t number);
Term poison(Builder& builder, Type type);
Term makeVector(Type type, ArrayRef<Term> lanes);
Term makeVector(Builder& builder, Type type, function_ref<Term(unsigned)> makeLane);
Term makeStruct(Type type, ArrayRef<Term> fields);
/// A scalar is its own only lane.
Terms lanesOf(Term value);
// These give the width for zero.
Term countLeadingZeros(Term x);
Term countTrailingZeros(Term x);
/// Bits `first` to `first + width` of integers of one width that lie end to end, the lowest first; zero beyond them.
Term gatherBits(ArrayRef<Term> pieces, uint64_t first, unsigned width);

enum class Unrolling : uint8_t { Allowed, Pointless };

// These end the builder's block, and leave it in a new one. `body` assigns new terms to the state that it is given.

/// Runs `body` once, and again while the condition that it returns holds. Gives the last state.
Terms repeat(Builder& builder, Unrolling unrolling, ArrayRef<Term> initial,
             function_ref<Term(MutableArrayRef<Term>)> body);
/// Runs `body` if the condition holds.
Terms when(Term condition, ArrayRef<Term> initial, function_ref<void(MutableArrayRef<Term>)> body);

} // namespace skerry::legal
