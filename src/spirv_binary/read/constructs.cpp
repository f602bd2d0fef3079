#include "spirv_binary/read/constructs.h"

#include "ir/dominance.h"
#include "support/limits.h"

#include <numeric>

namespace skerry::spirv::binary {
namespace {

/// Leaves room for the modules and the function around them, and for the types and attributes of their ops.
constexpr unsigned deepestConstruct = limits::nesting / 2;

} // namespace

void FlowGraph::clear() {
  nodes.clear();
  edges.clear();
  firstIncoming.clear();
  dominatorTree.clear();
}

void FlowGraph::flatten() {
  constructs.assign(1, {});
  order.clear();
  for (FlowNode& node : nodes) {
    node.outer = wholeFunction;
    node.heads = node.ends = {};
  }
  for (FlowEdge& edge : edges) edge.kind = EdgeKind::Plain;
}

bool FlowGraph::findConstructs() {
  constructs.assign(1, {});
  order.clear();
  promised.clear();
  isQueued.assign(nodes.size(), false);
  bool isTree = true;
  size_t visited = 0;
  const auto visitFrom = [&](Label start) {
    for (enqueue(start); isTree && visited < order.size();) isTree = visit(order[visited++]);
  };
  for (uint32_t i = 0; i < nodes.size() && isTree; ++i) {
    if (isQueued[i]) continue;
    nodes[i].outer = i == 0 ? wholeFunction : homeOfDead(Label(i));
    visitFrom(Label(i));
    while (isTree && !promised.empty()) visitFrom(promised.pop_back_val());
  }
  const auto lacksLatch = [](const ConstructNode& construct) { return construct.isLoop() && !construct.latch; };
  if (!isTree || llvm::any_of(constructs, lacksLatch)) {
    flatten();
    return false;
  }
  numberConstructs();
  return true;
}

/// Producers leave dead code right after the branch that cut it off. If it cannot be there, it goes where it branches.
Construct FlowGraph::homeOfDead(Label label) {
  const Construct before = regionOfBranch(Label(label.index - 1));
  if (edgesFrom(label).empty()) return before;
  const Label to = edgesFrom(label).front().to;
  const FlowNode& target = (*this)[to];
  const ConstructNode& around = (*this)[before];
  if (target.ends)
    return llvm::is_contained({around.nearestLoop, around.nearestSwitch}, target.ends) ? before : target.ends;
  const bool continues = around.nearestLoop && (*this)[around.nearestLoop].continueTarget == to;
  return !target.outer || continues ? before : target.outer;
}

void FlowGraph::enqueue(Label label) {
  if (!std::exchange(isQueued[label.index], true)) order.push_back(label);
}

bool FlowGraph::visit(Label label) {
  if ((*this)[label].merge && !open(label)) return false;
  const Construct region = regionOfBranch(label);
  for (FlowEdge& edge : edgesFrom(label)) {
    if (!classify(edge, region)) return false;
    enqueue(edge.to);
  }
  return true;
}

bool FlowGraph::place(Label label, Construct outer) {
  if ((*this)[label].outer) return false;
  (*this)[label].outer = outer;
  promised.push_back(label);
  return true;
}

bool FlowGraph::open(Label header) {
  FlowNode& node = (*this)[header];
  const Construct self(constructs.size());
  const ConstructNode parent = (*this)[node.outer];
  const bool isLoop = bool(node.continueTarget);
  const Construct outerSwitch = isLoop ? Construct() : parent.nearestSwitch;
  constructs.push_back({.header = header,
                        .merge = node.merge,
                        .continueTarget = node.continueTarget,
                        .latch = {},
                        .parent = node.outer,
                        .nearestLoop = isLoop ? self : parent.nearestLoop,
                        .nearestSwitch = node.isSwitch && !isLoop ? self : outerSwitch,
                        .depth = parent.depth + 1});
  node.heads = self;
  (*this)[node.merge].ends = self;
  if (parent.depth == deepestConstruct || !place(node.merge, node.outer)) return false;
  if (!isLoop) return node.edgeCount > 1 || node.isSwitch;
  return header.index != 0 && (node.continueTarget == header || place(node.continueTarget, self));
}

bool FlowGraph::classify(FlowEdge& edge, Construct region) {
  ConstructNode& construct = (*this)[region];
  FlowNode& target = (*this)[edge.to];
  if (edge.to == construct.merge) {
    edge.kind = EdgeKind::Merge;
  } else if (construct.isLoop() && edge.to == construct.header) {
    edge.kind = EdgeKind::Back;
    const Label earlier = std::exchange(construct.latch, edge.from);
    return (!earlier || earlier == edge.from) && (edge.from != edge.to || construct.continueTarget == edge.to);
  } else if (target.ends) {
    edge.kind = target.ends == construct.nearestLoop ? EdgeKind::Break : EdgeKind::SwitchBreak;
    return target.ends == construct.nearestLoop || target.ends == construct.nearestSwitch;
  } else if (!target.outer) {
    target.outer = region;
  } else if (target.outer != region) {
    edge.kind = EdgeKind::Continue;
    return target.outer == construct.nearestLoop && (*this)[target.outer].continueTarget == edge.to;
  }
  return true;
}

void FlowGraph::numberConstructs() {
  for (size_t i = constructs.size() - 1; i > 0; --i) (*this)[constructs[i].parent].size += constructs[i].size;
  SmallVector<uint32_t, 32> nextChild(constructs.size(), 1);
  for (size_t i = 1; i < constructs.size(); ++i) {
    ConstructNode& construct = constructs[i];
    construct.enter =
        std::exchange(nextChild[construct.parent.index], nextChild[construct.parent.index] + construct.size);
    nextChild[i] = construct.enter + 1;
  }
}

ArrayRef<uint32_t> FlowGraph::edgesTo(Label label) {
  if (firstIncoming.empty()) {
    firstIncoming.assign(nodes.size() + 2, 0);
    for (const FlowEdge& edge : edges) ++firstIncoming[edge.to.index + 2];
    std::partial_sum(firstIncoming.begin(), firstIncoming.end(), firstIncoming.begin());
    incoming.resize(edges.size());
    for (uint32_t i = 0; i < edges.size(); ++i) incoming[firstIncoming[edges[i].to.index + 1]++] = i;
  }
  return ArrayRef(incoming).slice(firstIncoming[label.index],
                                  firstIncoming[label.index + 1] - firstIncoming[label.index]);
}

/// A breadth-first walk meets each block after its dominators, so `order` numbers the tree without a stack.
void FlowGraph::findDominators() {
  constexpr uint32_t none = ~0U;
  const std::vector<uint32_t> parents =
      immediateDominators(nodes.size(), 0, [&](uint32_t node, SmallVectorImpl<uint32_t>& successors) {
        for (const FlowEdge& edge : edgesFrom(Label(node))) successors.push_back(edge.to.index);
      });
  dominatorTree.assign(nodes.size(), {});
  dominatorTree[0].size = 1;
  for (const Label label : llvm::reverse(order))
    if (const uint32_t parent = parents[label.index]; parent != none)
      dominatorTree[parent].size += ++dominatorTree[label.index].size;
  std::vector<uint32_t> nextChild(nodes.size(), 1);
  for (const Label label : order) {
    const uint32_t parent = parents[label.index];
    if (parent == none) continue;
    TreeRange& range = dominatorTree[label.index];
    range.enter = std::exchange(nextChild[parent], nextChild[parent] + range.size);
    nextChild[label.index] = range.enter + 1;
  }
}

bool FlowGraph::isReachable(Label label) {
  if (dominatorTree.empty()) findDominators();
  return dominatorTree[label.index].size != 0;
}

bool FlowGraph::dominates(Label a, Label b) {
  return !isReachable(b) || dominatorTree[b.index].enter - dominatorTree[a.index].enter < dominatorTree[a.index].size;
}

} // namespace skerry::spirv::binary
