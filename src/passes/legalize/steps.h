// The steps of the legaliser, which `legalize` repeats until none has anything to do.
#pragma once

#include "analysis/addresses.h"
#include "passes/legalize.h"
#include "passes/legalize/term.h"

namespace skerry::legal {

/// An op that is being replaced by simpler ones, which the builder puts in its place.
struct Expansion {
  Term operand(unsigned index) const { return {builder, op.operand(index)}; }
  Type type() const { return op.resultType(); }
  [[noreturn]] void reject() const {
    target.reject(op);
    std::abort();
  }

  Builder& builder;
  OpRef op;
  const Legality& target;
};

/// What replaces the op's result: an empty term if it has none, and nothing if the op is not of this family.
using Replacement = std::optional<Term>;

/// Whether the op computes on integers of a width that the target's registers hold but its instructions do not.
bool needsPromotion(OpRef op, const Legality& target);
Term promoteInteger(const Expansion& expansion);
Replacement expandInteger(const Expansion& expansion);
Replacement expandFloat(const Expansion& expansion);
// For a target that `hasOnlyEstimates`. The first gives the quotient and the remainder of two i32 or i64; the others
// take f32.
std::pair<Term, Term> divideByEstimate(Term dividend, Term divisor);
Term divideExactly(Term dividend, Term divisor);
Term rootExactly(Term x);
/// For an llvm.call_intrinsic of one of LLVM's own intrinsics that has no op.
Replacement expandNamedIntrinsic(const Expansion& expansion);
Replacement expandVectorIntrinsic(const Expansion& expansion);

/// Whether a load or store is too wide, too oddly sized or too little aligned for one instruction.
bool needsCutting(OpRef access, const Legality& target);
Replacement expandMemory(const Expansion& expansion);
Replacement expandAtomic(const Expansion& expansion);
/// What an atomicrmw leaves in memory.
Term updatedValue(ll::AtomicBinOp operation, Term old, Term operand);
/// The `llvm.align` of an operand of a call or an intrinsic, or of a function's parameter; 1 if it has none.
uint64_t statedAlignment(OpRef op, unsigned index);

/// Fails if the type is a vector or an integer that is too large to be split.
void checkSize(Location location, Type type);

/// Vectors become their pieces.
void splitAllVectors(OpRef function, const Legality& target);
/// For an op with a vector among its operands and results.
bool needsVectorSplit(OpRef op, const Legality& target);
bool isSplitVector(Type type, const Legality& target);

/// Integers wider than a word become several words.
void splitWords(OpRef function, const Legality& target);
/// For an op with such an integer among its operands and results.
bool needsWordSplit(OpRef op, const Legality& target);
inline bool isWide(Type type, const Legality& target) { return isInteger(type) && bitWidth(type) > target.wordBits; }
/// Whether the op is a bitcast between a wide integer and the vector of its words, which is how one is taken apart.
bool isWordCast(OpRef op, const Legality& target);

} // namespace skerry::legal
