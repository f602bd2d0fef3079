// Marks a kernel's loads `invariant` when nothing can write their memory while it runs, so that they may use the
// read-only cache.
#include "analysis/functions.h"
#include "analysis/pointer_flow.h"
#include "dialects/llvm/build.h"
#include "ir/walk.h"
#include "passes/optimize/passes.h"

namespace skerry {

// Memory that a `noalias` parameter reaches can only be written through that parameter, by any thread.
bool markInvariantLoads(FunctionState& function) {
  Body& body = function.body;
  const ArrayRef<Value> parameters = body.arguments(function.region.entry());
  const auto isRestricted = [&](Value value) { return bool(parameterAttr(body, value, "llvm.noalias")); };
  if (!isKernel(function.op) || llvm::none_of(parameters, isRestricted)) return false;
  const IdMap<Value, uint32_t> origins = propagateLabels(
      function.cfg(), [&](Value source) { return isRestricted(source) ? body.numberOf(source) : label::mixed; });

  SmallVector<bool, 16> mayBeWritten(parameters.size());
  const auto flowsTo = [&](Value pointer, Value next) {
    if (origins[pointer] < parameters.size() && (!next || origins[next] != origins[pointer]))
      mayBeWritten[origins[pointer]] |= !parameterAttr(body, parameters[origins[pointer]], "llvm.readonly");
  };
  forEachOp(function.region, [&](OpRef op) {
    if (op.is(ll::ICmp) || (op.is(ll::Load) && isPlainAccess(op))) return;
    for (const Value operand : op.ordinaryOperands()) flowsTo(operand, passesPointerOn(op) ? op.result() : Value());
    for (const Successor& edge : op.successors())
      for (const auto [passed, argument] : llvm::zip(op.argumentsOf(edge), body.arguments(edge.block)))
        flowsTo(passed, argument);
  });

  bool changed = false;
  forEachOp(function.region, [&](OpRef op) {
    if (!op.is(ll::Load) || !isPlainAccess(op)) return;
    const uint32_t origin = origins[op.operand(0)];
    if (origin >= parameters.size() || mayBeWritten[origin]) return;
    ll::LoadOp(op).setInvariant(true);
    changed = true;
  });
  return changed;
}

} // namespace skerry
