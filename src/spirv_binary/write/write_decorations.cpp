// Decorations, from the attributes of ops and from the parts of types.
#include "dialects/spirv/verify.h"
#include "spirv_binary/write/module_writer.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::spirv::binary {
namespace {

/// The case, or the flags, that a string, a number or the enum's own attribute gives.
std::optional<uint64_t> enumValue(Kind enumeration, Attr value) {
  const EnumDef& def = *attrDef(enumeration).enumDef;
  if (value.is(enumeration) || (value.is(kind::Integer) && def.isValid(value.value()))) return value.value();
  if (!value.is(kind::String)) return std::nullopt;
  if (!def.isBitSet()) return def.find(value.bytes());
  uint64_t flags = 0;
  for (const llvm::StringRef spelling : llvm::split(value.bytes(), '|')) {
    const std::optional<uint64_t> flag = def.find(spelling.trim());
    if (!flag) return std::nullopt;
    flags |= *flag;
  }
  return flags;
}

/// Whether an attribute of this name, which is no decoration, means something else to the writer.
bool isKnown(llvm::StringRef name) {
  if (name.contains('.') ||
      llvm::is_contained<llvm::StringRef>({"sym_visibility", key::originalName, key::dataType, sameTypeAttr}, name))
    return true;
  name.consume_front(key::secondAccessPrefix);
  return llvm::any_of(enumerantsOf(MemoryAccessKind),
                      [&](const Enumerant& flag) { return llvm::StringRef(flag.attribute) == name; });
}

} // namespace

void ModuleWriter::decorate(uint32_t id, OpRef op) {
  if (op.has(Symbol))
    for (const AttrField& field : op.def().attrs)
      if (const Enumerant* decoration = op.attrs().has(field) ? findDecoration(field.name) : nullptr)
        decorateWith(id, *decoration, op.attrs().get(context, field));
  const auto decorateBy = [&](NamedAttr attr) {
    if (const Enumerant* decoration = findDecoration(attr.name.bytes()))
      decorateWith(id, *decoration, attr.value);
    else if (!isKnown(attr.name.bytes()) && !op.has(FunctionLike))
      fail(op, "has the attribute '{}', which is no decoration", attr.name.bytes());
  };
  for (const NamedAttr attr : entries(op.discardableAttrs())) {
    if (attr.name.bytes() == key::decorations && attr.value.is(kind::Dictionary))
      llvm::for_each(entries(attr.value), decorateBy);
    else
      decorateBy(attr);
  }
}

void ModuleWriter::declareParameters(OpRef op) {
  for (const auto [name, value] : entries(op.discardableAttrs()))
    if (const Enumerant* decoration = findDecoration(name.bytes());
        decoration && llvm::any_of(decoration->parameters, takesId))
      for (const Attr each : value.is(kind::Array) ? value.children() : ArrayRef(value)) attrId(each);
}

void ModuleWriter::decorateArgument(uint32_t id, Attr dictionary) {
  for (const auto [name, value] : entries(dictionary)) {
    if (name.bytes() == key::argumentDecoration)
      decorateWith(id, *findEnumerant(DecorationKind, static_cast<uint32_t>(value.value())), unitAttr);
    llvm::StringRef rest = name.bytes();
    const Enumerant* decoration = rest.consume_front(key::argumentPrefix) ? findDecoration(rest) : nullptr;
    if (!decoration) continue;
    // Constant is meant for variables. Producers give it to a parameter through a group, and so must we.
    const uint32_t target = Decoration(decoration->value) == Decoration::Constant ? freshId() : id;
    decorateWith(target, *decoration, value);
    if (target == id) continue;
    emit(annotations, Code::DecorationGroup, target);
    emit(annotations, Code::GroupDecorate, {target, id});
  }
}

/// `value` may be an array with an entry for each time that the decoration applies.
void ModuleWriter::decorateWith(uint32_t id, const Enumerant& decoration, Attr value) {
  const auto which = static_cast<Decoration>(decoration.value);
  const Kind own = which == Decoration::CacheControlLoadINTEL    ? CacheControlLoad
                   : which == Decoration::CacheControlStoreINTEL ? CacheControlStore
                                                                 : Kind();
  const bool isArray = value.is(kind::Array) && !value.children().empty();
  if (own != Kind() && !(isArray && llvm::all_of(value.children(), [&](Attr each) { return each.is(own); })))
    fail(current, "needs an array of one or more #{} as its attribute '{}'", attrDef(own).name, decoration.attribute);
  const bool repeats = isArray && (!hasParameterList(decoration.parameters) || value.child(0).is(kind::Array) ||
                                   isDialectKind(value.child(0).kind()));
  for (const Attr each : repeats ? value.children() : ArrayRef(value)) {
    Words parameters;
    appendParameters(parameters, decoration, each);
    emitDecoration(id, {}, decoration, parameters);
  }
}

void ModuleWriter::applyDecoration(uint32_t id, std::optional<uint32_t> member, Attr applied) {
  if (!applied.is(AppliedDecoration)) fail(current, "has {} where it needs a decoration", applied);
  const Enumerant& decoration = *findEnumerant(DecorationKind, static_cast<uint32_t>(applied.value()));
  Words parameters;
  appendList(parameters, decoration, applied.children());
  emitDecoration(id, member, decoration, parameters);
}

void ModuleWriter::emitDecoration(uint32_t id, std::optional<uint32_t> member, const Enumerant& decoration,
                                  ArrayRef<uint32_t> parameters) {
  Code code = member ? Code::MemberDecorate : Code::Decorate;
  if (llvm::any_of(decoration.parameters, takesId))
    code = member ? Code::MemberDecorateIdEXT : Code::DecorateId;
  else if (llvm::is_contained({Decoration::UserSemantic, Decoration::UserTypeGOOGLE}, Decoration(decoration.value)))
    code = member ? Code::MemberDecorateString : Code::DecorateString;
  Words words{id};
  if (member) words.push_back(*member);
  words.push_back(decoration.value);
  llvm::append_range(words, parameters);
  emit(annotations, code, words);
}

void ModuleWriter::appendParameters(Words& words, const Enumerant& enumerant, Attr value) {
  if (enumerant.parameters.empty() && (value == unitAttr || value.is(DecorationKind))) return;
  const bool hasParts =
      value.is(kind::Array) || value.is(LinkageAttributes) || value.is(CacheControlLoad) || value.is(CacheControlStore);
  appendList(words, enumerant, hasParts ? value.children() : ArrayRef(value));
}

void ModuleWriter::appendList(Words& words, const Enumerant& enumerant, ArrayRef<Attr> values) {
  const std::span<const Word> wanted = enumerant.parameters;
  const bool isOpen = !wanted.empty() && wanted.back().arity != Arity::One;
  if (isOpen ? values.size() + 1 < wanted.size() : values.size() != wanted.size())
    fail(current, "gives '{}' {} parameters, but it takes {}", enumerant.attribute, values.size(), wanted.size());
  for (const auto [index, value] : llvm::enumerate(values))
    appendParameter(words, wanted[std::min(index, wanted.size() - 1)], value);
}

void ModuleWriter::appendParameter(Words& words, const Word& word, Attr value) {
  if (takesId(word)) return words.push_back(attrId(value));
  if (word.kind == WordKind::String) {
    if (!value.is(kind::String)) fail(current, "has {} where it needs a string", value);
    return appendString(words, value.bytes());
  }
  if (word.kind == WordKind::Enum) {
    const std::optional<uint64_t> found = enumValue(word.enumeration, value);
    if (!found) fail(current, "has {} where it needs a {}", value, attrDef(word.enumeration).enumDef->name);
    return words.push_back(static_cast<uint32_t>(*found));
  }
  if (!value.is(kind::Integer) || !(bitsOf(value).isIntN(32) || bitsOf(value).isSignedIntN(32)))
    fail(current, "has {} where it needs an integer of 32 bits", value);
  words.push_back(static_cast<uint32_t>(value.value()));
}

} // namespace skerry::spirv::binary
