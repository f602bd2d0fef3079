// Passes a function that stays a call the values that it reads, in the place of a pointer to them. Then its callers
// need no stack for them.
#pragma once

#include "passes/common/state.h"

namespace skerry {

/// Call both of these on each function, callees first.
class ParameterPromoter {
public:
  /// Makes its calls fit the signatures that have changed.
  bool updateCalls(FunctionState& caller);
  /// Changes its signature. All its calls must be known.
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
  /// Each function's, in the order in which they changed it.
  DenseMap<Attr, SmallVector<Plan, 1>> plans;
};

} // namespace skerry
