// The table of attributes and types, and those that are stored as text or in the LLVM dialect's binary form.
#include "bytecode/read_attrs.h"

#include "support/limits.h"

namespace skerry::bytecode {
namespace {

Attr checkLocation(Attr attr, const ByteReader& reader) {
  if (!isLocation(attr)) reader.fail("an attribute stands where a location should");
  return attr;
}

} // namespace

AttrReader::AttrReader(const InputFile& file)
    : file(file), context(file.context), section(file.section(Section::Attributes).rest()),
      sharedParser(context, file.source) {
  ByteReader sizes = file.section(Section::AttributeSizes), data = file.section(Section::Attributes);
  attributeCount = sizes.count();
  typeCount = sizes.count();
  entries.reserve(attributeCount + typeCount + 1);
  encodings.reserve(attributeCount + typeCount);
  const auto nextStart = [&] { return static_cast<uint32_t>(section.size() - data.remaining()); };
  while (!sizes.atEnd()) {
    const std::string_view dialect = file.dialect(sizes);
    const Encoding binary = dialect == "builtin" ? Encoding::Builtin
                            : dialect == "llvm"  ? Encoding::Llvm
                                                 : Encoding::Unknown;
    if (binary == Encoding::Unknown) unknownDialects.emplace_back(entries.size(), dialect);
    for (size_t left = sizes.count(); left != 0; --left) {
      const auto [size, isBinary] = sizes.flagged();
      entries.push_back({.start = nextStart()});
      encodings.push_back(isBinary ? binary : Encoding::Text);
      data.bytes(size);
    }
  }
  if (entries.size() != attributeCount + typeCount)
    sizes.fail("there are {} attributes and types, not {}", entries.size(), attributeCount + typeCount);
  entries.push_back({.start = nextStart()});
  wasOpened.resize(entries.size());
}

Attr AttrReader::attribute(ByteReader& reader, Kind kind) {
  const Attr attr = attribute(reader);
  if (!attr.is(kind)) reader.fail("an attribute is of the wrong kind");
  return attr;
}

Attr AttrReader::location(ByteReader& reader) { return checkLocation(attribute(reader), reader); }

Location AttrReader::placement(ByteReader& reader) {
  const size_t index = reader.index(attributeCount, "attribute");
  uint32_t& id = entries[index].decodedId;
  if (ByteReader contents = readerOf(index); id == 0 && encodings[index] == Encoding::Builtin &&
                                             static_cast<AttrCode>(contents.number()) == AttrCode::FileLoc) {
    id = context.deferFileLoc(decodePosition(contents));
    contents.expectEnd("a location");
  }
  if (id < Context::firstDeferredId) checkLocation(entry(index), reader);
  return {file.location.origin, id};
}

/// Debug information and call sites make chains of any length. So past some depth the calls unwind, and the entries
/// that were open are taken up again, innermost first.
void AttrReader::resolve(size_t index) {
  struct Postponed {};
  constexpr unsigned deepestRecursion = 100;
  const auto decodeInnermost = [&] {
    const size_t innermost = open.back();
    ++depth;
    entries[innermost].decodedId = decode(innermost).id();
    --depth;
    open.pop_back();
  };
  if (wasOpened[index]) readerOf(index).fail("an attribute or type holds itself");
  wasOpened[index] = true;
  open.push_back(index);
  if (depth > deepestRecursion) throw Postponed();
  if (depth != 0) return decodeInnermost();
  while (!open.empty()) {
    try {
      decodeInnermost();
    } catch (const Postponed&) {
      depth = 0;
    }
  }
}

Attr AttrReader::decode(size_t index) {
  const Encoding encoding = encodings[index];
  ByteReader reader = readerOf(index);
  const bool isType = index >= attributeCount;
  Attr decoded;
  if (encoding == Encoding::Builtin) {
    decoded = isType ? decodeBuiltinType(reader) : decodeBuiltinAttribute(reader, index);
  } else if (encoding == Encoding::Text) {
    decoded = decodeText(reader, isType);
  } else if (encoding == Encoding::Llvm && !isType) {
    decoded = decodeLlvmAttribute(reader);
  } else {
    const auto* after = llvm::partition_point(unknownDialects, [&](const auto& run) { return run.first <= index; });
    fail(file.location, "{} of the dialect '{}' is in a binary form that Skerry does not know",
         isType ? "a type" : "an attribute", encoding == Encoding::Llvm ? "llvm" : after[-1].second);
  }
  reader.expectEnd("an attribute or type");
  if (isType && decoded.depth() > limits::nesting)
    fail(file.location, "a type nests more than {} deep", limits::nesting);
  const bool isContainer = decoded.is(kind::Array) || decoded.is(kind::Dictionary);
  return isContainer ? sharedParser.checkedContainer(decoded, file.location) : decoded;
}

Attr AttrReader::distinct(uint64_t number, Attr referenced) {
  Attr& known = distincts[number];
  if (!known) known = distinctAttr(context, referenced);
  return known;
}

Attr AttrReader::decodeText(ByteReader& reader, bool isType) {
  const std::string_view text = reader.bytes(reader.rest().find('\0'));
  reader.byte();
  // MLIR numbers distinct attributes afresh in each entry, so the same text in two means different attributes.
  std::optional<Parser> fresh;
  const bool isOwnFile = file.producer == ownProducer;
  Parser& parser = !isOwnFile && text.find("distinct[") != std::string_view::npos ? fresh.emplace(context, file.source)
                                                                                  : sharedParser;
  const auto resolve = [&](uint64_t number, Attr referenced) { return distinct(number, referenced); };
  if (isOwnFile) parser.resolveDistinct = resolve;
  try {
    parser.restrictTo(text);
    const Attr parsed = isType ? parser.type() : parser.attribute();
    if (parser.position() != text.data() + text.size()) parser.failExpected("the end of the text");
    return parsed;
  } catch (const Error& error) {
    // Its position would be a line of the binary file.
    constexpr size_t shown = 60;
    fail(file.location, "in '{}{}': {}", text.substr(0, shown), text.size() > shown ? "..." : "", error.what());
  }
}

Attr AttrReader::decodeLlvmAttribute(ByteReader& reader) {
  const NodeLayout& layout = llvmLayouts()[reader.index(llvmLayouts().size(), "kind of LLVM attribute")];
  SmallVector<Attr, 16> params;
  for (const auto [param, field] : llvm::zip_equal(layout.params, attrDef(layout.kind).params))
    params.push_back(decodeParam(reader, static_cast<Param>(param), *field.shape));
  const Attr node = makeNode(context, layout.kind, params);
  verifyNode(context, node, file.location);
  return node;
}

Attr AttrReader::decodeParam(ByteReader& reader, Param param, const AttrShape& shape) {
  const auto numberAttr = [&](uint64_t value) {
    return integerAttr(context, shape.type(context), static_cast<int64_t>(value));
  };
  switch (param) {
  case Param::Attribute: return attribute(reader);
  case Param::OptionalAttribute: return optionalAttribute(reader);
  case Param::Number: return numberAttr(reader.number());
  case Param::OptionalNumber: {
    const auto [value, isPresent] = reader.flagged();
    return isPresent ? numberAttr(value) : Attr();
  }
  case Param::Byte: return boolAttr(context, reader.byte() != 0);
  case Param::String: return stringAttr(context, file.string(reader));
  case Param::Attributes: {
    SmallVector<Attr, 8> elements(reader.byte() != 0 ? reader.count() : 0);
    for (Attr& element : elements)
      if (element = optionalAttribute(reader); !element) reader.fail("a list of attributes has a gap");
    return arrayAttr(context, elements);
  }
  case Param::Numbers: {
    SmallVector<int64_t, 4> numbers(reader.byte() != 0 ? reader.count() : 0);
    for (int64_t& number : numbers) number = static_cast<int64_t>(reader.number());
    return denseArrayAttr(context, numbers);
  }
  case Param::Missing: break;
  }
  return {};
}

} // namespace skerry::bytecode
