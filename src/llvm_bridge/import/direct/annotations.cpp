// Attributes, calling conventions and metadata.
#include "dialects/llvm/attributes.ops.h"
#include "llvm_bridge/extensions.h"
#include "llvm_bridge/import/direct/reader.h"

namespace skerry::importing {

using llvm::Attribute;

/// The dialect puts an underscore before the cases that are keywords of C++.
uint64_t DirectReader::readCase(const EnumDef& choices) {
  const std::string_view keyword = word();
  for (const EnumCase& choice : choices.cases)
    if (choice.spelling.substr(choice.spelling.starts_with('_') ? 1 : 0) == keyword) return choice.value;
  throw GiveUp();
}

uint64_t DirectReader::readAlignment() {
  const uint64_t bytes = number();
  require(std::has_single_bit(bytes));
  return bytes;
}

uint64_t DirectReader::readMemoryEffects() {
  using Place = llvm::IRMemLocation;
  llvm::MemoryEffects effects = llvm::MemoryEffects::none();
  expect('(');
  bool isFirst = true;
  listUntil(')', [&] {
    const std::optional<Place> place = consume("argmem")            ? Place::ArgMem
                                       : consume("inaccessiblemem") ? Place::InaccessibleMem
                                       : consume("errnomem")        ? Place::ErrnoMem
                                       : consume("target_mem0")     ? Place::TargetMem0
                                       : consume("target_mem1")     ? std::optional(Place::TargetMem1)
                                                                    : std::nullopt;
    require(place ? consume(':') : isFirst);
    const auto access = static_cast<llvm::ModRefInfo>(readCase(ll::modRefDef));
    effects = place ? effects.getWithModRef(*place, access) : llvm::MemoryEffects(access);
    isFirst = false;
  });
  return effects.toIntValue();
}

/// Only whether anything is captured matters.
uint64_t DirectReader::readCaptures() {
  expect('(');
  if (consume("none")) {
    expect(')');
    return llvm::CaptureInfo::none().toIntValue();
  }
  require(peek() != ')');
  listUntil(')', [&] {
    if (consume("ret")) expect(':');
    require(llvm::is_contained({"address", "address_is_null", "provenance", "read_provenance"}, word()));
  });
  return llvm::CaptureInfo::all().toIntValue();
}

/// False if none comes next.
bool DirectReader::readAttribute(bool isOfFunction, Attributes& attributes) {
  if (peek() == '"') {
    const llvm::StringRef key = rawString(), text = consume('=') ? rawString() : "";
    require(!key.contains('\\') && !text.contains('\\'));
    attributes.push_back({.name = key, .text = text});
    return true;
  }
  const std::string_view keyword = peekWord();
  RawAttribute attribute{keyword.empty() ? Attribute::None : Attribute::getAttrKindFromName(keyword)};
  if (attribute.kind == Attribute::None || (isOfFunction && attribute.kind == Attribute::Alignment)) return false;
  require(isOfFunction ? Attribute::canUseAsFnAttr(attribute.kind) : Attribute::canUseAsParamAttr(attribute.kind));
  take(keyword);
  switch (attribute.kind) {
  case Attribute::Alignment: attribute.number = readAlignment(); break;
  case Attribute::Memory: attribute.number = readMemoryEffects(); break;
  case Attribute::Dereferenceable:
  case Attribute::DereferenceableOrNull: attribute.number = numberInParentheses(); break;
  case Attribute::NoFPClass:
    for (expect('('); !consume(')');) attribute.number |= either("nan", "inf") ? llvm::fcNan : llvm::fcInf;
    break;
  case Attribute::Captures: attribute.number = readCaptures(); break;
  case Attribute::Initializes:
    expect('(');
    listUntil(')', [&] {
      expect('(');
      const uint64_t start = number();
      require(consume(',') && number() > start && consume(')'));
    });
    break;
  case Attribute::Range: {
    expect('(');
    const Type type = readType();
    const Attr lower = readNumber(type);
    expect(',');
    const Attr upper = readNumber(type);
    require(isInteger(type) && lower != upper && consume(')'));
    attribute.value = ll::ConstantRangeAttr::get(context, lower, upper);
    break;
  }
  default:
    if (Attribute::isEnumAttrKind(attribute.kind)) break;
    require(Attribute::isTypeAttrKind(attribute.kind) && consume('('));
    attribute.value = readType();
    expect(')');
  }
  require(std::ranges::count(attributes, attribute.kind, &RawAttribute::kind) == 0);
  attributes.push_back(attribute);
  return true;
}

DirectReader::Attributes DirectReader::readGroup() {
  Attributes attributes;
  for (expect('{'); !consume('}');) require(readAttribute(true, attributes));
  return attributes;
}

DirectReader::Attributes DirectReader::readFunctionAttributes() {
  Attributes attributes;
  while (peek() == '#' || readAttribute(true, attributes))
    if (peek() == '#') attributes.append(resolve(groups, name('#'), &DirectReader::readGroup));
  return attributes;
}

Attr DirectReader::readParameterAttributes() {
  const char* start = position();
  Attributes attributes;
  while (readAttribute(false, attributes)) {
  }
  Attr& known = parameterSets[textSince(start)];
  return known ? known : known = parameterDictionary(attributes);
}

uint64_t DirectReader::readCallingConvention() {
  const std::string_view keyword = peekWord();
  if (!keyword.ends_with("cc") && keyword.find('_') == std::string_view::npos) return 0;
  const std::optional<uint64_t> found = ll::cConvDef.find(keyword.ends_with("cc") ? keyword : format("{}cc", keyword));
  if (found) take(keyword);
  return found.value_or(0);
}

/// Null for an array of integers, such as clang's "SDK Version": it has no plain form, and nor has a node that holds
/// it.
Attr DirectReader::readMetadataOperand() {
  if (consume("null")) return unitAttr;
  if (peek() == '[') {
    const Type type = readType();
    uint64_t count = 0;
    expect('[');
    listUntil(']', [&] {
      require(readType() == elementType(type));
      readNumber(elementType(type));
      ++count;
    });
    require(count == ll::arrayLength(type));
    return {};
  }
  if (peek() != '!') return readNumber(readType());
  if (position()[1] != '"') return readNode();
  moveTo(position() + 1);
  return string(decodedString());
}

Attr DirectReader::readNode() {
  const Attr node = readNodeOrNull();
  require(static_cast<bool>(node));
  return node;
}

Attr DirectReader::readNodeOrNull() {
  require(peek() == '!');
  if (position()[1] != '{') return resolve(nodes, name('!'), &DirectReader::readNodeDefinition);
  const Nested nested(depth);
  moveTo(position() + 2);
  SmallVector<Attr, 8> operands;
  listUntil('}', [&] { operands.push_back(readMetadataOperand()); });
  return llvm::is_contained(operands, Attr()) ? Attr() : arrayAttr(context, operands);
}

Attr DirectReader::readNodeDefinition() {
  const bool isDistinct = consume("distinct");
  require(consume('!') && consume('{'));
  SmallVector<Attr, 8> operands;
  listUntil('}', [&] {
    const char* start = position();
    const bool isItself =
        isDistinct && operands.empty() && peek() == '!' && isDigit(start[1]) && name('!') == currentName;
    if (!isItself) moveTo(start);
    operands.push_back(isItself ? extensions::itself : readMetadataOperand());
  });
  if (llvm::is_contained(operands, Attr())) return {};
  const Attr list = arrayAttr(context, operands);
  require(list.depth() < Nested::mostDepth);
  return isDistinct ? distinctAttr(context, list) : list;
}

Attachment DirectReader::readAttachment() {
  const std::string_view kind = name('!');
  const Attr node = readNode();
  // LLVM upgrades the oldest form of TBAA tags, which starts with a name.
  require(kind != "dbg" && !isDigit(kind[0]) &&
          (kind != "tbaa" || (!node.children().empty() && !node.child(0).is(kind::String))));
  return {kind, node};
}

} // namespace skerry::importing
