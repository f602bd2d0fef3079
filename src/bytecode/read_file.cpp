#include "bytecode/read_file.h"

#include "bytecode/bytecode.h"

namespace skerry::bytecode {
namespace {

Location locationOfWholeFile(Context& context, const Source& source) {
  Source nameOnly(source.name(), "", nullptr);
  nameOnly.resolve = [](uint32_t) { return LineColumn(); };
  return {context.addSource(std::move(nameOnly)).originAt(size_t(0))};
}

/// An older version has no flag in the number.
Flagged readFlaggedIf(ByteReader& reader, bool hasFlag) {
  return hasFlag ? reader.flagged() : Flagged{reader.number(), false};
}

Resource readBlob(ByteReader& reader) {
  const uint64_t alignment = reader.number(), size = reader.number();
  reader.align(alignment);
  return {std::string(reader.bytes(size)), static_cast<uint32_t>(alignment)};
}

} // namespace

InputFile::InputFile(Context& context, const Source& source)
    : context(context), source(source), location(locationOfWholeFile(context, source)) {
  ByteReader reader(source, source.text());
  readHeader(reader);
  readSections(reader);
  readStrings(section(Section::Strings));
  readDialects(section(Section::Dialects));
  if (section(Section::Properties)) readProperties(section(Section::Properties));
  if (section(Section::ResourceSizes)) readResources(section(Section::ResourceSizes), section(Section::Resources));
}

void InputFile::readHeader(ByteReader& reader) {
  if (reader.bytes(magic.size()) != magic) fail(location, "the file is not MLIR bytecode");
  const uint64_t stated = reader.number();
  if (stated > latestBytecodeVersion)
    fail(location, "the bytecode has version {}; the latest that Skerry reads is {}", stated, latestBytecodeVersion);
  version = static_cast<unsigned>(stated);
  producer = reader.bytes(reader.rest().find('\0'));
  reader.byte();
}

void InputFile::readSections(ByteReader& reader) {
  while (!reader.atEnd()) {
    const auto [id, contents] = reader.section();
    if (section(id)) reader.fail("section {} appears twice", static_cast<unsigned>(id));
    sections[static_cast<size_t>(id)] = contents;
  }
  const auto require = [&](Section id, bool isNeeded = true) {
    if (isNeeded && !section(id)) reader.fail("section {} is missing", static_cast<unsigned>(id));
  };
  for (const Section id :
       {Section::Strings, Section::Dialects, Section::Attributes, Section::AttributeSizes, Section::Ir})
    require(id);
  require(Section::Properties, version >= since::properties);
  require(Section::Resources, bool(section(Section::ResourceSizes)));
  require(Section::ResourceSizes, bool(section(Section::Resources)));
}

/// The sizes come last to first, and count a NUL after each string.
void InputFile::readStrings(ByteReader reader) {
  SmallVector<uint64_t, 0> sizes(reader.count());
  for (uint64_t& size : llvm::reverse(sizes)) size = reader.number();
  strings.reserve(sizes.size());
  for (const uint64_t size : sizes) {
    strings.push_back(reader.bytes(size - 1));
    reader.byte();
  }
  reader.expectEnd("the strings");
}

void InputFile::readDialects(ByteReader reader) {
  dialects.resize(reader.count());
  for (std::string_view& name : dialects) {
    const auto [index, hasVersion] = readFlaggedIf(reader, version >= since::dialectVersions);
    name = stringAt(index, reader);
    // None of Skerry's dialects has versions, and only its own dialect could read one.
    if (hasVersion) reader.section(Section::DialectVersion);
  }
  if (version >= since::opNameCount) opNames.reserve(reader.count());
  while (!reader.atEnd()) {
    const std::string_view owner = dialect(reader);
    for (size_t left = reader.count(); left != 0; --left) {
      const auto [index, wasRegistered] = readFlaggedIf(reader, version >= since::properties);
      opNames.push_back({owner, stringAt(index, reader), wasRegistered});
    }
  }
}

void InputFile::readProperties(ByteReader reader) {
  if (reader.atEnd()) return;
  properties.resize(reader.count());
  for (ByteReader& entry : properties) entry = reader.take(reader.number());
  reader.expectEnd("the properties");
}

void InputFile::readResources(ByteReader sizes, ByteReader data) {
  const auto readGroup = [&](auto&& readValue) {
    for (size_t left = sizes.count(); left != 0; --left) {
      const std::string_view key = string(sizes);
      ByteReader value = data.take(sizes.number());
      readValue(key, static_cast<ResourceCode>(sizes.byte()), value);
      value.expectEnd("a resource");
    }
  };
  for (size_t left = sizes.count(); left != 0; --left) {
    const std::string_view group = string(sizes);
    readGroup([&](std::string_view key, ResourceCode code, ByteReader& value) {
      if (value.atEnd()) return; // Its data was left out.
      ExternalResource& resource = context.externalResources.emplace_back();
      resource.owner = group;
      resource.key = key;
      switch (code) {
      case ResourceCode::Blob: resource.blob = readBlob(value); return;
      case ResourceCode::Bool: resource.value = boolAttr(context, value.byte() != 0); return;
      case ResourceCode::String: resource.value = stringAttr(context, string(value)); return;
      }
      value.fail("the resource '{}' is of no known kind", key);
    });
  }
  while (!sizes.atEnd()) {
    const std::string_view owner = dialect(sizes);
    readGroup([&](std::string_view key, ResourceCode code, ByteReader& value) {
      if (owner != "builtin") fail(location, "the resource '{}' belongs to the unknown dialect '{}'", key, owner);
      resourceKeys.push_back(key);
      if (value.atEnd()) return; // Only declared.
      if (code != ResourceCode::Blob) value.fail("the resource '{}' is no blob", key);
      context.resources.insert_or_assign(std::string(key), readBlob(value));
    });
  }
}

} // namespace skerry::bytecode
