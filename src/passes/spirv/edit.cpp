#include "passes/spirv/edit.h"

#include "dialects/spirv/availability.h"
#include "dialects/spirv/verify.h"
#include "ir/replace_ops.h"
#include "ir/rewrite_attrs.h"
#include "passes/mlir/op_facts.h"

#include <llvm/ADT/SetVector.h>

namespace skerry::spirv {
namespace {

class SymbolRedirector {
public:
  SymbolRedirector(Context& context, const DenseMap<Attr, Attr>& names)
      : context(context), names(names), rewrite(context, [this](Attr node) { return replacementOf(node); }) {}

  void visit(OpRef op) {
    op.node().storedAttrs = apply(op.node().storedAttrs);
    for (unsigned i = 0; i < op.resultCount(); ++i) retype(op.body(), op.result(i));
    for (unsigned i = 0; i < op.regionCount(); ++i)
      for (const Block block : op.region(i).blocks())
        for (const Value argument : op.region(i).body->arguments(block)) retype(*op.region(i).body, argument);
    // Two variables of an interface may have become one.
    if (const auto entry = op.as<EntryPointOp>()) {
      const ArrayRef<Attr> listed = entry.interface().children();
      entry.setInterface(arrayAttr(context, llvm::SetVector<Attr>(listed.begin(), listed.end()).getArrayRef()));
    }
  }

private:
  void retype(Body& body, Value value) { body.node(value).type = apply(body.type(value)).asType(); }

  Attr apply(Attr attr) {
    const Attr result = rewrite(attr);
    while (!incomplete.empty()) {
      const auto [original, copy] = incomplete.pop_back_val();
      Context::complete(copy, rewrite(original.child(0)));
    }
    return result;
  }

  Attr replacementOf(Attr node) {
    if (node.is(kind::SymbolRef))
      return isRedirected(node) ? symbolRefAttr(context, names.lookup(node.child(0))) : node;
    if (!node.is(TypeStruct) || !node.isNamed() || !holdsRedirected(node)) return {};
    // A named struct cannot change, so a copy takes its place.
    Attr copy;
    for (unsigned suffix = 1; !copy || copy.child(0) || llvm::is_contained(llvm::make_second_range(incomplete), copy);)
      copy = namedStructType(context, format("{}_{}", node.bytes(), suffix++));
    incomplete.emplace_back(node, copy);
    return copy;
  }

  bool isRedirected(Attr reference) const { return names.contains(reference.child(0)); }

  bool holdsRedirected(Attr type) const {
    llvm::SetVector<Attr> reached;
    reached.insert(type);
    for (size_t i = 0; i < reached.size(); ++i) {
      const Attr node = reached[i];
      if (node.is(kind::SymbolRef) && isRedirected(node)) return true;
      for (const Attr child : node.children())
        if (child) reached.insert(child);
    }
    return false;
  }

  Context& context;
  const DenseMap<Attr, Attr>& names;
  AttrRewriter rewrite;
  SmallVector<std::pair<Attr, Attr>, 2> incomplete;
};

} // namespace

Lanes lanesOf(Attr value, Type type) {
  const Type component = componentType(type);
  if (!value || !isInteger(component) || bitWidth(component) - 1 >= 64 || typeOf(value) != type) return {};
  if (value.is(kind::Integer)) return {bitsOf(value).getZExtValue()};
  if (!value.is(kind::DenseElements)) return {};
  Lanes lanes(isSplat(value) ? 1 : elementCount(type));
  for (const auto [index, lane] : llvm::enumerate(lanes)) lane = elementBits(value, index).getZExtValue();
  return lanes;
}

Attr attrOfLanes(Context& context, Type type, ArrayRef<uint64_t> lanes) {
  SmallVector<Attr, 4> elements;
  for (const uint64_t lane : lanes)
    elements.push_back(integerAttr(context, componentType(type), static_cast<int64_t>(lane)));
  return isInteger(type) ? elements.front() : denseElementsAttr(context, type, elements);
}

Value constantOfLanes(Builder& builder, Type type, ArrayRef<uint64_t> lanes) {
  return emitWith(builder, Constant, type, {}, attrOfLanes(builder.context(), type, lanes));
}

Value emitWith(Builder& builder, Opcode opcode, Type type, ArrayRef<Value> operands, Attr attr) {
  AttrDraft draft(builder.context(), opcode);
  draft.set(0U, attr);
  return builder.add(opcode, type, operands, draft.finish()).result();
}

Attr indexList(Context& context, ArrayRef<int32_t> indices) {
  SmallVector<Attr, 4> elements;
  for (const int32_t index : indices) elements.push_back(integerAttr(context, types::i32, index));
  return arrayAttr(context, elements);
}

Type typeOfChain(Body& body, Type pointer, ArrayRef<Value> indices) {
  Type type = pointeeOf(pointer);
  for (const Value index : indices) {
    const std::optional<uint64_t> member = type.is(TypeStruct) ? constantInteger(body, index) : 0;
    if (!member) return {};
    type = memberType(type, *member);
  }
  return pointerType(body.context(), type, storageClassOf(pointer));
}

Value accessChain(Builder& builder, Value base, ArrayRef<Value> indices) {
  SmallVector<Value, 4> operands{base};
  llvm::append_range(operands, indices);
  return builder.emit(AccessChain, typeOfChain(builder.body, builder.body.type(base), indices), operands);
}

void replaceEverywhere(OpRef root, function_ref<bool(OpRef)> isCandidate, function_ref<bool(Builder&, OpRef)> replace) {
  mlir::forEachScope(root, [&](OpRef scope, Body& body) {
    mlir::forEachRegion(scope, [&](RegionRef region) { offerOps(region, isCandidate, replace); });
    body.settle();
  });
}

TargetEnvAttr requireTargetEnv(OpRef module) {
  const TargetEnvAttr target = findTargetEnv(module);
  if (!target) fail(module, "needs the attribute 'spirv.target_env', on itself or on an op around it");
  return target;
}

Attr interfaceOf(OpRef function, const Symbols& symbols, Version version, ArrayRef<Attr> listed) {
  llvm::SetVector<Attr> variables(listed.begin(), listed.end()), functions;
  functions.insert(symbolName(function));
  for (size_t i = 0; i < functions.size(); ++i)
    walk(symbols.find(functions[i]), [&](OpRef op) {
      if (op.is(FunctionCall)) functions.insert(leafName(op.attr(Common::Callee)));
      if (!op.is(AddressOf)) return;
      const StorageClass storage = storageClassOf(op.resultType());
      if (version >= Version::v1_4 || storage == StorageClass::Input || storage == StorageClass::Output)
        variables.insert(AddressOfOp(op).variable());
    });
  return arrayAttr(function.context(), variables.getArrayRef());
}

void redirectSymbols(OpRef module, const DenseMap<Attr, Attr>& names) {
  if (names.empty()) return;
  SymbolRedirector redirector(module.context(), names);
  walk(module, [&](OpRef op) { redirector.visit(op); });
}

} // namespace skerry::spirv
