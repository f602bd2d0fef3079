// Passes a function that stays a call the values that it reads, in the place of a pointer to them. Then its callers
// need no stack for them.
#pragma once

#include "analysis/symbol_graph.h"
#include "passes/state.h"

namespace skerry {

class ParameterPromoter {
public:
  explicit ParameterPromoter(ModuleState& module);

  /// The functions in use, callees first: the order in which to call the two below on each.
  ArrayRef<Op> order() const { return graph.postOrder(); }

  /// Makes its calls fit the signatures that have changed.
  bool updateCalls(FunctionState& caller);
  /// Changes its signature, if only direct calls in this module can reach it.
  bool promote(FunctionState& function);

  /// A value at a fixed place behind a pointer parameter.
  struct Part {
    int64_t offset = 0;
    Type type;
    uint64_t alignment = 1;
  };
  /// For each parameter, the parts that replace it; none if it stays.
  using Plan = SmallVector<std::optional<SmallVector<Part, 4>>, 4>;

private:
  SymbolGraph graph;
  bool canChangeEveryCall = true;
  DenseMap<Attr, Plan> plans;
};

} // namespace skerry
