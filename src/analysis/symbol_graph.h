// Which of a module's symbols refer to which, starting from those that must stay.
#pragma once

#include "ir/symbol_table.h"

namespace skerry {

class SymbolGraph {
public:
  /// The walk starts at the ops directly in `module` that `isRoot`, and at the module's own attributes.
  SymbolGraph(OpRef module, const Symbols& symbols, function_ref<bool(OpRef)> isRoot);

  /// The ops that the walk reached, each after those that it refers to, but for cycles.
  ArrayRef<Op> postOrder() const { return order; }
  bool isReached(OpRef op) const { return nodes[op.id()].number != 0; }
  /// Whether it can come to refer to itself, by calls or otherwise.
  bool isInCycle(OpRef op) const { return nodes[op.id()].isInCycle; }
  /// Direct calls from what was reached.
  unsigned callCount(OpRef op) const { return nodes[op.id()].calls; }
  /// Whether anything but a direct call refers to it.
  bool isAddressTaken(OpRef op) const { return nodes[op.id()].isAddressTaken; }
  /// The names after the first in the references of what was reached: symbols of inner tables.
  const DenseSet<Attr>& nestedNames() const { return innerNames; }

private:
  struct Vertex {
    uint32_t number = 0, lowest = 0, calls = 0;
    bool isOpen = false, isInCycle = false, isAddressTaken = false;
  };

  void search(Op root);
  void close(Op op);
  void addReferences(OpRef op);
  void addReferences(Attr attr);

  Body& body;
  const Symbols& symbols;
  IdMap<Op, Vertex> nodes;
  SmallVector<Op, 16> order, open, pending;
  DenseSet<Attr> seen, innerNames;
  uint32_t count = 0;
};

} // namespace skerry
