#include "bytecode/write_ops.h"

namespace skerry::bytecode {
namespace {

uint64_t idOf(Attr attr) { return attr ? attr.id() : 0; }

} // namespace

void OpWriter::writeRoot(OpRef root) {
  if (!root.operands().empty() || root.resultCount() != 0)
    fail(root, "has operands or results, so it cannot be the top op of a bytecode file");
  Numbering numbering{IdMap<Value, uint32_t>(root.body().nodeCount()),
                      IdMap<Block, uint32_t>(root.body().blockCount())};
  out.flagged(1, false);
  writeOp(root, numbering);
}

OpWriter::Shape OpWriter::shapeOf(OpRef op) {
  const GenericSizes sizes =
      op.has(OperandSegments) || !op.def().successors.empty() ? genericSizes(op) : GenericSizes();
  const OpAttrs own = op.attrs();
  const ShapeKey key{static_cast<uint64_t>(op.opcode()) << 32 | own.flags,
                     idOf(own.stored) << 32 | idOf(sizes.segments), idOf(sizes.successors)};
  auto& [lastKey, lastShape] = recentShapes[static_cast<size_t>(op.opcode()) % recentShapes.size()];
  if (key == lastKey) return lastShape;
  const auto [found, isNew] = shapes.try_emplace(key);
  if (isNew) found->second = encodeShape(op, sizes);
  lastKey = key;
  return lastShape = found->second;
}

uint32_t OpWriter::nameOf(OpRef op) {
  const auto [found, isNew] = nameIndices.try_emplace(op.name(), nameCount());
  if (!isNew) return found->second;
  layouts.push_back(propertiesOf(op.def(), version));
  const auto [dialect, name] = llvm::StringRef(op.name()).split('.');
  names.number(attrs.dialects.indexOf(dialect));
  names.number(1);
  if (version >= since::properties)
    names.flagged(attrs.strings.indexOf(name), !op.is(pseudo::Unregistered));
  else
    attrs.string(names, name);
  return found->second;
}

OpWriter::Shape OpWriter::encodeShape(OpRef op, GenericSizes sizes) {
  Shape shape{};
  shape.name = nameOf(op);
  const Attr dictionary = version >= since::properties ? op.discardableAttrs() : withPropertiesInDictionary(op);
  if (!entries(dictionary).empty()) {
    shape.parts |= HasAttributes;
    shape.dictionary = attrs.attributes.indexOf(dictionary);
  }
  if (version < since::properties) return shape;

  ByteWriter entry;
  if (!op.is(pseudo::Unregistered))
    encodeProperties(entry, op, layouts[shape.name], sizes);
  else if (const Attr plain = op.attr(1U))
    attrs.attribute(entry, plain);
  if (entry.size() == 0) return shape;
  shape.parts |= HasProperties;
  shape.properties = static_cast<uint32_t>(propertiesCount++);
  properties.blob(entry.contents());
  return shape;
}

/// What an old version has no place for is left out, as MLIR does, but with a warning.
Attr OpWriter::withPropertiesInDictionary(OpRef op) {
  const auto warnOfLoss = [&](std::string_view what) {
    warn(context, op.location(), format("bytecode version {} cannot hold the {} of '{}'", version, what, op.name()));
  };
  if (op.is(pseudo::Unregistered)) {
    if (op.attr(1U)) warnOfLoss("properties");
    return op.discardableAttrs();
  }
  SmallVector<NamedAttr, 8> all(entries(op.discardableAttrs()));
  for (const NamedAttr& property : genericProperties(op)) {
    const int field = op.def().field(property.name.bytes());
    if (field < 0 || !op.def().attrs[field].native)
      all.push_back(property);
    else if (property.value.value() != 0)
      warnOfLoss(property.name.bytes());
  }
  return dictionaryAttr(context, all);
}

void OpWriter::encodeProperties(ByteWriter& entry, OpRef op, ArrayRef<Property> layout, GenericSizes sizes) {
  for (const Property& property : layout) {
    const Attr value = property.field >= 0                 ? op.attr(static_cast<unsigned>(property.field))
                       : property.name == segmentSizesName ? sizes.segments
                                                           : sizes.successors;
    if (!value && property.form == Property::Form::Attribute) fail(op, "needs the attribute '{}'", property.name);
    switch (property.form) {
    case Property::Form::Attribute: attrs.attribute(entry, value); break;
    case Property::Form::AttributeOrUnit: attrs.attribute(entry, value ? value : unitAttr); break;
    case Property::Form::OptionalAttribute: attrs.optionalAttribute(entry, value); break;
    case Property::Form::Number: entry.number(value ? value.value() : 0); break;
    case Property::Form::SegmentSizes:
      entry.flagged(value.bytesAs<uint32_t>().size(), false);
      for (const uint32_t size : value.bytesAs<uint32_t>()) entry.number(size);
    }
  }
}

void OpWriter::writeOp(OpRef op, Numbering& numbering) {
  const Shape shape = shapeOf(op);
  const unsigned resultCount = op.resultCount();
  const ArrayRef<Value> operands = op.operands();
  const ArrayRef<Successor> successors = op.successors();
  out.number(shape.name);
  out.byte(shape.parts | (resultCount != 0 ? HasResults : 0) | (operands.empty() ? 0 : HasOperands) |
           (successors.empty() ? 0 : HasSuccessors) | (op.regionCount() != 0 ? HasRegions : 0));
  attrs.location(out, op.location());
  if ((shape.parts & HasAttributes) != 0) out.number(shape.dictionary);
  if ((shape.parts & HasProperties) != 0) out.number(shape.properties);
  if (resultCount != 0) out.number(resultCount);
  for (unsigned i = 0; i < resultCount; ++i) attrs.type(out, op.resultType(i));
  if (!operands.empty()) out.number(operands.size());
  if (successors.empty()) {
    for (const Value operand : operands) out.number(numbering.values[operand]);
  } else {
    for (const Value operand : genericOperands(op)) out.number(numbering.values[operand]);
    out.number(successors.size());
    for (const Successor& edge : successors) out.number(numbering.blocks[edge.block]);
  }
  if (op.regionCount() != 0) writeRegions(op, numbering);
}

void OpWriter::writeRegions(OpRef op, Numbering& outer) {
  const bool isIsolated = op.has(Isolated), hasSection = isIsolated && version >= since::regionSections;
  out.flagged(op.regionCount(), isIsolated);
  const size_t section = hasSection ? out.openSection(Section::Ir) : 0;
  Numbering inner;
  if (isIsolated) {
    inner.values.reset(op.region().body->nodeCount());
    inner.blocks.reset(op.region().body->blockCount());
  }
  for (unsigned i = 0; i < op.regionCount(); ++i) writeRegion(op.region(i), isIsolated ? inner : outer);
  if (hasSection) out.closeSection(section);
}

void OpWriter::writeRegion(RegionRef region, Numbering& numbering) {
  Body& body = *region.body;
  out.number(region.blocks().size());
  if (region.empty()) return;
  const uint32_t first = numbering.next;
  for (uint32_t position = 0; const Block block : region.blocks()) {
    numbering.blocks[block] = position++;
    for (const Value argument : body.arguments(block)) numbering.values[argument] = numbering.next++;
    for (const Op id : body.ops(block))
      for (unsigned i = 0, count = body[id].resultCount(); i < count; ++i)
        numbering.values[Value(id.index + i)] = numbering.next++;
  }
  out.number(numbering.next - first);
  for (const Block block : region.blocks()) {
    out.flagged(body.ops(block).size(), !body.arguments(block).empty());
    if (!body.arguments(block).empty()) writeArguments(body, body.arguments(block));
    for (const Op id : body.ops(block)) writeOp(body[id], numbering);
  }
  numbering.next = first;
}

void OpWriter::writeArguments(Body& body, ArrayRef<Value> arguments) {
  out.number(arguments.size());
  for (const Value argument : arguments) {
    const Location location = body.node(argument).location;
    const bool isKnown = location.attr != unknownLoc.id() && location != Location();
    const bool mayOmitLocation = version >= since::optionalArgumentLocations;
    if (mayOmitLocation)
      out.flagged(attrs.types.indexOf(body.type(argument)), isKnown);
    else
      attrs.type(out, body.type(argument));
    if (!mayOmitLocation || isKnown) attrs.location(out, location);
  }
  if (version >= since::useListOrders) out.byte(0);
}

} // namespace skerry::bytecode
