// spirv-rewrite-inserts and spirv-promote-to-replicated-constants: shorter ways to make a composite.
#include "passes/mlir/simplify_regions.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

namespace skerry::spirv {
namespace {

/// The insertions that set each member in turn and end in `last`, from that one back; none if there are no such.
SmallVector<OpRef, 4> wholeChainOf(OpRef last) {
  const Type type = last.resultType();
  const uint64_t count = isCooperative(type) || type.is(TypeTensor) ? 0 : memberCount(type).value_or(0);
  SmallVector<OpRef, 4> chain;
  for (OpRef link = last; chain.size() < count; link = last.body().definition(link.operand(1))) {
    const ArrayRef<Attr> indices = link.is(CompositeInsert) ? link.attr(0U).children() : ArrayRef<Attr>();
    if (indices.size() != 1 || indices.front().value() != count - 1 - chain.size()) return {};
    chain.push_back(link);
  }
  return chain;
}

/// The innermost part that a constant's value is made of alone, and whether it is there more than once.
std::pair<Attr, bool> repeatedPartOf(Context& context, Attr value) {
  bool repeats = false;
  for (; value.is(kind::Array) && !value.children().empty() && llvm::all_equal(value.children());
       value = value.child(0))
    repeats |= value.children().size() > 1;
  if (!value.is(kind::DenseElements) || !isSplat(value)) return {value, repeats};
  const Type type = typeOf(value);
  return {scalarAttr(context, elementType(type), elementBits(value, 0)), repeats || elementCount(type) != 1};
}

bool replicateValue(Builder& builder, OpRef op) {
  const auto [part, repeats] = repeatedPartOf(op.context(), ConstantOp(op).value());
  if (!repeats || part.is(kind::SymbolRef) || dialectOf(part.kind()) == Dialect::spirv) return false;
  AttrDraft draft(op.context(), EXTConstantCompositeReplicate);
  draft.set(EXTConstantCompositeReplicateOp::Field::value, part);
  draft.setDiscardable(op.discardableAttrs());
  return replaceWith(op, builder.add(EXTConstantCompositeReplicate, op.resultType(), {}, draft.finish()).result());
}

bool replicateSymbol(Builder& builder, SpecConstantCompositeOp op) {
  using Field = EXTSpecConstantCompositeReplicateOp::Field;
  const ArrayRef<Attr> constituents = op.constituents().children();
  if (constituents.size() < 2 || !llvm::all_equal(constituents)) return false;
  AttrDraft draft(op.context(), EXTSpecConstantCompositeReplicate);
  draft.set(Field::type, op.type());
  draft.set(Field::symName, op.symName());
  draft.set(Field::constituent, constituents.front());
  draft.setDiscardable(op.discardableAttrs());
  builder.add(EXTSpecConstantCompositeReplicate, {}, {}, draft.finish());
  return true;
}

} // namespace

void rewriteInserts(OpRef root) {
  DenseSet<const Node*> links;
  const auto construct = [&](Builder& builder, OpRef last) {
    SmallVector<Value, 4> members;
    for (const SmallVector<OpRef, 4> chain = wholeChainOf(last); const OpRef link : llvm::reverse(chain)) {
      members.push_back(link.operand(0));
      links.insert(&link.node());
    }
    return !members.empty() && replaceWith(last, builder.emit(CompositeConstruct, last.resultType(), members));
  };
  replaceEverywhere(root, [](OpRef op) { return op.is(CompositeInsert); }, construct);
  if (links.empty()) return;
  mlir::forEachScope(root, [&](OpRef scope, Body&) {
    mlir::removeDeadValues(scope, false, [&](OpRef op) { return links.contains(&op.node()); });
  });
}

void replicateConstants(OpRef root) {
  const auto replicate = [](Builder& builder, OpRef op) {
    return op.is(Constant) ? replicateValue(builder, op) : replicateSymbol(builder, SpecConstantCompositeOp(op));
  };
  replaceEverywhere(root, [](OpRef op) { return op.is(Constant) || op.is(SpecConstantComposite); }, replicate);
}

} // namespace skerry::spirv
