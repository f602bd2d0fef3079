#include "llvm_bridge/import/debug_nodes.h"

#include "dialects/llvm/debug_info.ops.h"
#include "llvm_bridge/import/importer.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace skerry::importing {
namespace {

using enum DebugNode::Need;
using llvm::Metadata;

/// Fills in a node's parameters in the order of its row.
class Describer {
public:
  Describer(Importer& importer, DebugNode& node) : importer(importer), node(node) {}

  Describer& start(Kind kind) {
    node.kind = kind;
    node.draft.emplace(importer.context, kind);
    return *this;
  }
  Describer& attr(Attr value) {
    draft().set(field++, value);
    return *this;
  }
  Describer& skip() { return attr({}); }
  Describer& number(uint64_t value) {
    draft().setNumber(field++, value);
    return *this;
  }
  Describer& text(llvm::StringRef value) { return attr(importer.string(value)); }
  Describer& name(const llvm::MDString* value) { return value ? text(value->getString()) : skip(); }
  Describer& identity(const llvm::MDNode& source) {
    Attr& id = importer.debugIdentities[&source];
    return attr(id || !source.isDistinct() ? id : id = distinctAttr(importer.context));
  }
  Describer& refer(const Metadata* target, DebugNode::Need need = Optional) {
    if (const auto* targetNode = dyn_cast_if_present<llvm::MDNode>(target))
      node.references.push_back({targetNode, field, need, false});
    return skip();
  }
  /// An integer, an expression or a variable.
  Describer& bound(const Metadata* value) {
    const auto* constant = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(value);
    return constant ? attr(integerAttr(importer.context, types::i64, constant->getSExtValue())) : refer(value);
  }
  Describer& list(const Metadata* tuple, DebugNode::Need need = Optional) {
    const auto* elements = dyn_cast_if_present<llvm::MDTuple>(tuple);
    for (unsigned i = 0; elements && i < elements->getNumOperands(); ++i) {
      if (const auto* target = dyn_cast_if_present<llvm::MDNode>(elements->getOperand(i)))
        node.references.push_back({target, field, need, true});
      else if (node.kind == ll::DISubroutineType)
        node.nullTypes.push_back(i);
    }
    return skip();
  }

private:
  NodeDraft& draft() { return *node.draft; } // NOLINT(bugprone-unchecked-optional-access)

  Importer& importer;
  DebugNode& node;
  unsigned field = 0;
};

Attr expressionOperations(Context& context, const llvm::DIExpression& expression) {
  using Field = ll::DIExpressionElemAttr::Field;
  SmallVector<Attr, 4> operations;
  for (const auto& operation : expression.expr_ops()) {
    const SmallVector<int64_t, 2> arguments(operation.get() + 1, operation.get() + operation.getSize());
    NodeDraft element(context, ll::DIExpressionElem);
    element.setNumber(Field::opcode, operation.getOp()).set(Field::arguments, denseArrayAttr(context, arguments));
    operations.push_back(element.finish());
  }
  return arrayAttr(context, operations);
}

/// A size may be a variable or an expression, which the dialect cannot hold.
uint64_t sizeIn(const Metadata* size) {
  const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(size);
  return number ? number->getLimitedValue() : 0;
}

void describeType(Describer& to, const llvm::MDNode& node, bool dropsMembers) {
  if (const auto* type = dyn_cast<llvm::DIBasicType>(&node)) {
    to.start(ll::DIBasicType).number(type->getTag()).text(type->getName()).number(sizeIn(type->getRawSizeInBits()));
    to.number(type->getEncoding());
  } else if (const auto* type = dyn_cast<llvm::DIStringType>(&node)) {
    to.start(ll::DIStringType).number(type->getTag()).name(type->getRawName()).number(sizeIn(type->getRawSizeInBits()));
    to.number(type->getAlignInBits()).refer(type->getRawStringLength()).refer(type->getRawStringLengthExp());
    to.refer(type->getRawStringLocationExp()).number(type->getEncoding());
  } else if (const auto* type = dyn_cast<llvm::DIDerivedType>(&node)) {
    to.start(ll::DIDerivedType).number(type->getTag()).name(type->getRawName()).refer(type->getRawBaseType(), Vital);
    to.number(sizeIn(type->getRawSizeInBits()))
        .number(type->getAlignInBits())
        .number(sizeIn(type->getRawOffsetInBits()));
    const std::optional<unsigned> space = type->getDWARFAddressSpace();
    (space ? to.number(*space) : to.skip()).refer(dyn_cast_if_present<llvm::DINode>(type->getExtraData()));
  } else if (const auto* type = dyn_cast<llvm::DICompositeType>(&node)) {
    const bool isArray = type->getTag() == llvm::dwarf::DW_TAG_array_type;
    const auto expression = [](const Metadata* value) { return dyn_cast_if_present<llvm::DIExpression>(value); };
    to.start(ll::DICompositeType).skip().skip().number(type->getTag()).name(type->getRawName());
    to.refer(type->getRawFile()).number(type->getLine()).refer(type->getRawScope());
    to.refer(type->getRawBaseType(), isArray ? Vital : Optional).number(type->getFlags());
    to.number(sizeIn(type->getRawSizeInBits())).number(type->getAlignInBits());
    to.refer(expression(type->getRawDataLocation())).refer(expression(type->getRawRank()));
    to.refer(expression(type->getRawAllocated())).refer(expression(type->getRawAssociated()));
    to.list(dropsMembers && !type->isVector() ? nullptr : type->getRawElements());
  } else if (const auto* type = dyn_cast<llvm::DISubroutineType>(&node)) {
    to.start(ll::DISubroutineType).number(type->getCC()).list(type->getRawTypeArray(), Vital);
  }
}

/// DWARF 6 gives a name and a version, and the dialect only the older code.
uint64_t languageCode(llvm::DISourceLanguageName language) {
  if (!language.hasVersionedName()) return language.getName();
  const auto name = static_cast<llvm::dwarf::SourceLanguageName>(language.getName());
  return llvm::dwarf::toDW_LANG(name, language.getVersion()).value_or(llvm::dwarf::DW_LANG_C);
}

void describeScope(Describer& to, const llvm::MDNode& node) {
  if (const auto* file = dyn_cast<llvm::DIFile>(&node)) {
    to.start(ll::DIFile).text(file->getFilename()).text(file->getDirectory());
  } else if (const auto* unit = dyn_cast<llvm::DICompileUnit>(&node)) {
    to.start(ll::DICompileUnit).identity(node);
    to.number(languageCode(unit->getSourceLanguage()));
    to.refer(unit->getRawFile()).name(unit->getRawProducer()).number(unit->isOptimized() ? 1 : 0);
    to.number(unit->getEmissionKind()).number(static_cast<uint64_t>(unit->getNameTableKind()));
    to.name(unit->getRawSplitDebugFilename());
  } else if (const auto* function = dyn_cast<llvm::DISubprogram>(&node)) {
    to.start(ll::DISubprogram).skip().skip().identity(node).refer(function->getRawUnit());
    to.refer(function->getRawScope(), Vital).name(function->getRawName()).name(function->getRawLinkageName());
    to.refer(function->getRawFile()).number(function->getLine()).number(function->getScopeLine());
    to.number(function->getSPFlags()).refer(function->getRawType(), Vital).list(function->getRawRetainedNodes());
    to.list(function->getRawAnnotations());
  } else if (const auto* block = dyn_cast<llvm::DILexicalBlock>(&node)) {
    to.start(ll::DILexicalBlock).refer(block->getRawScope()).refer(block->getRawFile()).number(block->getLine());
    to.number(block->getColumn());
  } else if (const auto* block = dyn_cast<llvm::DILexicalBlockFile>(&node)) {
    to.start(ll::DILexicalBlockFile).refer(block->getRawScope()).refer(block->getRawFile());
    to.number(block->getDiscriminator());
  } else if (const auto* module = dyn_cast<llvm::DIModule>(&node)) {
    to.start(ll::DIModule).refer(module->getRawFile()).refer(module->getRawScope()).name(module->getRawName());
    to.name(module->getRawConfigurationMacros()).name(module->getRawIncludePath()).name(module->getRawAPINotesFile());
    to.number(module->getLineNo()).number(module->getIsDecl() ? 1 : 0);
  } else if (const auto* space = dyn_cast<llvm::DINamespace>(&node)) {
    to.start(ll::DINamespace).name(space->getRawName()).refer(space->getRawScope());
    to.number(space->getExportSymbols() ? 1 : 0);
  } else if (const auto* common = dyn_cast<llvm::DICommonBlock>(&node)) {
    to.start(ll::DICommonBlock).refer(common->getRawScope()).refer(common->getRawDecl()).text(common->getName());
    to.refer(common->getRawFile()).number(common->getLineNo());
  }
}

template <class Range>
void describeRange(Describer& to, const Range& range) {
  to.bound(range.getRawCountNode()).bound(range.getRawLowerBound()).bound(range.getRawUpperBound());
  to.bound(range.getRawStride());
}

void describeEntity(Describer& to, Context& context, const llvm::MDNode& node) {
  if (const auto* variable = dyn_cast<llvm::DILocalVariable>(&node)) {
    to.start(ll::DILocalVariable).refer(variable->getRawScope()).name(variable->getRawName());
    to.refer(variable->getRawFile()).number(variable->getLine()).number(variable->getArg());
    to.number(variable->getAlignInBits()).refer(variable->getRawType()).number(variable->getFlags());
  } else if (const auto* variable = dyn_cast<llvm::DIGlobalVariable>(&node)) {
    to.start(ll::DIGlobalVariable).refer(variable->getRawScope()).name(variable->getRawName());
    to.name(variable->getRawLinkageName()).refer(variable->getRawFile()).number(variable->getLine());
    to.refer(variable->getRawType()).number(variable->isLocalToUnit() ? 1 : 0).number(variable->isDefinition() ? 1 : 0);
    to.number(variable->getAlignInBits());
  } else if (const auto* pair = dyn_cast<llvm::DIGlobalVariableExpression>(&node)) {
    to.start(ll::DIGlobalVariableExpression).refer(pair->getRawVariable()).refer(pair->getRawExpression());
  } else if (const auto* expression = dyn_cast<llvm::DIExpression>(&node)) {
    to.start(ll::DIExpression).attr(expressionOperations(context, *expression));
  } else if (const auto* label = dyn_cast<llvm::DILabel>(&node)) {
    to.start(ll::DILabel).refer(label->getRawScope()).name(label->getRawName()).refer(label->getRawFile());
    to.number(label->getLine());
  } else if (const auto* entity = dyn_cast<llvm::DIImportedEntity>(&node)) {
    to.start(ll::DIImportedEntity).number(entity->getTag()).refer(entity->getRawScope()).refer(entity->getRawEntity());
    to.refer(entity->getRawFile()).number(entity->getLine()).name(entity->getRawName()).list(entity->getRawElements());
  } else if (const auto* range = dyn_cast<llvm::DISubrange>(&node)) {
    describeRange(to.start(ll::DISubrange), *range);
  } else if (const auto* range = dyn_cast<llvm::DIGenericSubrange>(&node)) {
    describeRange(to.start(ll::DIGenericSubrange), *range);
  } else if (isa<llvm::MDTuple>(node) && node.getNumOperands() == 2) {
    to.start(ll::DIAnnotation).name(dyn_cast_if_present<llvm::MDString>(node.getOperand(0)));
    to.name(dyn_cast_if_present<llvm::MDString>(node.getOperand(1)));
  }
}

/// Leaves out the optional parameters that their row does not allow. Null if a required one is missing.
Attr checked(Context& context, Attr node) {
  NodeDraft draft(context, node);
  bool isChanged = false;
  for (const auto [i, field] : llvm::enumerate(attrDef(node.kind()).params)) {
    if (node.child(i) ? field.shape->matches(context, node.child(i)) : field.presence != Presence::Required) continue;
    if (field.presence == Presence::Required) return {};
    draft.set(i, {});
    isChanged = true;
  }
  using Range = ll::DISubrangeAttr::Field;
  if ((node.is(ll::DISubrange) || node.is(ll::DIGenericSubrange)) && !node.child(Range::count) &&
      !node.child(Range::upperBound))
    return {};
  return isChanged ? draft.finish() : node;
}

} // namespace

DebugNode describeDebugNode(Importer& importer, const llvm::MDNode& node, bool dropsMembers) {
  DebugNode described;
  Describer to(importer, described);
  if (isa<llvm::DIType>(node))
    describeType(to, node, dropsMembers);
  else if (isa<llvm::DIScope>(node))
    describeScope(to, node);
  else
    describeEntity(to, importer.context, node);
  return described;
}

Attr finishDebugNode(Context& context, DebugNode& node, ArrayRef<Attr> targets) {
  if (!node.draft) return {};
  SmallVector<Attr, 16> elements;
  const auto finishList = [&](unsigned field) {
    for (const unsigned position : node.nullTypes)
      elements.insert(elements.begin() + position, context.intern(ll::DINullType));
    if (!llvm::is_contained(elements, Attr())) node.draft->set(field, arrayAttr(context, elements));
    elements.clear();
  };
  for (const auto [i, reference] : llvm::enumerate(node.references)) {
    if (!targets[i] && reference.need == Vital) return {};
    if (!reference.isElement) {
      node.draft->set(reference.field, targets[i]);
      continue;
    }
    elements.push_back(targets[i]);
    if (i + 1 == targets.size() || node.references[i + 1].field != reference.field) finishList(reference.field);
  }
  if (node.references.empty() && !node.nullTypes.empty()) finishList(ll::DISubroutineTypeAttr::Field::types);
  return checked(context, node.draft->finish());
}

} // namespace skerry::importing
