// Metadata on instructions, functions and variables: aliasing facts, loop hints, profiles, and the rest as it is.
#include "dialects/llvm/attributes.ops.h"
#include "ir/node_draft.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/importer.h"
#include "llvm_bridge/mappings.h"
#include "support/limits.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace skerry::importing {
namespace {

using llvm::LLVMContext;
using llvm::MDNode;
using llvm::Metadata;

/// One node may be read in several ways.
enum class Reading : uint8_t { Plain, TbaaType, TbaaTag, Domain, Scope, Scopes, Group, Loop };

/// Remembers what `convert` gives. A node gives null while it is being converted, and so does one that is too deep.
Attr cached(Importer& importer, const Metadata* node, Reading reading, unsigned depth, function_ref<Attr()> convert) {
  const std::pair key(node, static_cast<unsigned>(reading));
  if (depth > limits::nesting / 2) return {};
  if (const auto [entry, isNew] = importer.metadataNodes.try_emplace(key); !isNew) return entry->second;
  const Attr converted = convert();
  return importer.metadataNodes[key] = converted;
}

/// Null if `convert` gives null for any of them.
template <class Range, class Convert>
Attr arrayOf(Context& context, const Range& operands, Convert convert) {
  SmallVector<Attr, 8> elements;
  for (const Metadata* operand : operands)
    if (!elements.emplace_back(convert(operand))) return {};
  return arrayAttr(context, elements);
}

const Metadata* operandOf(const Metadata* metadata, unsigned i) {
  const auto* node = dyn_cast_if_present<MDNode>(metadata);
  return node && i < node->getNumOperands() ? node->getOperand(i).get() : nullptr;
}

Attr stringOrNull(Importer& importer, const Metadata* metadata) {
  const auto* text = dyn_cast_if_present<llvm::MDString>(metadata);
  return text ? importer.string(text->getString()) : Attr();
}

// Aliasing.

/// Null for the newer format, which has sizes.
Attr tbaaType(Importer& importer, const Metadata* metadata, unsigned depth = 0) {
  const auto* node = dyn_cast_if_present<MDNode>(metadata);
  if (!node) return {};
  return cached(importer, node, Reading::TbaaType, depth, [&]() -> Attr {
    const Attr name = stringOrNull(importer, operandOf(node, 0));
    if (node->getNumOperands() < 2) return ll::TbaaRootAttr::get(importer.context, name);
    SmallVector<Attr, 8> members;
    for (unsigned i = 1; name && i < node->getNumOperands(); i += 2) {
      const Attr member = tbaaType(importer, node->getOperand(i), depth + 1);
      const std::optional<uint64_t> offset = node->getNumOperands() == 2 ? 0 : numberIn(operandOf(node, i + 1));
      if (!member || !offset) return {};
      members.push_back(NodeDraft(importer.context, ll::TbaaMember)
                            .set(ll::TbaaMemberAttr::Field::typeDesc, member)
                            .setNumber(ll::TbaaMemberAttr::Field::offset, *offset)
                            .finish());
    }
    return name ? ll::TbaaTypeDescAttr::get(importer.context, name, arrayAttr(importer.context, members)) : Attr();
  });
}

Attr tbaaTags(Importer& importer, const MDNode& node) {
  return cached(importer, &node, Reading::TbaaTag, 0, [&]() -> Attr {
    using Field = ll::TbaaTagAttr::Field;
    const Attr base = tbaaType(importer, operandOf(&node, 0)), access = tbaaType(importer, operandOf(&node, 1));
    const std::optional<uint64_t> offset = numberIn(operandOf(&node, 2));
    if (!base.is(ll::TbaaTypeDesc) || !access.is(ll::TbaaTypeDesc) || !offset) return {};
    NodeDraft tag(importer.context, ll::TbaaTag);
    tag.set(Field::baseType, base).set(Field::accessType, access).setNumber(Field::offset, *offset);
    return arrayAttr(importer.context, tag.setNumber(Field::constant, numberIn(operandOf(&node, 3)) == 1).finish());
  });
}

/// A scope or a domain is identified by a string, or by referring to itself.
Attr identity(Importer& importer, const Metadata* node) {
  if (node && operandOf(node, 0) == node) return distinctAttr(importer.context);
  if (const Attr name = stringOrNull(importer, operandOf(node, 0))) return name;
  fail(importer.here, "an alias scope and its domain must each start with a string or with itself");
}

Attr aliasScopes(Importer& importer, const MDNode& list) {
  return cached(importer, &list, Reading::Scopes, 0, [&] {
    return arrayOf(importer.context, list.operands(), [&](const Metadata* one) { return importer.aliasScope(one); });
  });
}

Attr accessGroup(Importer& importer, const Metadata* group) {
  const auto* node = dyn_cast_if_present<MDNode>(group);
  if (!node || !node->isDistinct() || node->getNumOperands() != 0)
    fail(importer.here, "an access group must be an empty distinct node");
  return cached(importer, node, Reading::Group, 0,
                [&] { return ll::AccessGroupAttr::get(importer.context, distinctAttr(importer.context)); });
}

Attr accessGroups(Importer& importer, const MDNode& node) {
  if (node.getNumOperands() == 0) return arrayAttr(importer.context, accessGroup(importer, &node));
  return arrayOf(importer.context, node.operands(), [&](const Metadata* one) { return accessGroup(importer, one); });
}

/// One tag, or a list of them.
Attr memoryModelTags(Importer& importer, const MDNode& node) {
  const auto tag = [&](const Metadata* pair) -> Attr {
    const Attr prefix = stringOrNull(importer, operandOf(pair, 0)), suffix = stringOrNull(importer, operandOf(pair, 1));
    return prefix && suffix ? ll::MmraTagAttr::get(importer.context, prefix, suffix) : Attr();
  };
  if (const Attr one = tag(&node)) return one;
  const Attr list = arrayOf(importer.context, node.operands(), tag);
  return list && list.children().size() == 1 ? list.child(0) : list;
}

// Loops.

class LoopReader {
public:
  LoopReader(Importer& importer, const llvm::Function& function, unsigned depth)
      : importer(importer), context(importer.context), function(function), depth(depth) {}

  /// Keeps the hints that it understands, and warns of the others. Null if there are none.
  Attr read(const Metadata* metadata) {
    if (!metadata || operandOf(metadata, 0) != metadata) return {};
    return cached(importer, metadata, Reading::Loop, depth, [&] {
      for (const Metadata* property : cast<MDNode>(metadata)->operands().drop_front()) readProperty(property);
      if (parts.empty()) return Attr();
      NodeDraft annotation = draftOf(ll::LoopAnnotation);
      for (const auto [i, field] : llvm::enumerate(attrDef(ll::LoopAnnotation).params))
        for (const auto& [kind, part] : parts)
          if (field.shape->kind == kind) annotation.set(i, part.finish());
      return annotation.finish();
    });
  }

private:
  using Field = ll::LoopAnnotationAttr::Field;
  using Form = mappings::LoopHint::Form;

  NodeDraft& draftOf(Kind kind) {
    for (auto& [known, draft] : parts)
      if (known == kind) return draft;
    return parts.emplace_back(kind, NodeDraft(context, kind)).second;
  }

  void readProperty(const Metadata* property) {
    if (const auto* location = dyn_cast_if_present<llvm::DILocation>(property)) {
      const Attr given = importer.debugLocation(*location);
      if (given.is(kind::FusedLoc) && locations < 2)
        draftOf(ll::LoopAnnotation).set(locations == 0 ? Field::startLoc : Field::endLoc, given);
      ++locations;
      return;
    }
    const Attr name = stringOrNull(importer, operandOf(property, 0));
    if (!name) return importer.warnOfHint("dropped a loop property that has no name");
    if (name.bytes() == "llvm.loop.parallel_accesses") return readParallelAccesses(*cast<MDNode>(property));
    for (const mappings::LoopHint& hint : mappings::loopHints) {
      llvm::StringRef suffix = name.bytes();
      if (!suffix.consume_front(hint.name)) continue;
      if (hint.form == Form::Switch ? suffix != ".enable" && suffix != ".disable" : !suffix.empty()) continue;
      if (llvm::is_contained(seen, &hint))
        return importer.warnOfHint(format("dropped the loop property {}, which repeats another", name.bytes()));
      seen.push_back(&hint);
      if (const Attr value = hintValue(hint, *cast<MDNode>(property), suffix != ".enable")) {
        draftOf(hint.owner).set(parameterIndex(hint), value);
        return;
      }
      return importer.warnOfHint(format("dropped the loop property {}, whose value does not fit it", name.bytes()));
    }
    importer.warnOfHint(format("dropped the unknown loop property {}", name.bytes()));
  }

  Attr hintValue(const mappings::LoopHint& hint, const MDNode& property, bool valueIfBare) {
    const bool takesValue = hint.form != Form::Present && hint.form != Form::Switch;
    if (property.getNumOperands() == 1 && (!takesValue || hint.name.ends_with(".disable")))
      return boolAttr(context, valueIfBare);
    if (property.getNumOperands() != 2 || !takesValue) return {};
    if (hint.form == Form::Followup) return LoopReader(importer, function, depth + 1).read(property.getOperand(1));
    const std::optional<uint64_t> number = numberIn(property.getOperand(1));
    if (!number) return {};
    if (hint.form == Form::Count) return integerAttr(context, types::i32, static_cast<int64_t>(*number));
    return boolAttr(context, (*number != 0) != (hint.form == Form::Negated));
  }

  void readParallelAccesses(const MDNode& property) {
    SmallVector<Attr, 4> groups;
    for (const Metadata* group : property.operands().drop_front())
      if (importer.isMentioned(function, group))
        groups.push_back(accessGroup(importer, group));
      else
        importer.warnOfHint("dropped a loop's access group that no instruction is in");
    if (!groups.empty()) draftOf(ll::LoopAnnotation).set(Field::parallelAccesses, arrayAttr(context, groups));
  }

  Importer& importer;
  Context& context;
  const llvm::Function& function;
  unsigned depth;
  unsigned locations = 0;
  SmallVector<const mappings::LoopHint*, 4> seen;
  std::vector<std::pair<Kind, NodeDraft>> parts;
};

// Other kinds.

/// Null unless all of them are integers.
Attr integerList(Context& context, ArrayRef<llvm::MDOperand> operands) {
  SmallVector<int32_t, 4> numbers;
  for (const Metadata* operand : operands) {
    const std::optional<uint64_t> number = numberIn(operand);
    if (!number) return {};
    numbers.push_back(static_cast<int32_t>(*number));
  }
  return denseArrayAttr(context, numbers);
}

Attr branchWeights(Importer& importer, const MDNode& profile, size_t successorCount) {
  if (stringOrNull(importer, operandOf(&profile, 0)) != importer.string("branch_weights")) return {};
  const size_t start = stringOrNull(importer, operandOf(&profile, 1)) ? 2 : 1;
  if (profile.getNumOperands() != start + successorCount) return {};
  return integerList(importer.context, profile.operands().drop_front(start));
}

Attr dereferenceable(Importer& importer, const MDNode& node, bool mayBeNull) {
  const std::optional<uint64_t> bytes = numberIn(operandOf(&node, 0));
  if (!bytes || *bytes > INT64_MAX) return {};
  return NodeDraft(importer.context, ll::Dereferenceable)
      .setNumber(ll::DereferenceableAttr::Field::bytes, *bytes)
      .setNumber(ll::DereferenceableAttr::Field::mayBeNull, mayBeNull)
      .finish();
}

/// False if the op has no attribute for this kind of metadata, or the node has an unusual form.
bool addKnownMetadata(Importer& importer, const llvm::Instruction& instruction, unsigned kind, const MDNode& node,
                      OpState& state) {
  const OpDef& def = opDef(state.opcode);
  const auto set = [&](auto which, function_ref<Attr()> convert) {
    const int field = def.field(which);
    const Attr value = field >= 0 ? convert() : Attr();
    return value && state.attrs.set(field, value);
  };
  const auto present = [] { return unitAttr; };
  switch (kind) {
  case LLVMContext::MD_tbaa: return set(Common::Tbaa, [&] { return tbaaTags(importer, node); });
  case LLVMContext::MD_nontemporal: return set("nontemporal", present);
  case LLVMContext::MD_invariant_load: return set("invariant", present);
  case LLVMContext::MD_invariant_group: return set("invariantGroup", present);
  case LLVMContext::MD_dereferenceable:
  case LLVMContext::MD_dereferenceable_or_null:
    return !(kind != LLVMContext::MD_dereferenceable && instruction.hasMetadata(LLVMContext::MD_dereferenceable)) &&
           set(Common::Dereferenceable,
               [&] { return dereferenceable(importer, node, kind != LLVMContext::MD_dereferenceable); });
  case LLVMContext::MD_prof:
    return set(Common::BranchWeights, [&] { return branchWeights(importer, node, state.successors.size()); });
  case LLVMContext::MD_alias_scope: return set(Common::AliasScopes, [&] { return aliasScopes(importer, node); });
  case LLVMContext::MD_noalias: return set(Common::NoAliasScopes, [&] { return aliasScopes(importer, node); });
  case LLVMContext::MD_access_group: return set(Common::AccessGroups, [&] { return accessGroups(importer, node); });
  case LLVMContext::MD_loop:
    return set(Common::LoopAnnotation, [&] { return LoopReader(importer, *instruction.getFunction(), 0).read(&node); });
  case LLVMContext::MD_mmra:
    if (node.getNumOperands() == 0) return true;
    if (const Attr tags = memoryModelTags(importer, node)) return state.attrs.set(importer.string("llvm.mmra"), tags);
    return false;
  default: return false;
  }
}

bool addKnownMetadata(Importer& importer, llvm::StringRef kind, const MDNode& node, AttrDraft& attrs) {
  using Field = ll::FuncOp::Field;
  const std::optional<uint64_t> second = numberIn(operandOf(&node, 1));
  if (kind == "prof") {
    if (stringOrNull(importer, operandOf(&node, 0)) != importer.string("function_entry_count") || !second) return false;
    attrs.setNumber(Field::functionEntryCount, *second);
    return true;
  }
  if (kind == "vec_type_hint") {
    const auto* example = dyn_cast_if_present<llvm::ValueAsMetadata>(operandOf(&node, 0));
    return example && second &&
           attrs.set(Field::vecTypeHint, ll::VecTypeHintAttr::get(importer.context, importer.type(example->getType()),
                                                                  boolAttr(importer.context, *second != 0)));
  }
  const std::optional<unsigned> field = fromLlvm(mappings::functionSizes, kind);
  const Attr sizes = field ? integerList(importer.context, node.operands()) : Attr();
  if (!sizes || sizes.bytes().empty()) return false;
  return attrs.set(*field, *field == Field::intelReqdSubGroupSize
                               ? integerAttr(importer.context, types::i32, sizes.bytesAs<int32_t>()[0])
                               : sizes);
}

/// Kinds that are dropped if the op has no attribute for them: hints, and marks that only identify.
constexpr std::string_view optionalKinds[] = {"prof",   "llvm.loop",  "alias.scope",  "noalias", "llvm.access.group",
                                              "srcloc", "DIAssignID", "heapallocsite"};

void addPlainMetadata(Importer& importer, std::string_view kind, const MDNode& node, SmallVectorImpl<NamedAttr>& kept) {
  const Attr name = importer.string(kind);
  if (llvm::is_contained(optionalKinds, kind)) return importer.warnIfAsked(format("dropped the metadata !{}", kind));
  const Attr plain = importer.plainMetadata(&node);
  if (!plain && kind == "tbaa") fail(importer.here, "the TBAA metadata has a cycle, or nests too deeply");
  if (plain && llvm::none_of(kept, [&](const NamedAttr& earlier) { return earlier.name == name; }))
    kept.push_back({name, plain});
  else
    warn(importer.context, importer.here, format("dropped the metadata !{}, which the dialect cannot hold", kind));
}

} // namespace

std::optional<uint64_t> numberIn(const Metadata* metadata) {
  const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(metadata);
  return number ? number->getValue().tryZExtValue() : std::nullopt;
}

Attr Importer::plainMetadata(const Metadata* metadata, unsigned depth) {
  if (!metadata) return unitAttr;
  if (const Attr text = stringOrNull(*this, metadata)) return text;
  if (const auto* constant = llvm::mdconst::dyn_extract<llvm::Constant>(metadata)) {
    if (const auto* global = dyn_cast<llvm::GlobalValue>(constant)) return symbolRef(*global);
    const llvm::Type& own = *constant->getType();
    return own.isIntegerTy() || own.isIEEELikeFPTy() ? constantAttr(*constant) : Attr();
  }
  const auto* tuple = dyn_cast<llvm::MDTuple>(metadata);
  if (!tuple) return {};
  return cached(*this, tuple, Reading::Plain, depth, [&] {
    const Attr list =
        arrayOf(context, tuple->operands(), [&](const Metadata* operand) { return plainMetadata(operand, depth + 1); });
    return list && tuple->isDistinct() ? distinctAttr(context, list) : list;
  });
}

Attr Importer::aliasScope(const Metadata* scope) {
  return cached(*this, scope, Reading::Scope, 0, [&] {
    const Metadata* node = operandOf(scope, 1);
    const Attr domain = cached(*this, node, Reading::Domain, 0, [&] {
      return ll::AliasScopeDomainAttr::get(context, identity(*this, node), stringOrNull(*this, operandOf(node, 1)));
    });
    return ll::AliasScopeAttr::get(context, identity(*this, scope), domain, stringOrNull(*this, operandOf(scope, 2)));
  });
}

bool Importer::isMentioned(const llvm::Function& function, const Metadata* scopeOrGroup) {
  if (std::exchange(mentionedIn, &function) != &function)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      for (const unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_access_group})
        if (const MDNode* node = instruction.getMetadata(kind); node && mentioned.insert(node).second)
          mentioned.insert(node->op_begin(), node->op_end());
  return scopeOrGroup && mentioned.contains(scopeOrGroup);
}

llvm::StringRef Importer::metadataKindName(unsigned kind) {
  if (kind >= metadataKinds.size()) source.getMDKindNames(metadataKinds);
  return metadataKinds[kind];
}

void Importer::addMetadata(const llvm::Instruction& instruction, OpState& state) {
  SmallVector<std::pair<unsigned, MDNode*>, 4> attached;
  SmallVector<NamedAttr, 4> kept;
  instruction.getAllMetadataOtherThanDebugLoc(attached);
  for (const auto& [kind, node] : attached)
    if (!addKnownMetadata(*this, instruction, kind, *node, state))
      addPlainMetadata(*this, metadataKindName(kind), *node, kept);
  if (!kept.empty()) setExtension(state.attrs, extensions::metadata, dictionaryAttr(context, kept));
}

void Importer::addMetadata(const llvm::GlobalObject& global, AttrDraft& attrs) {
  SmallVector<std::pair<unsigned, MDNode*>, 4> attached;
  SmallVector<NamedAttr, 4> kept;
  SmallVector<Attr, 1> debugVariables;
  global.getAllMetadata(attached);
  const bool isFunction = isa<llvm::Function>(global);
  for (const auto& [kind, node] : attached) {
    if (kind == LLVMContext::MD_dbg) {
      if (const Attr variable = isFunction ? Attr() : debugNode(node)) debugVariables.push_back(variable);
    } else if (!isFunction || !addKnownMetadata(*this, metadataKindName(kind), *node, attrs)) {
      addPlainMetadata(*this, metadataKindName(kind), *node, kept);
    }
  }
  if (!debugVariables.empty()) attrs.set(ll::GlobalOp::Field::dbgExprs, arrayAttr(context, debugVariables));
  if (!kept.empty()) setExtension(attrs, extensions::metadata, dictionaryAttr(context, kept));
}

} // namespace skerry::importing
