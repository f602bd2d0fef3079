// A bytecode file's sections, and the tables that its attributes and ops refer to.
#pragma once

#include "bytecode/byte_reader.h"
#include "ir/context.h"

namespace skerry::bytecode {

struct OpName {
  std::string_view dialect, name;
  /// Whether its writer knew the op, and so stored its properties in the op's own layout.
  bool wasRegistered = true;
};

class InputFile {
public:
  /// Reads the tables, and puts the resources into the context.
  InputFile(Context& context, const Source& source);

  /// A reader at the start of the section.
  ByteReader section(Section id) const { return sections[static_cast<size_t>(id)]; }
  /// These read an index, and give what it stands for.
  std::string_view string(ByteReader& reader) const { return stringAt(reader.number(), reader); }
  std::string_view dialect(ByteReader& reader) const { return dialects[reader.index(dialects.size(), "dialect")]; }
  std::string_view resourceKey(ByteReader& reader) const {
    return resourceKeys[reader.index(resourceKeys.size(), "resource")];
  }

  Context& context;
  const Source& source;
  /// Names the file in messages, without a line.
  Location location;
  unsigned version = 0;
  std::string_view producer;
  SmallVector<OpName, 0> opNames;
  SmallVector<ByteReader, 0> properties;

private:
  void readHeader(ByteReader& reader);
  void readSections(ByteReader& reader);
  void readStrings(ByteReader reader);
  void readDialects(ByteReader reader);
  void readProperties(ByteReader reader);
  void readResources(ByteReader sizes, ByteReader data);
  std::string_view stringAt(uint64_t index, const ByteReader& reader) const {
    return strings[reader.checkIndex(index, strings.size(), "string")];
  }

  std::array<ByteReader, sectionCount> sections;
  SmallVector<std::string_view, 0> strings, dialects, resourceKeys;
};

} // namespace skerry::bytecode
