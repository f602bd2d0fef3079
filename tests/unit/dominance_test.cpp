#include "ir/dominance.h"

#include <gtest/gtest.h>

#include <rapidcheck.h>

namespace skerry {
namespace {

using Graph = std::vector<std::vector<uint32_t>>;

std::vector<bool> reachableWithout(const Graph& graph, uint32_t removed) {
  std::vector<bool> seen(graph.size());
  for (std::vector<uint32_t> pending{0}; !pending.empty();) {
    const uint32_t node = pending.back();
    pending.pop_back();
    if (node == removed || seen[node]) continue;
    seen[node] = true;
    llvm::append_range(pending, graph[node]);
  }
  return seen;
}

TEST(Dominance, AgreesWithItsDefinitionOnRandomGraphs) {
  EXPECT_TRUE(rc::check([] {
    const uint32_t count = *rc::gen::inRange(1U, 24U);
    Graph graph(count);
    for (uint32_t edges = *rc::gen::inRange(0U, 3 * count); edges > 0; --edges)
      graph[*rc::gen::inRange(0U, count)].push_back(*rc::gen::inRange(0U, count));
    const std::vector<uint32_t> parents = immediateDominators(
        count, 0, [&](uint32_t node, SmallVectorImpl<uint32_t>& out) { llvm::append_range(out, graph[node]); });

    const std::vector<bool> reachable = reachableWithout(graph, count);
    for (uint32_t a = 0; a < count; ++a) {
      const std::vector<bool> bypassing = reachableWithout(graph, a);
      for (uint32_t b = 0; b < count; ++b) {
        uint32_t ancestor = b;
        while (ancestor != a && ancestor != ~0U) ancestor = parents[ancestor];
        if (reachable[b]) RC_ASSERT((ancestor == a) == !bypassing[b]);
      }
    }
  }));
}

} // namespace
} // namespace skerry
