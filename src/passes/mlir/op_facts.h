// What MLIR's passes take an op to be, and how they get around nested regions.
#pragma once

#include "ir/walk.h"

#include <llvm/ADT/Sequence.h>

namespace skerry::mlir {

/// Ordered by how little may be done with the op.
enum class Behaviour : uint8_t { Pure, Reads, Allocates, Writes };

Behaviour behaviourOfImpure(OpRef op);
inline Behaviour behaviourOf(OpRef op) {
  constexpr uint32_t impure = Reads | Writes | Allocates | Convergent | Terminator | Symbol | Isolated;
  const bool isPure = !op.has(impure) && !op.is(pseudo::Unregistered) && op.regionCount() == 0;
  return isPure ? Behaviour::Pure : behaviourOfImpure(op);
}
/// Whether it may go once its results are unused.
inline bool isRemovable(OpRef op) { return behaviourOf(op) != Behaviour::Writes; }

/// Whether MLIR knows that the order of its operands does not matter. It knows that of fewer ops than the rows do.
bool commutes(OpRef op);
/// Whether the terminator is known to pass its edges' operands, and only those, to their blocks.
inline bool isBranch(OpRef terminator) { return !terminator.is(pseudo::Unregistered); }
/// Whether nothing may move into or out of the op's regions. Any unregistered op might be isolated.
inline bool isBoundary(OpRef op) { return op.has(Isolated) || op.is(pseudo::Unregistered); }

inline bool isSpirv(OpRef op) { return dialectOf(op.opcode()) == Dialect::spirv; }
/// Whether the ops in its regions must stay as they are.
bool isSealed(OpRef op);
/// Whether the region is a selection's or a loop's, whose blocks mean something by their places.
bool isConstruct(RegionRef region);
/// The block of an outer region that a terminator goes to, though it is none of its successors; or none.
Block hiddenTargetOf(OpRef op);
/// Whether one of the region's blocks is such a target.
bool hasHiddenEdges(RegionRef region);

/// Calls `visit` on `root` and on each isolated op inside it, inner ones first, if it has regions. So each body is
/// visited once.
void forEachScope(OpRef root, function_ref<void(OpRef scope, Body& body)> visit);

/// Calls `visit` on the op's regions that have blocks, and on those nested in them within the same body. Outer ones
/// come first.
void forEachRegion(OpRef scope, function_ref<void(RegionRef)> visit);

/// Calls `visit` on each op of those regions, before the ops that it holds. It must add no op or block to them.
template <class Visit>
void forEachOpInScope(OpRef scope, Visit&& visit) {
  for (unsigned i = 0; i < scope.regionCount(); ++i) {
    Body& body = *scope.region(i).body;
    for (const Block block : scope.region(i).blocks())
      for (const Op id : body.ops(block)) {
        const OpRef op = body[id];
        visit(op);
        if (op.regionCount() != 0 && !op.has(Isolated)) forEachOpInScope(op, visit);
      }
  }
}

/// Says of a symbol whether only ops inside its table can name it.
using IsInternal = function_ref<bool(OpRef symbol)>;
/// Calls `visit` on `root`, if that is a symbol table, and then on the tables that are left inside it.
void forEachSymbolTable(OpRef root, function_ref<void(OpRef table, IsInternal)> visit);

} // namespace skerry::mlir
