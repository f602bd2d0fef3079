// Metadata on instructions, functions and variables: aliasing facts, loop hints, profiles, and the rest as it is.
#include "dialects/llvm/attributes.ops.h"
#include "ir/node_draft.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/rules.h"
#include "llvm_bridge/mappings.h"

namespace skerry::importing {
namespace {

/// Empty if it is no node.
ArrayRef<Attr> operandsOf(Attr node) {
  if (node.is(kind::Distinct)) node = node.child(0);
  return node.is(kind::Array) ? node.children() : ArrayRef<Attr>();
}

Attr operandOf(Attr node, size_t i) { return i < operandsOf(node).size() ? operandsOf(node)[i] : Attr(); }

Attr stringAt(Attr node, size_t i) { return operandOf(node, i).is(kind::String) ? operandOf(node, i) : Attr(); }

bool startsWith(Attr node, std::string_view name) { return stringAt(node, 0) && stringAt(node, 0).bytes() == name; }

std::optional<uint64_t> numberAt(Attr node, size_t i) {
  return operandOf(node, i).is(kind::Integer) ? bitsOf(operandOf(node, i)).tryZExtValue() : std::nullopt;
}

/// Remembers what `convert` makes of the node when it is read as an attribute of this kind.
Attr readAs(Rules& rules, Attr node, Kind kind, function_ref<Attr()> convert) {
  const std::pair key(node, static_cast<unsigned>(kind));
  if (const auto found = rules.readings.find(key); found != rules.readings.end()) return found->second;
  const Attr converted = convert();
  return rules.readings[key] = converted;
}

// Aliasing.

/// Null for the newer format, which has sizes.
Attr tbaaType(Rules& rules, Attr node) {
  if (!node.is(kind::Array) && !node.is(kind::Distinct)) return {};
  return readAs(rules, node, ll::TbaaTypeDesc, [&]() -> Attr {
    const size_t size = operandsOf(node).size();
    const Attr name = stringAt(node, 0);
    if (size < 2) return ll::TbaaRootAttr::get(rules.context, name);
    SmallVector<Attr, 8> members;
    for (size_t i = 1; name && i < size; i += 2) {
      const Attr member = tbaaType(rules, operandOf(node, i));
      const std::optional<uint64_t> offset = size == 2 ? 0 : numberAt(node, i + 1);
      if (!member || !offset) return {};
      NodeDraft draft(rules.context, ll::TbaaMember);
      draft.set(ll::TbaaMemberAttr::Field::typeDesc, member).setNumber(ll::TbaaMemberAttr::Field::offset, *offset);
      members.push_back(draft.finish());
    }
    return name ? ll::TbaaTypeDescAttr::get(rules.context, name, arrayAttr(rules.context, members)) : Attr();
  });
}

/// In the newer format, a type starts with its parent. Only a root, which has nothing else, may name itself.
bool isOwnAncestor(Attr node) {
  while (operandOf(node, 0) && operandOf(node, 0) != extensions::itself) node = operandOf(node, 0);
  return operandsOf(node).size() > 2;
}

Attr tbaaTags(Rules& rules, Attr node) {
  return readAs(rules, node, ll::TbaaTag, [&]() -> Attr {
    using Field = ll::TbaaTagAttr::Field;
    const Attr base = tbaaType(rules, operandOf(node, 0)), access = tbaaType(rules, operandOf(node, 1));
    const std::optional<uint64_t> offset = numberAt(node, 2);
    if (!base.is(ll::TbaaTypeDesc) || !access.is(ll::TbaaTypeDesc) || !offset) return {};
    NodeDraft tag(rules.context, ll::TbaaTag);
    tag.set(Field::baseType, base).set(Field::accessType, access).setNumber(Field::offset, *offset);
    return arrayAttr(rules.context, tag.setNumber(Field::constant, numberAt(node, 3) == 1).finish());
  });
}

/// A scope or a domain is identified by a string, or by referring to itself.
Attr identity(Rules& rules, Attr node) {
  if (operandOf(node, 0) == extensions::itself) return distinctAttr(rules.context);
  if (const Attr name = stringAt(node, 0)) return name;
  fail(rules.here, "an alias scope and its domain must each start with a string or with itself");
}

Attr aliasScopes(Rules& rules, Attr list) {
  return readAs(rules, list, kind::Array,
                [&] { return mapList(rules.context, list, [&](Attr scope) { return rules.aliasScope(scope); }); });
}

Attr accessGroup(Rules& rules, Attr node) {
  if (!node.is(kind::Distinct) || !operandsOf(node).empty())
    fail(rules.here, "an access group must be an empty distinct node");
  return readAs(rules, node, ll::AccessGroup,
                [&] { return ll::AccessGroupAttr::get(rules.context, distinctAttr(rules.context)); });
}

Attr accessGroups(Rules& rules, Attr node) {
  if (operandsOf(node).empty()) return arrayAttr(rules.context, accessGroup(rules, node));
  return mapList(rules.context, node, [&](Attr group) { return accessGroup(rules, group); });
}

/// One tag, or a list of them.
Attr memoryModelTags(Context& context, Attr node) {
  const auto tag = [&](Attr pair) -> Attr {
    return stringAt(pair, 0) && stringAt(pair, 1) ? ll::MmraTagAttr::get(context, stringAt(pair, 0), stringAt(pair, 1))
                                                  : Attr();
  };
  if (const Attr one = tag(node)) return one;
  const Attr list = mapList(context, node, tag);
  return list && list.children().size() == 1 ? list.child(0) : list;
}

// Loops.

class LoopReader {
public:
  explicit LoopReader(Rules& rules) : rules(rules), context(rules.context) {}

  /// Keeps the hints that it understands, and warns of the others. Null if there are none.
  Attr read(Attr loop) {
    if (operandOf(loop, 0) != extensions::itself) return {};
    return readAs(rules, loop, ll::LoopAnnotation, [&] {
      for (const Attr property : operandsOf(loop).drop_front()) readProperty(property);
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

  void readProperty(Attr property) {
    if (isLocation(property)) {
      if (property.is(kind::FusedLoc) && locations < 2)
        draftOf(ll::LoopAnnotation).set(locations == 0 ? Field::startLoc : Field::endLoc, property);
      ++locations;
      return;
    }
    if (!stringAt(property, 0)) return rules.warnOfHint("dropped a loop property that has no name");
    const std::string_view name = stringAt(property, 0).bytes();
    if (name == "llvm.loop.parallel_accesses") return readParallelAccesses(property);
    for (const mappings::LoopHint& hint : mappings::loopHints) {
      llvm::StringRef suffix = name;
      if (!suffix.consume_front(hint.name)) continue;
      if (hint.form == Form::Switch ? suffix != ".enable" && suffix != ".disable" : !suffix.empty()) continue;
      if (llvm::is_contained(seen, &hint))
        return rules.warnOfHint(format("dropped the loop property {}, which repeats another", name));
      seen.push_back(&hint);
      const Attr value = hintValue(hint, property, suffix != ".enable");
      if (!value) return rules.warnOfHint(format("dropped the loop property {}, whose value does not fit it", name));
      draftOf(hint.owner).set(parameterIndex(hint), value);
      return;
    }
    rules.warnOfHint(format("dropped the unknown loop property {}", name));
  }

  Attr hintValue(const mappings::LoopHint& hint, Attr property, bool valueIfBare) {
    const bool takesValue = hint.form != Form::Present && hint.form != Form::Switch;
    const size_t size = operandsOf(property).size();
    if (size == 1 && (!takesValue || hint.name.ends_with(".disable"))) return boolAttr(context, valueIfBare);
    if (size != 2 || !takesValue) return {};
    if (hint.form == Form::Followup) return LoopReader(rules).read(operandOf(property, 1));
    const std::optional<uint64_t> number = numberAt(property, 1);
    if (!number) return {};
    if (hint.form == Form::Count) return integerAttr(context, types::i32, static_cast<int64_t>(*number));
    return boolAttr(context, (*number != 0) != (hint.form == Form::Negated));
  }

  void readParallelAccesses(Attr property) {
    SmallVector<Attr, 4> groups;
    for (const Attr group : operandsOf(property).drop_front())
      if (rules.isMentioned(group))
        groups.push_back(accessGroup(rules, group));
      else
        rules.warnOfHint("dropped a loop's access group that no instruction is in");
    if (!groups.empty()) draftOf(ll::LoopAnnotation).set(Field::parallelAccesses, arrayAttr(context, groups));
  }

  Rules& rules;
  Context& context;
  unsigned locations = 0;
  SmallVector<const mappings::LoopHint*, 4> seen;
  std::vector<std::pair<Kind, NodeDraft>> parts;
};

// Other kinds.

/// Null unless they are integers, and at least one.
Attr integerList(Context& context, ArrayRef<Attr> operands) {
  SmallVector<int32_t, 4> numbers;
  for (const Attr operand : operands) {
    if (!operand.is(kind::Integer)) return {};
    numbers.push_back(static_cast<int32_t>(operand.value()));
  }
  return numbers.empty() ? Attr() : denseArrayAttr(context, numbers);
}

Attr branchWeights(Context& context, Attr profile, size_t successorCount) {
  const size_t start = stringAt(profile, 1) ? 2 : 1;
  if (!startsWith(profile, "branch_weights") || operandsOf(profile).size() != start + successorCount) return {};
  return integerList(context, operandsOf(profile).drop_front(start));
}

Attr dereferenceable(Context& context, Attr node, bool mayBeNull) {
  using Field = ll::DereferenceableAttr::Field;
  const std::optional<uint64_t> bytes = numberAt(node, 0);
  if (!bytes || *bytes > INT64_MAX) return {};
  NodeDraft draft(context, ll::Dereferenceable);
  return draft.setNumber(Field::bytes, *bytes).setNumber(Field::mayBeNull, mayBeNull).finish();
}

// These two are false if the op has no attribute for this kind of metadata, or the node has an unusual form.

bool addToInstruction(Rules& rules, std::string_view kind, Attr node, OpState& state) {
  Context& context = rules.context;
  const auto set = [&](auto which, function_ref<Attr()> convert) {
    const int field = opDef(state.opcode).field(which);
    const Attr value = field >= 0 && !state.attrs.get(field) ? convert() : Attr();
    return value && state.attrs.set(field, value);
  };
  const auto present = [] { return unitAttr; };
  if (kind == "tbaa") return set(Common::Tbaa, [&] { return tbaaTags(rules, node); });
  if (kind == "llvm.loop") return set(Common::LoopAnnotation, [&] { return LoopReader(rules).read(node); });
  if (kind == "alias.scope") return set(Common::AliasScopes, [&] { return aliasScopes(rules, node); });
  if (kind == "noalias") return set(Common::NoAliasScopes, [&] { return aliasScopes(rules, node); });
  if (kind == "llvm.access.group") return set(Common::AccessGroups, [&] { return accessGroups(rules, node); });
  if (kind == "nontemporal") return set("nontemporal", present);
  if (kind == "invariant.load") return set("invariant", present);
  if (kind == "invariant.group") return set("invariantGroup", present);
  if (kind == "prof")
    return set(Common::BranchWeights, [&] { return branchWeights(context, node, state.successors.size()); });
  if (kind == "dereferenceable" || kind == "dereferenceable_or_null")
    return set(Common::Dereferenceable, [&] { return dereferenceable(context, node, kind != "dereferenceable"); });
  const Attr tags = kind == "mmra" ? memoryModelTags(context, node) : Attr();
  return tags && (operandsOf(node).empty() || state.attrs.set(rules.string("llvm.mmra"), tags));
}

bool addToFunction(Context& context, std::string_view kind, Attr node, AttrDraft& attrs) {
  using Field = ll::FuncOp::Field;
  const std::optional<uint64_t> second = numberAt(node, 1);
  if (kind == "prof" && startsWith(node, "function_entry_count") && second)
    return attrs.set(Field::functionEntryCount, integerAttr(context, types::i64, static_cast<int64_t>(*second)));
  if (kind == "vec_type_hint" && second) {
    const Attr example = operandOf(node, 0);
    const Type type = example.isType() ? example.asType() : typeOf(example);
    return type &&
           attrs.set(Field::vecTypeHint, ll::VecTypeHintAttr::get(context, type, boolAttr(context, *second != 0)));
  }
  const std::optional<unsigned> field = fromLlvm(mappings::functionSizes, kind);
  const Attr sizes = field ? integerList(context, operandsOf(node)) : Attr();
  if (!field || !sizes) return false;
  const bool isOne = *field == Field::intelReqdSubGroupSize;
  return attrs.set(*field, isOne ? integerAttr(context, types::i32, sizes.bytesAs<int32_t>()[0]) : sizes);
}

/// Kinds that are dropped if the op has no attribute for them: hints, and marks that only identify.
constexpr std::string_view optionalKinds[] = {"prof",   "llvm.loop",  "alias.scope",  "noalias", "llvm.access.group",
                                              "srcloc", "DIAssignID", "heapallocsite"};

} // namespace

Attr mapList(Context& context, Attr list, function_ref<Attr(Attr)> convert) {
  if (!list.is(kind::Array) && !list.is(kind::Distinct)) return {};
  SmallVector<Attr, 16> elements;
  for (const Attr element : operandsOf(list))
    if (!elements.emplace_back(convert(element))) return {};
  return arrayAttr(context, elements);
}

Attr Rules::aliasScope(Attr scope) {
  return readAs(*this, scope, ll::AliasScope, [&] {
    const Attr node = operandOf(scope, 1);
    const Attr domain = readAs(*this, node, ll::AliasScopeDomain, [&] {
      return ll::AliasScopeDomainAttr::get(context, identity(*this, node), stringAt(node, 1));
    });
    return ll::AliasScopeAttr::get(context, identity(*this, scope), domain, stringAt(scope, 2));
  });
}

void Rules::addMetadata(ArrayRef<Attachment> attachments, OpState& state) {
  SmallVector<NamedAttr, 4> kept;
  for (const auto& [kind, node] : attachments) {
    if (kind == "tbaa" && (!node || isOwnAncestor(node)))
      fail(here, "the TBAA metadata has a cycle, or nests too deeply");
    if (node && (state.opcode == ll::Func ? addToFunction(context, kind, node, state.attrs)
                                          : addToInstruction(*this, kind, node, state)))
      continue;
    const Attr name = string(kind);
    if (llvm::is_contained(optionalKinds, kind))
      warnIfAsked(format("dropped the metadata !{}", kind));
    else if (node && std::ranges::count(kept, name, &NamedAttr::name) == 0)
      kept.push_back({name, node});
    else
      warn(context, here, format("dropped the metadata !{}, which the dialect cannot hold", kind));
  }
  if (!kept.empty()) setExtension(state.attrs, extensions::metadata, dictionaryAttr(context, kept));
}

} // namespace skerry::importing
