// Writes the section of ops, and collects their names and properties.
#pragma once

#include "bytecode/write_tables.h"
#include "ir/generic_form.h"

namespace skerry::bytecode {

class OpWriter {
public:
  OpWriter(Context& context, AttrWriter& attrs, unsigned version) : context(context), attrs(attrs), version(version) {}

  void writeRoot(OpRef root);

  /// The names, as the dialect section ends.
  ByteWriter names;
  size_t nameCount() const { return layouts.size(); }
  /// Each with its size before it.
  ByteWriter properties;
  size_t propertiesCount = 0;
  ByteWriter out;

private:
  /// What ops with the same opcode, attributes and operand group sizes have in common.
  struct Shape {
    uint32_t name, dictionary, properties;
    uint8_t parts;
  };
  /// The opcode and the flags; the ids of the stored attributes and of the segment sizes; that of the successors'
  /// sizes.
  using ShapeKey = std::tuple<uint64_t, uint64_t, uint64_t>;
  struct Numbering {
    IdMap<Value, uint32_t> values;
    IdMap<Block, uint32_t> blocks;
    uint32_t next = 0;
  };

  Shape shapeOf(OpRef op);
  Shape encodeShape(OpRef op, GenericSizes sizes);
  uint32_t nameOf(OpRef op);
  Attr withPropertiesInDictionary(OpRef op);
  void encodeProperties(ByteWriter& entry, OpRef op, ArrayRef<Property> layout, GenericSizes sizes);
  void writeOp(OpRef op, Numbering& numbering);
  void writeRegions(OpRef op, Numbering& outer);
  void writeRegion(RegionRef region, Numbering& numbering);
  void writeArguments(Body& body, ArrayRef<Value> arguments);

  Context& context;
  AttrWriter& attrs;
  unsigned version;
  DenseMap<ShapeKey, Shape> shapes;
  std::array<std::pair<ShapeKey, Shape>, 251> recentShapes = {}; ///< By opcode; most ops repeat the last of theirs.
  DenseMap<llvm::StringRef, uint32_t> nameIndices;
  std::vector<SmallVector<Property, 0>> layouts; ///< By the index of the name.
};

} // namespace skerry::bytecode
