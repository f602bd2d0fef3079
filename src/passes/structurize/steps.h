// The steps of `structurize`, in their order, and what they share.
#pragma once

#include "ir/builder.h"
#include "passes/common/state.h"
#include "passes/structurize.h"

namespace skerry::structure {

/// Ifs that would lie deeper follow each other instead, each under a guard.
inline constexpr unsigned maxIfDepth = 64;
/// Loops that would lie deeper become one.
inline constexpr unsigned maxLoopDepth = 32;
static_assert(maxIfDepth + 2 * maxLoopDepth + 4 <= maxStatementDepth);

void lowerSwitches(RegionState& state);
/// Gives the new block that every other exit now branches to.
Block unifyExits(RegionState& state);
/// Afterwards every cycle is a natural loop with a way out, at most `maxLoopDepth` deep.
void normalizeCycles(RegionState& state, Block exit);
Sequence nest(RegionState& state, Block exit);

/// How long a value may be kept for a use that it no longer dominates.
enum class Lifetime : uint8_t { WithinIteration, AcrossIterations };
/// Passes such values along as block arguments, undefined on the paths that lack them.
void restoreDominance(RegionState& state, Lifetime lifetime);

struct Destination {
  Block block;
  SmallVector<Value, 2> arguments;

  bool operator==(const Destination&) const = default;
};
struct Case {
  APInt value;
  Destination destination;
};
/// Ends the builder's block in comparisons that choose a case; new blocks go to the end of its region.
/// The cases are in unsigned order. Without `otherwise`, one of them matches.
void branchOnCases(Builder builder, Value value, ArrayRef<Case> cases, const Destination* otherwise);

Value undefined(Builder& builder, Type type);
bool isConvergent(Body& body, Block block);

/// Numbers the arguments of blocks so that different blocks share numbers: a thread is on its way to one block only,
/// so one variable can carry the first i32 of whichever that is.
class SharedSlots {
public:
  /// By slot; none where nothing is carried.
  using Values = SmallVector<Value, 4>;

  explicit SharedSlots(Body& body) : body(body) {}

  void addBlock(Block block);
  ArrayRef<Type> types() const { return slotTypes; }
  /// The slots that carry `arguments` to the block.
  Values pack(Block block, ArrayRef<Value> arguments) const;
  /// The block's arguments again.
  Values unpack(Block block, ArrayRef<Value> slots) const;

private:
  Body& body;
  IdMap<Value, uint32_t> slotOf;
  SmallVector<Type, 8> slotTypes;
  llvm::SmallDenseMap<Type, SmallVector<uint32_t, 4>> slotsOfType;
};

} // namespace skerry::structure
