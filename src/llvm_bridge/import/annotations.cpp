// Hands LLVM's attributes and metadata to the rules.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"
#include "support/limits.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace skerry::importing {
namespace {

using llvm::LLVMContext;

Attr rangeAttr(Context& context, const llvm::ConstantRange& range) {
  const Type type = integerType(context, range.getBitWidth());
  return ll::ConstantRangeAttr::get(context, integerAttr(context, type, range.getLower()),
                                    integerAttr(context, type, range.getUpper()));
}

} // namespace

SmallVector<RawAttribute, 8> Importer::rawAttributes(llvm::AttributeSet set) {
  SmallVector<RawAttribute, 8> raw;
  for (const llvm::Attribute attribute : set) {
    if (attribute.isStringAttribute()) {
      raw.push_back({.name = attribute.getKindAsString(), .text = attribute.getValueAsString()});
      continue;
    }
    RawAttribute& added = raw.emplace_back(RawAttribute{attribute.getKindAsEnum()});
    if (attribute.isIntAttribute()) added.number = attribute.getValueAsInt();
    if (attribute.isTypeAttribute()) added.value = type(attribute.getValueAsType());
    if (attribute.isConstantRangeAttribute()) added.value = rangeAttr(context, attribute.getRange());
  }
  return raw;
}

void Importer::addParameterSets(llvm::AttributeList list, ArrayRef<unsigned> parameters, OpState& state) {
  const auto dictionary = [&](llvm::AttributeSet set) {
    Attr& known = parameterSets[set];
    return known ? known : known = parameterDictionary(rawAttributes(set));
  };
  SmallVector<Attr, 8> dictionaries;
  for (const unsigned i : parameters) dictionaries.push_back(dictionary(list.getParamAttrs(i)));
  addParameterAttrs(dictionaries, dictionary(list.getRetAttrs()), state);
}

void Importer::startFunction(const llvm::Function& function, OpState& state) {
  const llvm::AttributeList list = function.getAttributes();
  const auto [known, isNew] = functionSets.try_emplace(list.getFnAttrs());
  if (isNew) {
    addFunctionAttrs(rawAttributes(list.getFnAttrs()), state.attrs);
    known->second = state.attrs.finish();
  }
  state.attrs = AttrDraft(context, ll::Func, known->second);
  addParameterSets(list, llvm::to_vector<8>(llvm::seq<unsigned>(function.arg_size())), state);
  currentFunction = &function;
  mentioned.reset();
}

void Importer::addCallAttrs(const llvm::CallBase& call, OpState& state) {
  const llvm::AttributeList list = call.getAttributes();
  const OpDef& def = opDef(state.opcode);
  const bool isIntrinsicOp = !def.has(CallLike) && state.opcode != ll::CallIntrinsic && !call.isInlineAsm();
  if (def.field(Common::ArgAttrs) >= 0) {
    // An intrinsic's op lists its operands' attributes, which are those of the first arguments.
    SmallVector<unsigned, 8> parameters;
    for (const llvm::Use& argument : call.args())
      if (!argument->getType()->isMetadataTy() && (!isIntrinsicOp || parameters.size() < state.operands.size()))
        parameters.push_back(argument.getOperandNo());
    addParameterSets(list, parameters, state);
  }
  if (def.field(Common::Range) >= 0 && list.hasRetAttr(llvm::Attribute::Range))
    state.attrs.set(def.field(Common::Range), rangeAttr(context, list.getRetAttr(llvm::Attribute::Range).getRange()));
  if (!isIntrinsicOp) addCallSiteAttrs(rawAttributes(list.getFnAttrs()), state);
}

uint64_t Importer::callingConvention(unsigned number) const {
  if (!ll::cConvDef.isValid(number)) fail(here, "cannot import calling convention {}", number);
  return number;
}

Attr Importer::plainMetadata(const llvm::Metadata* metadata, bool allowsLocations, unsigned depth) {
  if (!metadata) return unitAttr;
  if (const auto* text = dyn_cast<llvm::MDString>(metadata)) return string(text->getString());
  if (const auto* constant = llvm::mdconst::dyn_extract<llvm::Constant>(metadata)) {
    if (const auto* global = dyn_cast<llvm::GlobalValue>(constant)) return symbolRef(*global);
    if (isa<llvm::UndefValue>(constant)) return type(constant->getType());
    return constant->getType()->isIntegerTy() || constant->getType()->isIEEELikeFPTy() ? constantAttr(*constant)
                                                                                       : Attr();
  }
  if (const auto* location = dyn_cast<llvm::DILocation>(metadata); location && allowsLocations)
    return debugLocation(*location);
  const auto* tuple = dyn_cast<llvm::MDTuple>(metadata);
  if (!tuple || depth > limits::nesting / 4) return {};
  // A node gives null while it is being converted, which cuts cycles.
  if (const auto [known, isNew] = plainNodes.try_emplace(tuple); !isNew) return known->second;
  SmallVector<Attr, 8> operands;
  for (const llvm::Metadata* operand : tuple->operands()) {
    const bool isItself = operand == tuple && operands.empty();
    if (!operands.emplace_back(isItself ? extensions::itself : plainMetadata(operand, allowsLocations, depth + 1)))
      return {};
  }
  const Attr list = arrayAttr(context, operands);
  if (list.depth() > limits::nesting && !allowsLocations) return {};
  return plainNodes[tuple] = tuple->isDistinct() ? distinctAttr(context, list) : list;
}

bool Importer::isMentioned(Attr scopeOrGroup) {
  if (!mentioned) {
    mentioned.emplace();
    for (const llvm::Instruction& instruction : llvm::instructions(*currentFunction))
      for (const unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_access_group})
        if (const Attr node = plainMetadata(instruction.getMetadata(kind)); node && mentioned->insert(node).second)
          mentioned->insert_range(node.children());
  }
  return mentioned->contains(scopeOrGroup);
}

void Importer::addAttached(ArrayRef<std::pair<unsigned, llvm::MDNode*>> attached, OpState& state) {
  SmallVector<Attachment, 4> attachments;
  SmallVector<Attr, 1> debugVariables;
  for (const auto& [kind, node] : attached) {
    if (kind >= metadataKinds.size()) source.getMDKindNames(metadataKinds);
    if (kind != LLVMContext::MD_dbg)
      attachments.push_back({metadataKinds[kind], plainMetadata(node, kind == LLVMContext::MD_loop)});
    else if (const Attr variable = state.opcode == ll::Global ? debugNode(node) : Attr())
      debugVariables.push_back(variable);
  }
  if (!debugVariables.empty()) state.attrs.set(ll::GlobalOp::Field::dbgExprs, arrayAttr(context, debugVariables));
  addMetadata(attachments, state);
}

void Importer::importModuleMetadata() {
  ModuleFacts facts{source.getDataLayoutStr(), source.getTargetTriple().str(), source.getModuleInlineAsm()};
  for (const llvm::NamedMDNode& named : source.named_metadata())
    if (named.getName() != "llvm.dbg.cu")
      for (const llvm::MDNode* node : named.operands()) facts.named.push_back({named.getName(), plainMetadata(node)});
  describeModule(facts);
}

} // namespace skerry::importing
