// What running an op may do besides giving its results: its row's traits, refined by its attributes and its callee.
#pragma once

#include "ir/dominance.h"

namespace skerry {

struct Effects {
  bool reads = false;
  bool writes = false;
  /// It matters even if it writes nothing: a marker, a shuffle, a call that may not return.
  bool isKept = false;
  bool allocates = false;
  bool mayTrap = false;
  bool convergent = false;

  static constexpr Effects unknown() { return {.reads = true, .writes = true, .mayTrap = true, .convergent = true}; }

  /// It may go if its results are unused.
  bool isRemovable() const { return !writes && !isKept; }
  /// An equal op that dominates it has the same results.
  bool isMergeable() const { return isRemovable() && !reads && !allocates && !convergent; }
  /// It may also run where it would not have.
  bool isSpeculatable() const { return isMergeable() && !mayTrap; }
};

class EffectAnalysis {
public:
  Effects of(OpRef op) {
    const uint32_t traits = op.def().traits;
    return (traits & (Reads | Writes | Allocates | MayTrap | Convergent)) == 0 ? Effects() : ofImpure(op);
  }

  /// Lets later calls of the function, whose body is `cfg`'s region, count as doing no more than it does.
  void summarize(OpRef function, const Cfg& cfg);
  /// The same for a declaration, from its attributes.
  void summarizeDeclaration(OpRef function);

private:
  Effects ofImpure(OpRef op);
  Effects ofIntrinsic(Attr name);

  /// By the name of a function or of an intrinsic.
  DenseMap<Attr, Effects> summaries;
};

/// A load or store that is neither volatile nor atomic.
bool isPlainAccess(OpRef op);
/// Whether the op makes, marks, loads or stores a slot of its own function, which callers cannot tell.
bool onlyTouchesSlot(OpRef op);

} // namespace skerry
