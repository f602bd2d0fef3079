#include "ir/dominance.h"

namespace skerry {
namespace {

constexpr uint32_t none = ~0U;

/// Lengauer and Tarjan's algorithm with path compression ("A fast algorithm for finding dominators in a flowgraph").
/// Vertices are named by their depth-first numbers.
class DominatorSolver {
public:
  using Successors = function_ref<void(uint32_t, SmallVectorImpl<uint32_t>&)>;

  DominatorSolver(uint32_t count, uint32_t root, Successors appendSuccessors) : numbers(count, none) {
    SmallVector<std::pair<uint32_t, uint32_t>, 32> pending{{root, none}};
    SmallVector<uint32_t, 8> successors;
    while (!pending.empty()) {
      const auto [node, from] = pending.pop_back_val();
      if (numbers[node] == none) {
        const uint32_t number = numbers[node] = static_cast<uint32_t>(vertices.size());
        vertices.push_back({.node = node, .parent = from, .semi = number, .label = number});
        successors.clear();
        appendSuccessors(node, successors);
        for (const uint32_t next : successors) pending.emplace_back(next, number);
      }
      if (from == none) continue;
      uint32_t& head = vertices[numbers[node]].firstPredecessor;
      predecessors.push_back({from, std::exchange(head, static_cast<uint32_t>(predecessors.size()))});
    }
  }

  std::vector<uint32_t> solve() {
    for (auto w = static_cast<uint32_t>(vertices.size() - 1); w > 0; --w) {
      Vertex& vertex = vertices[w];
      for (uint32_t p = vertex.firstPredecessor; p != none; p = predecessors[p].next)
        vertex.semi = std::min(vertex.semi, vertices[evaluate(predecessors[p].vertex)].semi);
      vertex.nextInBucket = std::exchange(vertices[vertex.semi].bucket, w);
      vertex.ancestor = vertex.parent;
      for (uint32_t v = std::exchange(vertices[vertex.parent].bucket, none); v != none; v = vertices[v].nextInBucket) {
        const uint32_t u = evaluate(v);
        vertices[v].dominator = vertices[u].semi < vertices[v].semi ? u : vertex.parent;
      }
    }
    std::vector<uint32_t> result(numbers.size(), none);
    for (Vertex& vertex : llvm::drop_begin(vertices)) {
      if (vertex.dominator != vertex.semi) vertex.dominator = vertices[vertex.dominator].dominator;
      result[vertex.node] = vertices[vertex.dominator].node;
    }
    return result;
  }

private:
  struct Vertex {
    uint32_t node, parent, semi, label;
    uint32_t ancestor = none, dominator = none, firstPredecessor = none, bucket = none, nextInBucket = none;
  };
  struct Link {
    uint32_t vertex, next;
  };

  uint32_t evaluate(uint32_t v) {
    if (vertices[v].ancestor == none) return v;
    for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor != none; u = vertices[u].ancestor) path.push_back(u);
    while (!path.empty()) {
      Vertex& vertex = vertices[path.pop_back_val()];
      const Vertex& ancestor = vertices[vertex.ancestor];
      if (vertices[ancestor.label].semi < vertices[vertex.label].semi) vertex.label = ancestor.label;
      vertex.ancestor = ancestor.ancestor;
    }
    return vertices[v].label;
  }

  SmallVector<uint32_t, 32> numbers, path;
  SmallVector<Vertex, 32> vertices;
  SmallVector<Link, 64> predecessors;
};

} // namespace

std::vector<uint32_t> immediateDominators(uint32_t count, uint32_t root,
                                          function_ref<void(uint32_t, SmallVectorImpl<uint32_t>&)> appendSuccessors) {
  return DominatorSolver(count, root, appendSuccessors).solve();
}

Cfg::Cfg(RegionRef region) : source(region), facts(region, {}) {
  if (region.empty()) return;
  Body& body = *region.body;

  for (const Block block : region.blocks())
    for (const Successor& edge : body.successors(block)) ++facts[edge.block].edgeCount;
  uint32_t total = 0;
  for (const Block block : region.blocks()) {
    facts[block].firstEdge = total;
    total += std::exchange(facts[block].edgeCount, 0);
  }
  edges.resize(total);
  for (const Block block : region.blocks())
    for (uint32_t i = 0; const Successor& edge : body.successors(block))
      edges[facts[edge.block].firstEdge + facts[edge.block].edgeCount++] = {block, i++};

  // Taking successors from the last puts a branch's first target first in the order.
  SmallVector<std::pair<Block, ArrayRef<Successor>>, 16> stack{{region.entry(), body.successors(region.entry())}};
  facts[region.entry()].position = 0;
  while (!stack.empty()) {
    auto& [block, remaining] = stack.back();
    if (remaining.empty()) {
      reversePostOrder.push_back(block);
      stack.pop_back();
    } else if (const Block next = remaining.consume_back().block; !isReachable(next)) {
      facts[next].position = 0;
      stack.emplace_back(next, body.successors(next));
    }
  }
  std::ranges::reverse(reversePostOrder);
  for (uint32_t i = 0; const Block block : reversePostOrder) facts[block].position = i++;
}

DominatorTree::DominatorTree(const Cfg& cfg) : nodes(cfg.region(), {}) {
  const ArrayRef<Block> order = cfg.order();
  if (order.empty()) return;
  const std::vector<uint32_t> parents =
      immediateDominators(static_cast<uint32_t>(order.size()), 0, [&](uint32_t at, SmallVectorImpl<uint32_t>& out) {
        for (const Successor& edge : cfg.region().body->successors(order[at])) out.push_back(cfg.position(edge.block));
      });

  for (size_t i = order.size(); i-- > 0;) {
    TreeNode& node = nodes[order[i]];
    ++node.size;
    if (i == 0) break;
    node.parent = order[parents[i]];
    nodes[node.parent].size += node.size;
  }
  // Each child takes the next free part of its parent's range.
  SmallVector<uint32_t, 32> nextFree(order.size(), 1);
  walkOrder.assign(order.size(), order[0]);
  for (size_t i = 1; i < order.size(); ++i) {
    TreeNode& node = nodes[order[i]];
    node.depth = nodes[node.parent].depth + 1;
    node.enter = nextFree[parents[i]];
    nextFree[parents[i]] += node.size;
    nextFree[i] = node.enter + 1;
    walkOrder[node.enter] = order[i];
  }
}

} // namespace skerry
