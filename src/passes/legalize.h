// Rewrites a function until it has only what a target has. docs/legaliser.md lists what is left afterwards.
#pragma once

#include "dialects/llvm/data_layout.h"

namespace skerry {

class Builder;
class FunctionState;

/// What a target has.
class Legality {
public:
  explicit Legality(const ll::DataLayout& layout) : layout(layout) {}
  virtual ~Legality() = default;

  /// Whether an instruction does the op. It is not asked about what the fields and functions below rule out.
  /// The answer depends on the opcode, the packed attributes and the types of the result and the first two operands;
  /// on anything else only for a division or an llvm.call_intrinsic.
  virtual bool has(OpRef op) const = 0;
  /// Whether one instruction does the elementwise op on every lane of `piece`.
  virtual bool hasPacked(OpRef op, Type piece) const = 0;
  /// How many lanes of the vector type share a register; it divides their number.
  virtual unsigned pieceLanes(Type vector) const = 0;
  /// The most bytes of a vector that one load or store moves.
  virtual uint64_t widestAccess(unsigned space) const = 0;
  /// The target's own expansion of an op that it lacks, which is tried first: what replaces the op's result (no value
  /// if it has none), or nothing.
  virtual std::optional<Value> expand(Builder& /*builder*/, OpRef /*op*/) const { return std::nullopt; }
  /// The error for an op that the target lacks and that has no expansion.
  [[noreturn]] virtual void reject(OpRef op) const = 0;

  bool computesIn(unsigned width) const {
    return width == 32 || width == wordBits || (width == 16 && computesIn16Bits);
  }

  const ll::DataLayout& layout;
  /// The widest integer in a register: 32 or 64.
  unsigned wordBits = 64;
  bool computesIn16Bits = true;
  /// Whether an access that is aligned to a word may be as wide as any.
  bool wordAlignmentSuffices = false;
  /// It has no division, but estimates f32 reciprocals and roots, and takes subnormal numbers for zero. The exact ops
  /// and the division of words are then built from those that are an `isEstimate`.
  bool hasOnlyEstimates = false;
  /// No other thread sees this address space, so atomics on it become plain accesses.
  unsigned privateSpace = 5;
};

/// `function` is an llvm.func with a body, on which `splitAggregates` has run.
void legalize(OpRef function, const Legality& target);

/// `skerry opt --skerry-legalize`.
bool legalizeForSmallestTarget(FunctionState& function);

/// The first step of `legalize`, for an optimiser that wants to see its result: vectors become scalars and packed
/// pieces, except where memory, a call or an instruction needs them whole.
/// A function that only packs and unpacks vectors is left alone, and gives false. This may remove unreachable blocks.
bool splitVectors(OpRef function, const Legality& target);

/// Whether the op's flags let it be approximate.
bool isEstimate(OpRef op);

/// Whether the op only informs an optimiser or a debugger, and has no result.
bool isHint(OpRef op);

/// Gives each byval parameter that `isImmutable` a private copy, unless the function only loads and copies from it.
void copyWrittenByvalArguments(OpRef function, const ll::DataLayout& layout, function_ref<bool(unsigned)> isImmutable);

} // namespace skerry
