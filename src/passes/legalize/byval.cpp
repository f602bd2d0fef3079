// Private copies of byval parameters, for targets that pass them in memory which cannot be written.
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/dominance.h"
#include "passes/legalize/steps.h"

namespace skerry {
namespace {

bool onlyReads(OpRef op, size_t operand) {
  if (op.is(ll::IntrMemcpy) || op.is(ll::IntrMemcpyInline) || op.is(ll::IntrMemmove)) return operand == 1;
  return op.is(ll::Load) || (op.is(ll::Gep) && !isVector(op.resultType())) || isHint(op);
}

/// Takes from `parameters` each one whose address goes only to loads and copies, directly or by getelementptr.
void dropUnwritten(RegionRef region, SmallVectorImpl<Value>& parameters) {
  Body& body = *region.body;
  IdMap<Value, Value> roots(body.nodeCount());
  for (const Value parameter : parameters) roots[parameter] = parameter;
  DenseSet<Value> written;
  const Cfg cfg(region);
  for (const Block block : cfg.order()) {
    for (const Op id : body.ops(block)) {
      const OpRef op = body[id];
      for (const auto [i, operand] : llvm::enumerate(op.operands()))
        if (roots[operand] && !onlyReads(op, i)) written.insert(roots[operand]);
      if (op.is(ll::Gep)) roots[op.result()] = roots[op.operand(0)];
    }
  }
  llvm::erase_if(parameters, [&](Value parameter) { return !written.contains(parameter); });
}

} // namespace

void copyWrittenByvalArguments(OpRef function, const ll::DataLayout& layout, function_ref<bool(unsigned)> isImmutable) {
  const Attr attrs = function.attr(Common::ArgAttrs);
  if (!attrs) return;
  const RegionRef region = function.region();
  Body& body = *region.body;
  SmallVector<Value, 4> parameters;
  for (const auto [i, parameter] : llvm::enumerate(body.arguments(region.entry())))
    if (lookup(attrs.child(i), "llvm.byval") && isImmutable(i)) parameters.push_back(parameter);
  if (!parameters.empty()) dropUnwritten(region, parameters);
  if (parameters.empty()) return;

  Builder builder(body, region.entry(), function.location());
  const SmallVector<Op, 0> ops = body.takeOps(region.entry());
  SmallVector<OpRef, 4> transfers;
  for (const Value parameter : parameters) {
    const unsigned index = body.numberOf(parameter);
    const Type type = lookup(attrs.child(index), "llvm.byval").asType();
    const uint64_t alignment = std::max(legal::statedAlignment(function, index), layout.alignment(type));
    const Value copy = ll::createSlot(builder, body.type(parameter), type, alignment);
    ll::copyBytes(builder, copy, parameter, layout.size(type), alignment);
    body.replace(parameter, copy);
    transfers.push_back(body.terminator(region.entry()));
  }
  for (const Op op : ops) builder.keep(op);
  body.settle();
  for (const auto [transfer, parameter] : llvm::zip(transfers, parameters)) transfer.operands()[1] = parameter;
}

} // namespace skerry
