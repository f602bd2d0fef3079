#include "analysis/pointer_flow.h"

#include "dialects/llvm/build.h"

namespace skerry {
namespace {

struct Flow {
  Value from, to;
  auto operator<=>(const Flow&) const = default;
};

/// Lowers the label of `flow.to`; true if that changed it, which happens at most twice.
bool meet(IdMap<Value, uint32_t>& labels, Flow flow) {
  const uint32_t lowered = label::meet(labels[flow.from], labels[flow.to]);
  return std::exchange(labels[flow.to], lowered) != lowered;
}

} // namespace

bool passesPointerOn(OpRef op) { return (op.is(ll::Gep) || op.is(ll::Select)) && ll::isPointer(op.resultType()); }

IdMap<Value, uint32_t> propagateLabels(const Cfg& cfg, function_ref<uint32_t(Value)> labelOf) {
  Body& body = *cfg.region().body;
  IdMap<Value, uint32_t> labels(body.nodeCount(), label::any);
  SmallVector<Flow, 64> flows;
  SmallVector<Value, 16> changed;
  const auto seed = [&](Value value) {
    if (ll::isPointer(body.type(value))) labels[value] = labelOf(value);
  };
  // Only an edge can come after the uses of the value that it flows to.
  const auto addFlow = [&](Flow flow, bool isEdge) {
    flows.push_back(flow);
    if (meet(labels, flow) && isEdge && cfg.position(body.blockOf(flow.to)) != 0) changed.push_back(flow.to);
  };

  llvm::for_each(body.arguments(cfg.region().entry()), seed);
  for (const Block block : cfg.order()) {
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      if (!passesPointerOn(op)) {
        for (unsigned i = 0; i < op.resultCount(); ++i) seed(op.result(i));
        continue;
      }
      for (const Value input : op.is(ll::Gep) ? op.operands().take_front() : op.operands().drop_front())
        addFlow({input, op.result()}, false);
    }
    const OpRef terminator = body.terminator(block);
    for (const Successor& edge : terminator.successors())
      for (const auto [passed, argument] : llvm::zip(terminator.argumentsOf(edge), body.arguments(edge.block)))
        if (ll::isPointer(body.type(argument))) addFlow({passed, argument}, true);
  }

  if (!changed.empty()) llvm::sort(flows);
  while (!changed.empty()) {
    const Value from = changed.pop_back_val();
    for (const Flow* flow = llvm::lower_bound(flows, Flow{from, Value(0)}); flow != flows.end() && flow->from == from;
         ++flow)
      if (meet(labels, *flow)) changed.push_back(flow->to);
  }
  return labels;
}

} // namespace skerry
