// The attributes and types of a bytecode file, each decoded when it is first needed.
#pragma once

#include "bytecode/read_file.h"
#include "text/parser.h"

namespace skerry::bytecode {

class AttrReader {
public:
  explicit AttrReader(const InputFile& file);

  /// These read an index, and give what it stands for.
  Attr attribute(ByteReader& reader) { return attributeAt(reader.number(), reader); }
  Attr optionalAttribute(ByteReader& reader) {
    const auto [index, isPresent] = reader.flagged();
    return isPresent ? attributeAt(index, reader) : Attr();
  }
  Attr attribute(ByteReader& reader, Kind kind);
  Attr location(ByteReader& reader);
  /// The same for an op or an argument. A plain file location is deferred: see Context::deferFileLoc.
  Location placement(ByteReader& reader);
  Type type(ByteReader& reader) { return typeAt(reader.number(), reader); }

  /// For an index that `reader` has read.
  Attr attributeAt(uint64_t index, const ByteReader& reader) {
    return entry(reader.checkIndex(index, attributeCount, "attribute"));
  }
  Type typeAt(uint64_t index, const ByteReader& reader) {
    return entry(attributeCount + reader.checkIndex(index, typeCount, "type")).asType();
  }

private:
  enum class Encoding : uint8_t { Text, Builtin, Llvm, Unknown };
  struct Entry {
    uint32_t start = 0; ///< In the section; the next entry's is its end.
    uint32_t decodedId = 0;
  };

  Attr entry(size_t index) {
    if (entries[index].decodedId == 0) resolve(index);
    return context.attr(entries[index].decodedId);
  }
  ByteReader readerOf(size_t index) const {
    const uint32_t start = entries[index].start;
    return {file.source, std::string_view(section.data() + start, entries[index + 1].start - start)};
  }
  void resolve(size_t index);
  Attr decode(size_t index);
  Attr decodeText(ByteReader& reader, bool isType);
  Attr decodeLlvmAttribute(ByteReader& reader);
  Attr decodeParam(ByteReader& reader, Param param, const AttrShape& shape);
  Attr distinct(uint64_t number, Attr referenced);

  // In read_builtin.cpp.
  Attr decodeBuiltinAttribute(ByteReader& reader, size_t index);
  FilePosition decodePosition(ByteReader& reader);
  Attr decodeLocation(ByteReader& reader, AttrCode code);
  Attr decodeElements(ByteReader& reader, AttrCode code);
  Attr decodeDictionary(ByteReader& reader);
  Attr decodeSymbolPath(ByteReader& reader);
  Attr decodeScalar(ByteReader& reader, AttrCode code);
  Type decodeBuiltinType(ByteReader& reader);
  Type decodeShapedType(ByteReader& reader, TypeCode code);
  SmallVector<Type, 8> decodeTypes(ByteReader& reader);

  const InputFile& file;
  Context& context;
  std::string_view section;
  size_t attributeCount = 0, typeCount = 0;
  std::vector<Entry> entries; ///< The attributes, the types, and one that marks the end.
  std::vector<Encoding> encodings;
  SmallVector<std::pair<size_t, std::string_view>, 0> unknownDialects; ///< The first entry of each such run.
  Parser sharedParser;
  std::map<uint64_t, Attr> distincts; ///< In a file that Skerry wrote: by the index of the entry.
  SmallVector<size_t, 8> open;        ///< The entries being decoded; each waits for the next.
  std::vector<bool> wasOpened;
  unsigned depth = 0;
};

} // namespace skerry::bytecode
