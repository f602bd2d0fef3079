// Decorations, as attributes of ops and as parts of types.
#include "spirv_binary/read/module_reader.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace skerry::spirv::binary {
namespace {

/// Those that MLIR keeps in `spirv.decoration`, of which an argument has one.
bool isPlainArgumentDecoration(const Enumerant& decoration) {
  using enum Decoration;
  return llvm::is_contained({Aliased, Restrict, AliasedPointer, RestrictPointer, RelaxedPrecision},
                            static_cast<Decoration>(decoration.value));
}

} // namespace

void ModuleReader::annotate(uint32_t id, Annotation annotation, const Instruction& user) {
  if (id >= entities.size()) user.reject("names the id {}, but the header's bound is {}", id, entities.size());
  annotation.previous = std::exchange(entities[id].annotation, static_cast<uint32_t>(annotations.size()));
  annotations.push_back(annotation);
}

SmallVector<ModuleReader::Annotation, 8> ModuleReader::annotationsOf(uint32_t id) const {
  SmallVector<Annotation, 8> found;
  for (uint32_t at = entities[id].annotation; at != Entity::none; at = annotations[at].previous)
    found.push_back(annotations[at]);
  std::ranges::reverse(found);
  return found;
}

void ModuleReader::forEachDecoration(uint32_t id, DecorationVisitor visit) {
  const auto visitOne = [&](const Annotation& annotation, uint32_t member) {
    Instruction instruction = instructions[annotation.source];
    if (instruction.code() == Code::MemberName) return;
    instruction.skip(annotation.member == noMember ? 1 : 2);
    if (member != noMember && instructions[entities[id].definition].code() != Code::TypeStruct)
      instruction.reject("decorates a member of what is no struct");
    visit(member, *findEnumerant(DecorationKind, instruction.nextEnum(decorationDef)), instruction);
    instruction.expectEnd();
  };
  for (const Annotation& annotation : annotationsOf(id)) {
    if (!annotation.isGroup) {
      visitOne(annotation, annotation.member);
      continue;
    }
    for (const Annotation& ofGroup : annotationsOf(annotation.source))
      if (!ofGroup.isGroup) visitOne(ofGroup, annotation.member);
  }
}

Attr ModuleReader::nextParameter(const Word& word, Instruction& instruction) {
  switch (word.kind) {
  case WordKind::Literal:
  case WordKind::Number: return number(instruction.next());
  case WordKind::String: return stringAttr(context, instruction.nextString());
  case WordKind::Enum: {
    const EnumDef& def = *attrDef(word.enumeration).enumDef;
    return stringAttr(context, def.spell(instruction.nextEnum(def)));
  }
  default: return attrFor(instruction.next(), instruction);
  }
}

Attr ModuleReader::nextParameters(const Enumerant& enumerant, Instruction& instruction) {
  SmallVector<Attr, 4> values;
  forEachOperand(enumerant.parameters, instruction,
                 [&](const Word& word) { values.push_back(nextParameter(word, instruction)); });
  if (hasParameterList(enumerant.parameters)) return arrayAttr(context, values);
  return values.empty() ? unitAttr : values[0];
}

/// MLIR has attributes of their own for some.
Attr ModuleReader::nextDecorationValue(const Enumerant& decoration, Instruction& instruction) {
  const auto nextCase = [&] {
    const Kind kind = decoration.parameters.back().enumeration;
    return context.intern(kind, instruction.nextEnum(*attrDef(kind).enumDef));
  };
  switch (const auto which = static_cast<Decoration>(decoration.value)) {
  case Decoration::FPFastMathMode:
  case Decoration::FPRoundingMode: return nextCase();
  case Decoration::LinkageAttributes:
    return makeNode(context, LinkageAttributes, {stringAttr(context, instruction.nextString()), nextCase()});
  case Decoration::CacheControlLoadINTEL:
  case Decoration::CacheControlStoreINTEL: {
    const Attr level = integerAttr(context, integerType(context, 32, Signedness::Unsigned), instruction.next());
    return makeNode(context, which == Decoration::CacheControlLoadINTEL ? CacheControlLoad : CacheControlStore,
                    {level, nextCase()});
  }
  default: return nextParameters(decoration, instruction);
  }
}

/// A decoration that comes with several values has an array of them.
SmallVector<NamedAttr, 4> ModuleReader::decorationAttrs(uint32_t id) {
  llvm::SmallMapVector<const Enumerant*, llvm::SmallSetVector<Attr, 2>, 4> found;
  forEachDecoration(id, [&](uint32_t, const Enumerant& decoration, Instruction& parameters) {
    const Attr value = nextDecorationValue(decoration, parameters);
    found[&decoration].insert(value);
  });
  SmallVector<NamedAttr, 4> attrs;
  for (const auto& [decoration, values] : found) {
    const bool isList = values.size() > 1 || values[0].is(CacheControlLoad) || values[0].is(CacheControlStore);
    attrs.push_back(
        {stringAttr(context, decoration->attribute), isList ? arrayAttr(context, values.getArrayRef()) : values[0]});
  }
  return attrs;
}

void ModuleReader::decorate(uint32_t id, const OpDef& def, AttrDraft& attrs) {
  if (!isDecorated(id)) return;
  SmallVector<NamedAttr, 1> displaced;
  for (const NamedAttr& attr : decorationAttrs(id)) {
    if (!def.has(Symbol) && def.field(attr.name.bytes()) >= 0)
      displaced.push_back(attr);
    else
      attrs.set(attr.name, attr.value);
  }
  if (!displaced.empty()) attrs.set(stringAttr(context, key::decorations), dictionaryAttr(context, displaced));
}

Attr ModuleReader::argumentAttrs(uint32_t id) {
  SmallVector<NamedAttr, 4> attrs = decorationAttrs(id);
  // MLIR's rules for pointers look for their decoration in the one place, so RelaxedPrecision has it last.
  NamedAttr* plain = nullptr;
  for (NamedAttr& attr : attrs) {
    const Enumerant& decoration = *findDecoration(attr.name.bytes());
    if (isPlainArgumentDecoration(decoration) &&
        (!plain || Decoration(decoration.value) != Decoration::RelaxedPrecision))
      plain = &attr;
  }
  for (NamedAttr& attr : attrs) {
    if (&attr == plain) attr.value = context.intern(DecorationKind, findDecoration(attr.name.bytes())->value);
    attr.name = stringAttr(context, &attr == plain ? std::string(key::argumentDecoration)
                                                   : format("{}{}", key::argumentPrefix, attr.name.bytes()));
  }
  return dictionaryAttr(context, attrs);
}

Attr ModuleReader::nextApplied(const Enumerant& decoration, Instruction& instruction) {
  SmallVector<Attr, 2> values;
  forEachOperand(decoration.parameters, instruction, [&](const Word& word) {
    if (word.kind == WordKind::Enum)
      values.push_back(number(instruction.nextEnum(*attrDef(word.enumeration).enumDef)));
    else if (takesId(word) && resolve(Instruction(instruction).next(), instruction).role != Role::Type)
      values.push_back(symbolFor(instruction.next(), instruction));
    else
      values.push_back(nextParameter(word, instruction));
  });
  return appliedDecoration(context, static_cast<Decoration>(decoration.value), values);
}

/// Without repeats, and in MLIR's order: by number, but for a member of a named struct as a hash table of 64 has them.
Attr ModuleReader::listOf(SmallVectorImpl<Attr>& applied, bool isOfNamedMember) {
  const auto keyOf = [&](Attr each) {
    return std::tuple(isOfNamedMember ? each.value() * 37 % 64 : 0, each.value(), each.id());
  };
  llvm::sort(applied, [&](Attr a, Attr b) { return keyOf(a) < keyOf(b); });
  applied.erase(llvm::unique(applied), applied.end());
  return decorationList(context, applied);
}

} // namespace skerry::spirv::binary
