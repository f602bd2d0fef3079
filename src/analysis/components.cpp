#include "analysis/components.h"

namespace skerry {

/// Gabow's algorithm ("Path-based depth-first search for strong and biconnected components"), with an explicit stack.
Components::Components(uint32_t count, function_ref<void(uint32_t, SmallVectorImpl<uint32_t>&)> appendSuccessors) {
  constexpr uint32_t none = ~0U;
  /// Where a component starts in `open`.
  struct Boundary {
    uint32_t start;
    bool isCyclic;
  };
  component.assign(count, none);
  SmallVector<uint32_t, 32> placeInOpen(count, none), open, pending;
  SmallVector<Boundary, 32> boundaries;
  SmallVector<std::pair<uint32_t, size_t>, 32> path; // Each node, and where its successors start in `pending`.
  const auto enter = [&](uint32_t node) {
    placeInOpen[node] = static_cast<uint32_t>(open.size());
    boundaries.push_back({placeInOpen[node], false});
    open.push_back(node);
    path.emplace_back(node, pending.size());
    appendSuccessors(node, pending);
  };
  for (enter(0); !path.empty();) {
    if (pending.size() == path.back().second) {
      if (placeInOpen[path.pop_back_val().first] != boundaries.back().start) continue;
      while (open.size() > boundaries.back().start)
        component[open.pop_back_val()] = static_cast<uint32_t>(cyclic.size());
      cyclic.push_back(boundaries.pop_back_val().isCyclic);
    } else if (const uint32_t next = pending.pop_back_val(); placeInOpen[next] == none) {
      enter(next);
    } else if (component[next] == none) {
      while (boundaries.back().start > placeInOpen[next]) boundaries.pop_back();
      boundaries.back().isCyclic = true;
    }
  }
}

} // namespace skerry
