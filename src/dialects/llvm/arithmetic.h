// What the LLVM dialect's scalar ops compute, for the folder and the executors. A value is its bit pattern,
// zero-extended to 64 bits. dialects/llvm/arithmetic_table.h has the definition of each op.
#pragma once

#include "dialects/llvm/enums.ops.h"
#include "dialects/llvm/float_bits.h"
#include "ir/op_ref.h"

namespace skerry::ll {

constexpr uint64_t lowBits(unsigned width) { return width >= 64 ? ~uint64_t(0) : (uint64_t(1) << width) - 1; }
constexpr int64_t toSigned(uint64_t bits, unsigned width) { return int64_t(bits << (64 - width)) >> (64 - width); }

/// An integer of 1 to 64 bits, or an f16, bf16, f32 or f64.
inline bool fitsInWord(Type type) {
  return isInteger(type) ? bitWidth(type) - 1 < 64 : isFloat(type) && isNativeFloat(floatKind(type));
}

/// All of an op that its result depends on, but for its operands. For a vector op, that of one lane.
struct ScalarOp {
  /// None unless the table has the op, and its types fit in words. A pointer counts as an integer of `pointerWidth`
  /// bits, unless that is 0.
  static std::optional<ScalarOp> of(OpRef op, unsigned pointerWidth = 0);
  /// An op of the table on integers of `width` bits, without flags.
  static ScalarOp ofIntegers(Opcode opcode, unsigned width);

  unsigned row = 0; ///< In `meanings`.
  /// Of the first operand, and of the result (of its first member, for an op that also reports overflow).
  unsigned width = 0, resultWidth = 0;
  FloatKind kind = FloatKind::f32, resultKind = FloatKind::f32;
  /// A predicate, a class mask, `is_zero_poison`, `is_int_min_poison`, or the width of an exponent operand.
  uint32_t detail = 0;
  bool noSignedWrap = false, noUnsignedWrap = false, exact = false, disjoint = false, nonNegative = false;
  bool noNans = false, noInfinities = false;
};

/// Those that the op lacks are 0. None is poison: that spreads by the caller's own rules.
struct Operands {
  uint64_t a = 0, b = 0, c = 0;
};

struct Outcome {
  uint64_t bits = 0;
  bool poison = false;
  bool undefined = false;  ///< Running the op is undefined behaviour: a division by zero, or one that overflows.
  bool overflowed = false; ///< The second result of llvm.intr.*.with.overflow.
};

Outcome evaluate(const ScalarOp& op, Operands operands);
/// False for exp, sin and the like, whose last bits depend on the host's library: these are never folded.
bool isCorrectlyRounded(const ScalarOp& op);

struct WideOutcome {
  APInt bits;
  bool poison = false, undefined = false, overflowed = false;
};
/// The integer ops, compares and casts at any width; none for another op.
std::optional<WideOutcome> evaluateWide(OpRef op, ArrayRef<APInt> operands);

constexpr bool isSigned(ICmpPredicate predicate) {
  return predicate >= ICmpPredicate::slt && predicate <= ICmpPredicate::sge;
}
constexpr bool isEquality(ICmpPredicate predicate) { return predicate <= ICmpPredicate::ne; }
/// The predicate that holds exactly when this one does not.
ICmpPredicate inverse(ICmpPredicate predicate);
FCmpPredicate inverse(FCmpPredicate predicate);
/// The predicate that gives the same result with the operands exchanged.
ICmpPredicate swapped(ICmpPredicate predicate);

/// Whether the predicate holds of operands that are `order`ed so, signed or unsigned as it asks.
constexpr bool holds(ICmpPredicate predicate, std::strong_ordering order) {
  using enum ICmpPredicate;
  if (isEquality(predicate)) return std::is_eq(order) == (predicate == eq);
  if (std::is_eq(order)) return predicate == sle || predicate == sge || predicate == ule || predicate == uge;
  return std::is_lt(order) == (predicate == slt || predicate == sle || predicate == ult || predicate == ule);
}
constexpr bool holds(ICmpPredicate predicate, unsigned width, uint64_t a, uint64_t b) {
  return holds(predicate, isSigned(predicate) ? toSigned(a, width) <=> toSigned(b, width) : a <=> b);
}

constexpr bool holds(FCmpPredicate predicate, double a, double b) {
  using enum FCmpPredicate;
  const bool isUnordered = !(a <= b || a > b);
  if (isUnordered) return predicate >= ueq;
  switch (predicate) {
  case oeq:
  case ueq: return a == b;
  case ogt:
  case ugt: return a > b;
  case oge:
  case uge: return a >= b;
  case olt:
  case ult: return a < b;
  case ole:
  case ule: return a <= b;
  case one:
  case une: return a != b;
  default: return predicate == ord || predicate == always;
  }
}

} // namespace skerry::ll
