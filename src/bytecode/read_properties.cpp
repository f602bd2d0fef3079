#include "bytecode/read_properties.h"

#include "ir/generic_form.h"

namespace skerry::bytecode {
namespace {

/// The shape of an op that has a row, while its attributes come in.
class ShapeDraft {
public:
  ShapeDraft(Context& context, Opcode opcode, Location location)
      : context(context), opcode(opcode), def(opDef(opcode)), location(location), draft(context, opcode) {}

  /// `field` is -1 for a name that is no attribute of the row. Returns whether the row has any use for it.
  bool set(std::string_view name, int field, Attr value) {
    if (field < 0 && !holdsSizes(def, name)) return false;
    if (field < 0)
      sizes = withEntry(context, sizes, name, value);
    else if (!draft.set(static_cast<unsigned>(field), value))
      fail(location, "'{}' cannot have {} as its '{}'", def.name, value, name);
    return true;
  }
  bool set(std::string_view name, Attr value) { return set(name, def.field(name), value); }

  /// Old versions keep the row's attributes among the discardable ones.
  void takeAttributes(Attr dictionary) {
    SmallVector<NamedAttr, 8> discardable;
    for (const NamedAttr& entry : entries(dictionary))
      if (!set(entry.name.bytes(), entry.value)) discardable.push_back(entry);
    if (!discardable.empty()) draft.setDiscardable(dictionaryAttr(context, discardable));
  }

  OpShape finish() { return {opcode, def.has(OperandSegments) || !def.successors.empty(), draft.finish(), sizes}; }

private:
  Context& context;
  Opcode opcode;
  const OpDef& def;
  Location location;
  AttrDraft draft;
  Attr sizes;
};

} // namespace

ShapeReader::ShapeReader(const InputFile& file, AttrReader& attrs)
    : file(file), context(file.context), attrs(attrs), names(file.opNames.size()) {}

const ShapeReader::Name& ShapeReader::resolve(size_t index, Location location) {
  Name& name = names[index];
  if (name.opcode != pseudo::Erased) return name;
  const OpName& stored = file.opNames[index];
  const std::string text = format("{}{}{}", stored.dialect, stored.name.empty() ? "" : ".", stored.name);
  name.opcode = opcodeForName(context, text, location);
  if (name.opcode == pseudo::Unregistered)
    name.text = stringAttr(context, text);
  else
    name.layout = propertiesOf(opDef(name.opcode), file.version);
  return name;
}

OpShape ShapeReader::read(ByteReader& reader, size_t name, uint8_t parts, Location location) {
  // One more than each index, and 0 for none.
  const uint64_t dictionary = (parts & HasAttributes) != 0 ? reader.index(UINT32_MAX, "attribute") + 1 : 0;
  const uint64_t properties = (parts & HasProperties) != 0 ? reader.index(file.properties.size(), "properties") + 1 : 0;
  const uint64_t indices = dictionary << 32 | properties;
  Name& memo = names[name];
  if (memo.lastIndices == indices) return memo.lastShape;
  const auto [found, isNew] = known.try_emplace({name, indices});
  if (isNew) {
    const Attr attributes = dictionary != 0 ? attrs.attributeAt(dictionary - 1, reader) : Attr();
    if (attributes && !attributes.is(kind::Dictionary)) reader.fail("an op's attributes are no dictionary");
    found->second =
        decode(name, attributes, properties != 0 ? file.properties[properties - 1] : ByteReader(), location);
  }
  memo.lastIndices = indices;
  return memo.lastShape = found->second;
}

OpShape ShapeReader::decode(size_t index, Attr dictionary, ByteReader properties, Location location) {
  const Name& name = resolve(index, location);
  const bool isNative = properties && file.opNames[index].wasRegistered;
  const Attr plain = properties && !isNative ? attrs.attribute(properties) : Attr();
  if (name.text) {
    if (isNative) fail(location, "'{}' has properties in a binary form that Skerry does not know", name.text.bytes());
    AttrDraft draft(context, name.opcode);
    draft.set(0U, name.text);
    draft.set(1U, plain);
    draft.setDiscardable(dictionary);
    return {.opcode = name.opcode, .attrs = draft.finish()};
  }

  if (plain && !plain.is(kind::Dictionary)) fail(location, "an op's properties must be a dictionary, not {}", plain);
  ShapeDraft shape(context, name.opcode, location);
  shape.takeAttributes(dictionary);
  for (const auto [key, value] : entries(plain)) shape.set(key.bytes(), value);
  if (isNative) {
    for (const Property& property : name.layout)
      if (const Attr value = decodeProperty(properties, property, opDef(name.opcode)))
        shape.set(property.name, property.field, value);
    if (!properties.atEnd()) properties.fail("'{}' has more properties than in MLIR 22", opDef(name.opcode).name);
  }
  return shape.finish();
}

Attr ShapeReader::decodeProperty(ByteReader& reader, const Property& property, const OpDef& def) {
  switch (property.form) {
  case Property::Form::Attribute: return attrs.attribute(reader);
  case Property::Form::AttributeOrUnit: {
    const Attr value = attrs.attribute(reader);
    return value == unitAttr ? Attr() : value;
  }
  case Property::Form::OptionalAttribute: return attrs.optionalAttribute(reader);
  case Property::Form::SegmentSizes: return decodeSegmentSizes(reader, def);
  case Property::Form::Number: break;
  }
  return enumAttr(context, *def.attrs[property.field].shape, reader.number());
}

/// The sparse form has only the sizes that are not 0, each with its index in its low bits.
Attr ShapeReader::decodeSegmentSizes(ByteReader& reader, const OpDef& def) {
  const auto takesArguments = [](const SuccessorField& field) { return field.argumentsAt >= 0; };
  SmallVector<int32_t, 8> sizes(def.operands.size() + llvm::count_if(def.successors, takesArguments));
  const auto [count, isSparse] = reader.flagged();
  constexpr unsigned mostIndexBits = 8;
  const size_t indexBits = isSparse && count != 0 ? reader.index(mostIndexBits + 1, "index width") : 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t word = reader.number(), place = isSparse ? word & llvm::maskTrailingOnes<uint64_t>(indexBits) : i;
    sizes[reader.checkIndex(place, sizes.size(), "operand group")] =
        static_cast<int32_t>(reader.checkIndex(word >> indexBits, INT32_MAX, "operand"));
  }
  return denseArrayAttr(context, sizes);
}

} // namespace skerry::bytecode
