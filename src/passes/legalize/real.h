// A Term whose operators are those of floats.
#pragma once

#include "dialects/llvm/intrinsics.ops.h"
#include "passes/legalize/term.h"

#include <cmath>

namespace skerry::legal {

class Real : public Term {
public:
  Real(Term term) : Term(term) {} // NOLINT(google-explicit-constructor)

  /// A term, or a number of the first operand's type.
  struct Operand {
    Operand(Term term) : term(term) {}         // NOLINT(google-explicit-constructor)
    Operand(double number) : number(number) {} // NOLINT(google-explicit-constructor)
    Term term;
    double number = 0;
  };

  Real of(Operand other) const { return other.term.value ? other.term : floatConstant(other.number); }

  Real operator+(Operand other) const { return apply(ll::FAdd, {of(other)}); }
  Real operator-(Operand other) const { return apply(ll::FSub, {of(other)}); }
  Real operator*(Operand other) const { return apply(ll::FMul, {of(other)}); }
  Real operator/(Operand other) const { return apply(ll::FDiv, {of(other)}); }
  Real operator%(Operand other) const { return apply(ll::FRem, {of(other)}); }
  Real operator-() const { return apply(ll::FNeg); }
  Real abs() const { return apply(ll::IntrFabs); }
  Real withSignOf(Operand other) const { return apply(ll::IntrCopysign, {of(other)}); }
  /// These two pass over a NaN.
  Real atLeast(Operand other) const { return apply(ll::IntrMaxnum, {of(other)}); }
  Real atMost(Operand other) const { return apply(ll::IntrMinnum, {of(other)}); }

  // All false for a NaN.
  Term operator<(Operand other) const { return compare(ll::FCmpPredicate::olt, of(other)); }
  Term operator<=(Operand other) const { return compare(ll::FCmpPredicate::ole, of(other)); }
  Term operator>(Operand other) const { return compare(ll::FCmpPredicate::ogt, of(other)); }
  Term operator>=(Operand other) const { return compare(ll::FCmpPredicate::oge, of(other)); }
  Term is(Operand other) const { return compare(ll::FCmpPredicate::oeq, of(other)); }
  Term isFinite() const { return abs() < HUGE_VAL; }
  Term isInfinite() const { return abs().is(HUGE_VAL); }
  Term isSubnormalOrZero() const {
    return abs() < constant(APFloat::getSmallestNormalized(floatSemantics(scalarType(type()))).bitcastToAPInt());
  }
  Term isNan() const { return compare(ll::FCmpPredicate::uno, *this); }

  /// Itself, but `other` where the condition holds.
  Real unless(Term condition, Operand other) const { return condition.select(of(other), *this); }
  /// Each lane as an integer.
  Term bits() const {
    Context& context = builder().context();
    return cast(ll::Bitcast, withElementType(context, type(), integerType(context, width())));
  }
  /// To floats of that type, rounded to the nearest.
  Real to(Type element) const {
    return cast(bitWidth(element) < width() ? ll::FPTrunc : ll::FPExt,
                withElementType(builder().context(), type(), element));
  }
};

/// Lets the op that made `term` be approximate.
inline Term approximately(Term term) {
  term.builder().body.definition(term.value).setNumber(Common::FastMath, static_cast<uint64_t>(ll::FastMath::afn));
  return term;
}

} // namespace skerry::legal
