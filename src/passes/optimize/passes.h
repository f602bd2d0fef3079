// The optimiser's passes. Each is in a file named after it, which says what it does; pipeline.cpp has their order.
#pragma once

#include "passes/optimize/infer_address_spaces.h"
#include "passes/optimize/mem2reg.h"

namespace skerry {

bool eliminateDeadSymbols(ModuleState& module);

/// Splits block arguments (but the entry block's), select, freeze, load and store, unless they have more than
/// 16,384 scalars. Their uses see an aggregate built by llvm.insertvalue, which `simplify` removes.
bool splitAggregates(FunctionState& function);
/// Leaves the constants at the start of the entry block, and leaves unused ops for `eliminateDeadCode`.
bool simplify(FunctionState& function);
bool eliminateDeadCode(FunctionState& function);
bool sinkToUsers(FunctionState& function);

// Control flow.

/// If it changes anything, it leaves the blocks in reverse post-order.
bool simplifyControlFlow(FunctionState& function);
bool threadJumps(FunctionState& function);
bool eliminateTailRecursion(FunctionState& function);

// Memory.

/// Leaves slots that `promoteSlots` takes.
bool splitSlots(FunctionState& function);
bool shareSlots(FunctionState& function);
bool forwardMemory(FunctionState& function);
bool markInvariantLoads(FunctionState& function);
bool vectorizeMemory(FunctionState& function);
/// Moves an address that several conditional blocks compute, as unrolling leaves it, to before the first's branch.
bool mergeAddresses(FunctionState& function);

// Loops.

/// Leaves chains of blocks for `simplifyControlFlow`, and constant counters for `simplify`.
bool unrollLoops(FunctionState& function);
/// Leaves chains of blocks for `simplifyControlFlow`. Never copies a convergent op.
bool unrollPartly(FunctionState& function);
bool foldExitValues(FunctionState& function);
/// Tests a short innermost loop's condition once before it, and then at its end. So its body is certain to run once it
/// is entered.
bool rotateLoops(FunctionState& function);
/// Inverts the compare of a latch that goes round again when it is false, and leaves the old one for
/// `eliminateDeadCode`. An equality with a variable stays: a front end has unrolled that loop as far as it pays.
bool orientLatches(FunctionState& function);
/// An access must be certain to run once the loop is entered, so `rotateLoops` comes first.
bool hoistAccesses(FunctionState& function);
bool hoistInvariants(FunctionState& function);
/// Leaves the old addresses for `eliminateDeadCode`, and the strides for `simplify`.
bool stepPointers(FunctionState& function);
/// Takes the multiplication out of a 64-bit address if its index is invariant or another address shares it.
/// Runs last, since `simplify` knows addresses only in their usual form.
bool scaleIndices(FunctionState& function);

using FunctionPass = bool (*)(FunctionState&);

struct NamedFunctionPass {
  /// The name in `skerry compile --print-after` and `--time-passes`.
  std::string_view name() const { return flag.substr(flag.find('-') + 1); }

  /// The name in `skerry opt`.
  std::string_view flag;
  FunctionPass run;
  std::string_view summary;
};

inline constexpr NamedFunctionPass functionPasses[] = {
    {"skerry-dead-code", eliminateDeadCode, "Remove unused ops, block arguments and stack slots"},
    {"skerry-exit-values", foldExitValues, "Replace counters by their last values after a loop"},
    {"skerry-forward-memory", forwardMemory, "Reuse loaded and stored values"},
    {"skerry-hoist-accesses", hoistAccesses, "Take loads and stores of fixed addresses out of loops"},
    {"skerry-hoist-invariants", hoistInvariants, "Take arithmetic that does not change out of loops"},
    {"skerry-infer-address-spaces", inferAddressSpaces, "Give generic pointers their address space"},
    {"skerry-invariant-loads", markInvariantLoads, "Mark the loads of memory that a kernel never writes"},
    {"skerry-mem2reg", promoteSlots, "Turn scalar stack slots into values"},
    {"skerry-merge-addresses", mergeAddresses, "Compute once an address that several branches share"},
    {"skerry-orient-latches", orientLatches, "Make loops go round again on a true condition"},
    {"skerry-rotate", rotateLoops, "Move the test of a short loop to its end"},
    {"skerry-scale-indices", scaleIndices, "Share and hoist the multiplications in a loop's addresses"},
    {"skerry-share-slots", shareSlots, "Overlay stack slots whose lifetimes never meet"},
    {"skerry-simplify", simplify, "Fold, simplify and merge ops"},
    {"skerry-simplify-cfg", simplifyControlFlow, "Merge blocks, and turn short branches into selects"},
    {"skerry-sink", sinkToUsers, "Move index arithmetic to the block that uses it"},
    {"skerry-split-aggregates", splitAggregates, "Replace structs and arrays by their scalars"},
    {"skerry-sroa", splitSlots, "Cut stack slots into scalar ones"},
    {"skerry-step-pointers", stepPointers, "Step a loop's addresses instead of computing them"},
    {"skerry-tail-recursion", eliminateTailRecursion, "Turn tail recursion into loops"},
    {"skerry-thread-jumps", threadJumps, "Send edges past the branches that they decide"},
    {"skerry-unroll", unrollLoops, "Unroll loops that have a constant trip count"},
    {"skerry-unroll-partly", unrollPartly, "Unroll short loops by a factor"},
    {"skerry-vectorize-memory", vectorizeMemory, "Merge neighbouring loads and stores"},
};

} // namespace skerry
