#include "passes/mlir/op_facts.h"

#include "analysis/symbol_graph.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/constructs.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/symbol_table.h"

namespace skerry::mlir {
namespace {

/// MLIR believes `has_side_effects` alone, and so drops assembly that writes memory and merges loads across stores.
Behaviour behaviourOfAssembly(ll::InlineAsmOp assembly) {
  const std::string_view constraints = assembly.constraints().bytes();
  if (assembly.hasSideEffects() || constraints.find("{memory}") != std::string_view::npos ||
      constraints.find("=*") != std::string_view::npos)
    return Behaviour::Writes;
  const auto isPointer = [&](Value operand) { return ll::isPointer(scalarType(assembly.body().type(operand))); };
  return llvm::any_of(OpRef(assembly).operands(), isPointer) ? Behaviour::Reads : Behaviour::Pure;
}

std::string_view visibilityOf(OpRef symbol) {
  const Attr stated = symbol.attr("sym_visibility");
  return stated.is(kind::String) ? stated.bytes() : "public";
}

/// Nothing outside the root can see into a table that `isHidden`. The root itself names `named` in it, or further in.
void visitTable(OpRef table, bool isHidden, const DenseSet<Attr>& named, function_ref<void(OpRef, IsInternal)> visit) {
  if (table.region().empty() || table.is(ll::Comdat)) return;
  isHidden |= !symbolName(table) || visibilityOf(table) == "private";
  visit(table, [&](OpRef symbol) {
    const std::string_view visibility = visibilityOf(symbol);
    return (isHidden ? visibility != "public" : visibility == "private") && !named.contains(symbolName(symbol));
  });
  std::optional<DenseSet<Attr>> namedInside;
  forEachOpInScope(table, [&](OpRef inner) {
    if (!inner.has(SymbolTable) || inner.is(ll::Comdat)) return;
    if (!namedInside) {
      const Symbols symbols(table);
      namedInside.emplace(SymbolGraph(table, symbols, [](OpRef) { return true; }).nestedNames()).insert_range(named);
    }
    visitTable(inner, isHidden, *namedInside, visit);
  });
}

} // namespace

Behaviour behaviourOfImpure(OpRef op) {
  if (op.is(ll::Load)) return ll::isOrdered(op) ? Behaviour::Writes : Behaviour::Reads;
  if (op.is(ll::InlineAsm)) return behaviourOfAssembly(ll::InlineAsmOp(op));
  // MLIR knows nothing of the effects of SPIR-V's loads and variables.
  if (isSpirv(op) || op.has(Writes | Convergent | Terminator | Symbol) || op.is(pseudo::Unregistered) ||
      op.regionCount() != 0)
    return Behaviour::Writes;
  return op.has(Allocates) ? Behaviour::Allocates : Behaviour::Reads;
}

bool commutes(OpRef op) {
  return dialectOf(op.opcode()) == Dialect::llvm ? op.is(ll::Add) || op.is(ll::Mul) : op.has(Commutative);
}

bool isSealed(OpRef op) { return op.is(spirv::SpecConstantOperation); }

bool isConstruct(RegionRef region) {
  const Op holder = region.body->data(region.id).parent;
  return holder && spirv::isConstruct((*region.body)[holder]);
}

Block hiddenTargetOf(OpRef op) {
  const bool leaves = op.is(spirv::LoopBreak) || op.is(spirv::LoopContinue) || op.is(spirv::SwitchBreak);
  return leaves ? spirv::targetOf(op) : Block();
}

bool hasHiddenEdges(RegionRef region) {
  bool found = false;
  if (isConstruct(region))
    forEachOpInScope((*region.body)[region.body->data(region.id).parent], [&](OpRef op) {
      const Block target = hiddenTargetOf(op);
      found |= target && region.body->data(target).region == region.id;
    });
  return found;
}

void forEachScope(OpRef root, function_ref<void(OpRef, Body&)> visit) {
  if (root.regionCount() == 0) return;
  Body& body = *root.region().body;
  if (body.hasInnerBodies())
    forEachOpInScope(root, [&](OpRef op) {
      if (op.has(Isolated)) forEachScope(op, visit);
    });
  if (body.blockCount() != 0) visit(root, body);
}

void forEachRegion(OpRef scope, function_ref<void(RegionRef)> visit) {
  for (unsigned i = 0; i < scope.regionCount(); ++i) {
    if (scope.region(i).empty()) continue;
    visit(scope.region(i));
    if (scope.region(i).blocks().size() == scope.region(i).body->blockCount()) continue;
    forEachOp(scope.region(i), [&](OpRef op) {
      if (op.regionCount() != 0 && !op.has(Isolated)) forEachRegion(op, visit);
    });
  }
}

void forEachSymbolTable(OpRef root, function_ref<void(OpRef, IsInternal)> visit) {
  if (root.has(SymbolTable)) visitTable(root, !root.parent(), {}, visit);
}

} // namespace skerry::mlir
