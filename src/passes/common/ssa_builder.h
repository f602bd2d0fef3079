// Puts variables in SSA form: gives blocks arguments where a variable's values meet and it is live, and then walks the
// region with each variable's value at hand. Which ops read and write a variable is the caller's business.
#pragma once

#include "analysis/dominance_frontier.h"
#include "ir/builder.h"
#include "passes/common/state.h"

namespace skerry {

class SsaBuilder {
public:
  using Variable = Id<struct VariableTag>;

  SsaBuilder(RegionState& state, size_t count) : state(state), body(state.body), variables(count) {}

  /// Call for each access, in the order of the ops within each block.
  void noteAccess(Variable variable, Block block, bool writes) {
    Accesses& accesses = variables[variable];
    if (!accesses.writers.empty() && accesses.writers.back() == block) return;
    SmallVectorImpl<Block>& blocks = writes ? accesses.writers : accesses.readers;
    if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
  }

  /// The blocks that need an argument for the variable. Its declaration must have been noted as a write.
  SmallVector<Block, 8> joinsOf(Variable variable);
  void addArgument(Variable variable, Block block, Type type, Location location);

  struct Renamer {
    /// Refills the block from `ops`, by way of `current` and `assign`.
    function_ref<void(Builder&, ArrayRef<Op> ops)> rewrite;
    /// Hears of each new argument, at the start of its block.
    function_ref<void(Builder&, Variable, Value)> enter;
    /// The value of a variable that has been given none.
    function_ref<Value(Variable)> undefined;
  };
  /// Offers every block, those that are reachable after their dominators, and then gives its edges their arguments.
  void rename(const Renamer& renamer);

  // While renaming. None means undefined.
  Value current(Variable variable) const { return variables[variable].current; }
  void assign(Variable variable, Value value) {
    history.emplace_back(variable, std::exchange(variables[variable].current, value));
  }

private:
  struct Accesses {
    /// Blocks that give it a value, and blocks that read the value that it has on entry.
    SmallVector<Block, 2> writers, readers;
    Value current;
  };
  struct BlockMarks {
    Variable writes, isLiveIn;
    size_t historySize = 0;
    /// The variables of its last arguments.
    SmallVector<Variable, 2> added;
  };

  void markLive(Variable variable);
  void renameIn(Block block, const Renamer& renamer);
  void rewindTo(size_t size);

  RegionState& state;
  Body& body;
  IdMap<Variable, Accesses> variables;
  BlockTable<BlockMarks> marks{state.region, {}};
  std::optional<DominanceFrontiers> frontiers;
  /// The values that variables had before each assignment on the way down the dominator tree.
  SmallVector<std::pair<Variable, Value>, 64> history;
};

} // namespace skerry
