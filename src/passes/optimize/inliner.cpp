#include "passes/optimize/inliner.h"

#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "passes/common/edit.h"
#include "passes/common/inline_call.h"

namespace skerry {
namespace {

constexpr size_t largestCallee = 2000, leastBudget = 200'000, mostGrowth = 10;

size_t opCount(OpRef function) {
  size_t count = 0;
  for (const Block block : function.region().blocks()) count += function.region().body->ops(block).size();
  return count;
}

} // namespace

Inliner::Inliner(ModuleState& module)
    : module(module), graph(module.op, module.symbols, [](OpRef op) { return !isDiscardable(op); }) {
  for (const Op id : order())
    if (const OpRef op = (*module.op.region().body)[id]; op.is(ll::Func)) budget += opCount(op) * mostGrowth;
  budget = std::max(budget, leastBudget);
}

bool Inliner::isWelcome(OpRef callee) const {
  const auto function = callee.as<ll::FuncOp>();
  if (!function || graph.isInCycle(callee)) return false;
  return function.alwaysInline() || (module.level > 0 && !function.noInline() && !function.optimizeNone());
}

bool Inliner::willMove(OpRef function) const {
  return isWelcome(function) && isDiscardable(function) && graph.callCount(function) == 1 &&
         !graph.isAddressTaken(function);
}

bool Inliner::takes(OpRef op, OpRef callee) {
  const ll::CallOp call(op);
  const bool isAskedFor = call.alwaysInline() && callee.is(ll::Func) && !graph.isInCycle(callee);
  if (call.noInline() || (!isAskedFor && !isWelcome(callee))) return false;
  const size_t size = opCount(callee);
  const bool isFree = isAskedFor || ll::FuncOp(callee).alwaysInline() || willMove(callee);
  if (size > budget) { // Or LLVM's back ends would do as asked, without a budget.
    call.setAlwaysInline(false);
    ll::FuncOp(callee).setAlwaysInline(false);
    return false;
  }
  if ((!isFree && size > largestCallee * module.level) || !canInline(op, callee)) return false;
  budget -= size;
  return true;
}

bool Inliner::inlineCalls(FunctionState& caller) {
  Body& body = caller.body;
  CallInliner inliner(caller);
  bool changed = false;
  // Inlined blocks join the end of the list, where their own calls are met in turn.
  for (size_t i = 0; i < caller.region.blocks().size(); ++i) {
    const Block block = caller.region.blocks()[i];
    if (llvm::none_of(body.ops(block), [&](Op op) { return body.node(op).opcode == ll::Call; })) continue;
    Builder builder(body, block);
    for (const Op id : body.takeOps(block)) {
      const OpRef op = body[id], callee = calleeName(op) ? module.symbols.find(calleeName(op)) : OpRef();
      if (!callee || !takes(op, callee)) {
        builder.keep(id);
        continue;
      }
      inliner.inlineCall(builder, op, callee);
      changed = true;
    }
  }
  if (changed) inliner.finish();
  return changed;
}

void inlineCalls(ModuleState& module) {
  Inliner inliner(module);
  for (const Op id : inliner.order()) {
    const OpRef function = (*module.op.region().body)[id];
    if (!isOptimizable(function) || inliner.willMove(function)) continue;
    FunctionState caller(module, function);
    inliner.inlineCalls(caller);
  }
}

} // namespace skerry
