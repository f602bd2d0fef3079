#include "passes/optimize/standalone.h"

#include "dialects/llvm/verify.h"
#include "ir/walk.h"
#include "passes/common/state.h"

namespace skerry {

void runOnEachModule(OpRef root, function_ref<void(ModuleState&)> pass) {
  if (!root.has(SymbolTable) || root.region().empty()) return;
  forEachOp(root.region(), [&](OpRef inner) { runOnEachModule(inner, pass); });
  ll::verifyLowerable(root);
  const TargetFacts target{.layout = ll::DataLayout::of(root)};
  ModuleState module(root, target);
  pass(module);
}

void runOnEachFunction(OpRef root, bool (*pass)(FunctionState&)) {
  runOnEachModule(root, [&](ModuleState& module) {
    forEachOp(module.op.region(), [&](OpRef op) {
      if (!isOptimizable(op)) return;
      FunctionState function(module, op);
      pass(function);
    });
  });
}

} // namespace skerry
