// The LLVM dialect's small transforms.
#include "dialects/llvm/build.h"
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "ir/rewrite_attrs.h"
#include "ir/symbol_table.h"
#include "passes/common/edit.h"
#include "passes/mlir/op_facts.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

/// A phi has one value for each predecessor, so a second edge to a block with arguments goes through a new block.
void separateEdges(RegionRef region) {
  Body& body = *region.body;
  IdMap<Block, Block> lastSource;
  for (const Block block : SmallVector<Block, 16>(region.blocks())) {
    if (body.successors(block).size() < 2) continue;
    for (Successor& edge : body.terminator(block).successors()) {
      if (body.arguments(edge.block).empty() || std::exchange(lastSource.grow(edge.block), block) != block) continue;
      edge.block = addForwardingBlock(body, edge.block, body.terminator(block).location());
      body.appendBlock(region.id, edge.block);
    }
  }
}

OpRef createComdatTable(OpRef module, Symbols& symbols, Attr name) {
  Body& body = *module.region().body;
  OpState state(module.context(), ll::Comdat, module.location());
  state.attrs.set(ll::ComdatOp::Field::symName, name);
  const RegionRef region = addRegion(state, body);
  region.body->addBlock(region.id);
  const Op table = body.create(state);
  body.insert(module.region().entry(), 0, table);
  symbols.add(body[table]);
  return body[table];
}

} // namespace

void legalizeForExport(OpRef root) {
  Context& context = root.context();
  AttrRewriter legalize(
      context, [&](Attr attr) { return attr.is(ll::DIExpression) ? ll::mergeFragments(context, attr) : Attr(); });
  walk(root, [&](OpRef op) {
    if (op.is(ll::IntrDbgValue) || op.is(ll::IntrDbgDeclare) || op.is(ll::Global))
      op.setAttrs({legalize(op.attrs().stored), op.attrs().flags});
    for (unsigned i = 0; i < op.regionCount(); ++i) separateEdges(op.region(i));
  });
}

void addComdats(OpRef module) {
  Context& context = module.context();
  SmallVector<ll::FuncOp, 8> functions;
  forEachOp(module.region(), [&](OpRef op) {
    const auto function = op.as<ll::FuncOp>();
    if (function && !function.comdat() &&
        (function.linkage() == ll::Linkage::linkonce || function.linkage() == ll::Linkage::linkonce_odr))
      functions.push_back(function);
  });
  if (functions.empty()) return;
  Symbols symbols(module);
  const Attr name = stringAttr(context, "__llvm_comdat");
  const OpRef table = symbols.find(name) ? symbols.find(name) : createComdatTable(module, symbols, name);
  if (!table.is(ll::Comdat) || table.region().empty()) fail(table, "has the name that llvm-add-comdats needs");
  const Symbols selectors(table);
  for (const ll::FuncOp function : llvm::reverse(functions)) {
    Builder builder(*table.region().body, table.region().entry(), table.location());
    OpState state = builder.state(ll::ComdatSelector);
    state.attrs.set(ll::ComdatSelectorOp::Field::symName, function.symName());
    state.attrs.setNumber(ll::ComdatSelectorOp::Field::comdat, static_cast<uint64_t>(ll::ComdatKind::any));
    if (!selectors.find(function.symName())) builder.add(state);
    function.setAttr(ll::FuncOp::Field::comdat, context.intern(kind::SymbolRef, 0, {name, function.symName()}));
  }
}

void requestCWrapper(OpRef function) { function.setAttr("llvm.emit_c_interface", unitAttr); }

void useVisibility(OpRef root, ll::Visibility visibility) {
  walk(root, [&](OpRef op) {
    const int field = op.has(Symbol) && dialectOf(op.opcode()) == Dialect::llvm ? op.def().field("visibility_") : -1;
    if (field >= 0 && op.number(field) == 0) op.setNumber(field, static_cast<uint64_t>(visibility));
  });
}

} // namespace skerry::mlir
