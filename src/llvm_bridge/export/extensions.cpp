// What import keeps beyond MLIR's dialect: the attributes of llvm_bridge/extensions.h and the funclet ops.
#include "llvm_bridge/extensions.h"

#include "dialects/llvm/extensions.ops.h"
#include "llvm_bridge/export/function.h"
#include "llvm_bridge/mappings.h"
#include "support/limits.h"

namespace skerry {
namespace {

/// The entries of the dictionary that `op` has by this name.
ArrayRef<NamedAttr> dictionaryOn(OpRef op, std::string_view name) {
  const Attr dictionary = lookup(op.discardableAttrs(), name);
  if (dictionary && !dictionary.is(kind::Dictionary)) fail(op, "needs a dictionary for {}", name);
  return entries(dictionary);
}

} // namespace

llvm::Metadata* ModuleExporter::plainMetadata(Attr attr) {
  if (attr == unitAttr || attr == extensions::itself) return nullptr;
  if (attr.isType()) return llvm::ConstantAsMetadata::get(llvm::UndefValue::get(type(attr.asType())));
  if (attr.is(kind::String)) return metadata.string(attr.bytes());
  if (attr.is(kind::Integer) || attr.is(kind::Float))
    return llvm::ConstantAsMetadata::get(constant(attr, type(typeOf(attr))));
  if (!attr.is(kind::SymbolRef)) return plainNode(attr);
  llvm::GlobalValue* global = symbols.lookup(leafName(attr)).value;
  return global ? llvm::ConstantAsMetadata::get(global) : nullptr; // As LLVM leaves it once a global is deleted.
}

llvm::MDNode* ModuleExporter::plainNode(Attr attr) {
  if (llvm::MDNode* known = plainNodes.lookup(attr)) return known;
  const Attr list = attr.is(kind::Distinct) ? attr.child(0) : attr;
  if (!list.is(kind::Array) || attr.depth() > limits::nesting) fail(where, "{} cannot be a metadata node", attr);
  const auto operands = llvm::map_to_vector<8>(list.children(), [&](Attr operand) { return plainMetadata(operand); });
  if (list == attr) return plainNodes[attr] = metadata.tuple(operands);
  llvm::MDNode* node = llvm::MDTuple::getDistinct(llvmContext, operands);
  if (!operands.empty() && list.child(0) == extensions::itself) node->replaceOperandWith(0, node);
  return plainNodes[attr] = node;
}

void ModuleExporter::exportPlainNamedMetadata() {
  for (const auto& [name, nodes] : dictionaryOn(root, extensions::namedMetadata))
    for (const llvm::MDOperand& node : plainNode(nodes)->operands()) {
      if (!llvm::isa_and_present<llvm::MDNode>(node)) fail(root, "needs nodes for !{}", name.bytes());
      target.getOrInsertNamedMetadata(name.bytes())->addOperand(llvm::cast<llvm::MDNode>(node));
    }
}

void ModuleExporter::exportExtensions(OpRef op, llvm::GlobalValue& global) {
  if (!op.discardableAttrs()) return;
  if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&global))
    for (const auto& [kind, node] : dictionaryOn(op, extensions::metadata))
      object->setMetadata(kind.bytes(), plainNode(node));
  if (const Attr partition = op.attr(extensions::partition)) global.setPartition(partition.bytes());
  for (const extensions::GlobalChoice& property : extensions::globalChoices) {
    const Attr choice = op.attr(property.name);
    if (!choice) continue;
    const auto* found = llvm::find(property.choices, choice.bytes());
    if (choice.bytes().empty() || found == property.choices.end())
      fail(op, "cannot have {} = {}", property.name, choice);
    property.set(global, found - property.choices.begin());
  }
}

void ModuleExporter::exportExtensions(OpRef op, llvm::Instruction& instruction) {
  const Attr attrs = op.discardableAttrs();
  for (const auto& [kind, node] : dictionaryOn(op, extensions::metadata))
    instruction.setMetadata(kind.bytes(), plainNode(node));
  if (auto* compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction))
    compare->setSameSign(static_cast<bool>(lookup(attrs, extensions::sameSign)));
  if (const Attr flags = lookup(attrs, extensions::fastMath);
      flags.is(ll::FastMathKind) && llvm::isa<llvm::FPMathOperator>(instruction))
    instruction.setFastMathFlags(mappings::toLlvm(static_cast<ll::FastMath>(flags.value())));
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    llvm::AttrBuilder attributes(llvmContext);
    addPassthrough(lookup(attrs, extensions::passthrough), attributes);
    call->setAttributes(call->getAttributes().addFnAttributes(llvmContext, attributes));
  }
}

void FunctionExporter::insertMetadataArguments(OpRef op, SmallVectorImpl<llvm::Value*>& arguments) {
  const Attr list = lookup(op.discardableAttrs(), extensions::metadataArguments);
  for (const Attr pair : list ? list.children() : ArrayRef<Attr>()) {
    if (!pair.is(kind::Array) || pair.children().size() != 2 || !pair.child(0).is(kind::Integer) ||
        pair.child(0).value() > arguments.size())
      fail(op, "needs pairs of a position and metadata for {}", extensions::metadataArguments);
    arguments.insert(arguments.begin() + pair.child(0).value(),
                     llvm::MetadataAsValue::get(module.llvmContext, module.plainMetadata(pair.child(1))));
  }
}

llvm::Value* FunctionExporter::exportFunclet(OpRef op) {
  SmallVector<llvm::BasicBlock*, 4> targets;
  for (const Successor& edge : op.successors()) targets.push_back(blocks[edge.block]);
  llvm::Value* pad = value(op.operand(0));
  if (op.is(ll::CatchPad)) return builder.CreateCatchPad(pad, valuesOf(op.operands().drop_front()));
  if (op.is(ll::CleanupPad)) return builder.CreateCleanupPad(pad, valuesOf(op.operands().drop_front()));
  if (auto* handler = llvm::dyn_cast<llvm::CatchPadInst>(pad); handler && op.is(ll::CatchReturn))
    return builder.CreateCatchRet(handler, targets[0]);
  if (auto* cleanup = llvm::dyn_cast<llvm::CleanupPadInst>(pad);
      cleanup && op.is(ll::CleanupReturn) && targets.size() < 2)
    return builder.CreateCleanupRet(cleanup, targets.empty() ? nullptr : targets[0]);
  if (!op.is(ll::CatchSwitch) || targets.empty()) fail(op, "does not fit its pad or its destinations");
  ArrayRef<llvm::BasicBlock*> handlers = targets;
  llvm::BasicBlock* unwind = ll::CatchSwitchOp(op).unwinds() ? handlers.consume_front() : nullptr;
  llvm::CatchSwitchInst* choice = builder.CreateCatchSwitch(pad, unwind, handlers.size());
  for (llvm::BasicBlock* handler : handlers) choice->addHandler(handler);
  return choice;
}

} // namespace skerry
