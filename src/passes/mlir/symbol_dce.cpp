// symbol-dce: removes the symbols that are not public and that nothing live refers to.
#include "analysis/symbol_graph.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

/// Outer tables go first, so that their dead symbols keep no inner one alive.
void eliminateIn(OpRef table, bool isHidden, const DenseSet<Attr>& namedFromOutside) {
  if (table.region().empty()) return;
  const Symbols symbols(table);
  const SymbolGraph graph(table, symbols, [&](OpRef op) {
    const Attr name = op.has(Symbol) ? symbolName(op) : Attr();
    return !name || !isInternalSymbol(op, isHidden) || namedFromOutside.contains(name);
  });
  Body& body = *table.region().body;
  forEachOp(table.region(), [&](OpRef op) {
    if (!graph.isReached(op)) body.erase(op.id());
  });
  body.settle();
  DenseSet<Attr> named = graph.nestedNames();
  named.insert_range(namedFromOutside);
  forEachOpInScope(table, [&](OpRef op) {
    if (op.has(SymbolTable)) eliminateIn(op, isHiddenTable(op, isHidden), named);
  });
}

} // namespace

void eliminateUnusedSymbols(OpRef root) {
  if (!root.has(SymbolTable)) fail(root, "is no symbol table, so symbol-dce cannot run on it");
  eliminateIn(root, isHiddenTable(root, false), {});
}

} // namespace skerry::mlir
