// symbol-dce: removes the symbols that are not public and that nothing live refers to.
#include "analysis/symbol_graph.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

void eliminateIn(OpRef table, IsInternal isInternal) {
  const Symbols symbols(table);
  const SymbolGraph graph(table, symbols,
                          [&](OpRef op) { return !op.has(Symbol) || !symbolName(op) || !isInternal(op); });
  Body& body = *table.region().body;
  forEachOp(table.region(), [&](OpRef op) {
    if (!graph.isReached(op)) body.erase(op.id());
  });
  body.settle();
}

} // namespace

void eliminateUnusedSymbols(OpRef root) {
  if (!root.has(SymbolTable)) fail(root, "is no symbol table, so symbol-dce cannot run on it");
  forEachSymbolTable(root, eliminateIn);
}

} // namespace skerry::mlir
