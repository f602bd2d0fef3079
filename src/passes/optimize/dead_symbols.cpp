// Removes functions and variables that nothing outside the module can need.
#include "analysis/functions.h"
#include "analysis/symbol_graph.h"
#include "ir/walk.h"
#include "passes/optimize/passes.h"

namespace skerry {

bool eliminateDeadSymbols(ModuleState& module) {
  const RegionRef region = module.op.region();
  if (llvm::none_of(region.body->ops(region.entry()), [&](Op op) { return isDiscardable((*region.body)[op]); }))
    return false;
  const SymbolGraph graph(module.op, module.symbols, [](OpRef op) { return !isDiscardable(op); });
  bool changed = false;
  forEachOp(region, [&](OpRef op) {
    if (graph.isReached(op)) return;
    module.symbols.remove(symbolName(op));
    region.body->erase(op.id());
    changed = true;
  });
  region.body->settle();
  return changed;
}

} // namespace skerry
