#include "analysis/symbol_graph.h"

#include "analysis/functions.h"
#include "ir/walk.h"

namespace skerry {
namespace {

bool mayReferToSymbols(OpRef op) {
  if (op.regionCount() != 0) return true;
  return op.attrs().stored &&
         (op.def().verifySymbols != nullptr || op.discardableAttrs() || op.is(pseudo::Unregistered));
}

} // namespace

SymbolGraph::SymbolGraph(OpRef module, const Symbols& symbols, function_ref<bool(OpRef)> isRoot)
    : body(*module.region().body), symbols(symbols), nodes(body.nodeCount()) {
  addReferences(module.attrs().stored);
  while (!pending.empty()) search(pending.pop_back_val());
  forEachOp(module.region(), [&](OpRef op) {
    if (isRoot(op)) search(op.id());
  });
}

void SymbolGraph::addReferences(Attr root) {
  SmallVector<Attr, 16> attrs{root};
  while (!attrs.empty()) {
    const Attr attr = attrs.pop_back_val();
    if (!attr || attr.isType() || attr.depth() == 0) continue;
    if (!attr.is(kind::SymbolRef)) {
      // Only large nodes are worth remembering. One that was seen before has had its symbols reached.
      if (attr.depth() <= 3 || seen.insert(attr).second) llvm::append_range(attrs, attr.children());
    } else if (const OpRef target = symbols.find(attr.child(0))) {
      nodes[target.id()].isAddressTaken = true;
      innerNames.insert_range(attr.children().drop_front());
      pending.push_back(target.id());
    }
  }
}

void SymbolGraph::addReferences(OpRef op) {
  const Attr name = calleeName(op);
  if (const OpRef callee = name ? symbols.find(name) : OpRef()) {
    ++nodes[callee.id()].calls;
    pending.push_back(callee.id());
  }
  addReferences(name ? op.discardableAttrs() : op.attrs().stored);
  for (unsigned i = 0; i < op.regionCount(); ++i)
    forEachOp(op.region(i), [&](OpRef inner) {
      if (mayReferToSymbols(inner)) addReferences(inner);
    });
}

/// Tarjan's algorithm for strongly connected components, with an explicit stack.
void SymbolGraph::search(Op root) {
  SmallVector<std::pair<Op, size_t>, 16> path; // Each op, and where its references start in `pending`.
  const auto enter = [&](Op op) {
    nodes[op].number = nodes[op].lowest = ++count;
    nodes[op].isOpen = true;
    open.push_back(op);
    path.emplace_back(op, pending.size());
    addReferences(body[op]);
  };
  if (nodes[root].number == 0) enter(root);
  while (!path.empty()) {
    const auto [op, start] = path.back();
    if (pending.size() == start) {
      path.pop_back();
      close(op);
    } else if (const Op target = pending.back(); nodes[target].number == 0) {
      enter(target);
    } else {
      pending.pop_back();
      if (!nodes[target].isOpen) continue;
      nodes[op].lowest = std::min(nodes[op].lowest, nodes[target].lowest);
      nodes[op].isInCycle = true;
    }
  }
}

void SymbolGraph::close(Op op) {
  order.push_back(op);
  if (nodes[op].lowest != nodes[op].number) return;
  while (nodes[op].isOpen) nodes[open.pop_back_val()].isOpen = false;
}

} // namespace skerry
