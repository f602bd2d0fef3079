// Calls of the built-in functions that every platform has, and what is made of a few of them.
#pragma once

#include "dialects/llvm/opencl.h"
#include "passes/legalize/real.h"

namespace skerry::opencl {

using legal::approximately;
using legal::Real;
using legal::Term;
using legal::Terms;

inline constexpr std::string_view groupScope = "workgroup", deviceScope = "device";

class Primitives {
public:
  /// `sizeBits` is the width of size_t.
  Primitives(Builder& builder, ll::ExternalCalls& calls, unsigned sizeBits, unsigned subGroupSize)
      : builder(builder), calls(calls), sizeBits(sizeBits), subGroupSize(subGroupSize) {}

  Term word(int64_t number) const { return legal::integer(builder, 32, number); }
  Term call(std::string_view name, Type result, ArrayRef<Term> arguments = {}, ll::OpenClTypes types = {}) const;
  /// A float function that isPrimitiveMath, on any float type.
  Real math(std::string_view name, ArrayRef<Term> arguments) const;

  /// `get_local_id` or its like.
  Term id(std::string_view name, Term axis) const;
  Term id(std::string_view name, unsigned axis) const { return id(name, word(axis)); }
  /// The thread's number within its work-group, and the number of threads there, as i32.
  Term linearId() const;
  Term groupSize() const;
  void barrier() const;

  // A mask has a bit for each lane of the sub-group, and is an integer of that width.
  Term lane() const { return call("get_sub_group_local_id", types::i32); }
  Term laneBit(Term lane) const;
  Term ballot(Term vote) const;
  Term activeLanes() const { return ballot(legal::integer(builder, 1, 1)); }
  /// Any scalar, vector or pointer, from the lane `source`.
  Term shuffle(Term value, Term source) const;
  void subGroupBarrier() const;

  enum class Scan : uint8_t { Total, Inclusive, Exclusive };
  /// Combines the values of the lanes in `mask`, which has the thread's own.
  Term scanLanes(Scan kind, Opcode combine, Term value, Term mask) const;
  /// The same across the work-group, all of whose threads take part.
  Term scanGroup(Scan kind, Opcode combine, Term value) const;
  /// The value of the thread whose linear id is `source`.
  Term broadcastInGroup(Term value, Term source) const;

  Builder& builder;
  ll::ExternalCalls& calls;
  unsigned sizeBits, subGroupSize;

private:
  Term scratchSlot(Term index) const;
};

/// Applies a function of f32 or f64 scalars to floats of any one type.
Real onWideScalars(ArrayRef<Term> arguments, function_ref<Term(ArrayRef<Term>)> function);

/// A mask as the four words that the built-in functions pass.
Term ballotAsWords(Term mask);
// The numbers of a mask's lowest and highest lanes, as i32; for an empty one, its width and -1.
Term lowestLane(Term mask);
Term highestLane(Term mask);

Term load(Type type, Term address, uint64_t alignment = 0);
void store(Term value, Term address, uint64_t alignment = 0);
/// An empty scope is the whole system.
void fence(Builder& builder, ll::AtomicOrdering ordering, std::string_view scope);
Term updateAtomically(ll::AtomicBinOp operation, Term address, Term value, ll::AtomicOrdering ordering,
                      std::string_view scope);
/// Gives the integer that was there.
Term exchangeIfEqual(Term address, Term expected, Term value, ll::AtomicOrdering ordering, std::string_view scope);
void makeAtomic(OpRef access, ll::AtomicOrdering ordering, std::string_view scope);

} // namespace skerry::opencl
