// Turns an op's name, attributes and properties into its opcode and OpAttrs. A module has few different combinations,
// so each is decoded once.
#pragma once

#include "bytecode/read_attrs.h"

namespace skerry::bytecode {

struct OpShape {
  Opcode opcode{};
  /// Whether its row has operand groups or successors to share the operands among.
  bool splitsOperands = false;
  OpAttrs attrs;
  /// The dictionary that says how, for applyGenericForm; may be null.
  Attr sizes;
};

class ShapeReader {
public:
  ShapeReader(const InputFile& file, AttrReader& attrs);

  size_t readName(ByteReader& reader) const { return reader.index(names.size(), "op name"); }
  Opcode opcode(size_t name) { return resolve(name, file.location).opcode; }
  /// Reads the indices of the attributes and properties, if `parts` has them.
  OpShape read(ByteReader& reader, size_t name, uint8_t parts, Location location);

private:
  struct Name {
    Opcode opcode = pseudo::Erased; ///< Until it is resolved.
    Attr text;                      ///< Of an unregistered op.
    SmallVector<Property, 0> layout;
    /// The last op of this name; most repeat it.
    uint64_t lastIndices = ~uint64_t(0);
    OpShape lastShape;
  };

  const Name& resolve(size_t name, Location location);
  OpShape decode(size_t name, Attr dictionary, ByteReader properties, Location location);
  Attr decodeProperty(ByteReader& reader, const Property& property, const OpDef& def);
  Attr decodeSegmentSizes(ByteReader& reader, const OpDef& def);

  const InputFile& file;
  Context& context;
  AttrReader& attrs;
  std::vector<Name> names;
  DenseMap<std::pair<size_t, uint64_t>, OpShape> known;
};

} // namespace skerry::bytecode
