#include "dialects/llvm/data_layout.h"

#include "dialects/dlti/dlti.h"
#include "dialects/llvm/build.h"

#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace skerry::ll {
namespace {

constexpr uint64_t greatestSize = uint64_t(1) << 62;

uint64_t saturate(uint64_t size) { return std::min(size, greatestSize); }

/// One part of a data layout string, such as "p3:32:32": its letters, then numbers with colons between them.
class Component {
public:
  Component(llvm::StringRef text, Location location) : text(text), location(location) {
    require(!text.empty(), "is empty");
    letters = text.take_while(llvm::isAlpha);
    text.drop_front(letters.size()).split(fields, ':');
    if (text[0] == 'p' && fields[0].ends_with(")")) fields[0] = fields[0].split('(').first; // An address space's name.
  }

  void require(bool condition, std::string_view complaint) const {
    if (!condition) fail(location, "the data layout's component '{}' {}", std::string_view(text), complaint);
  }
  void requireFields(size_t least, size_t most) const {
    require(fields.size() >= least && fields.size() <= most, "has too few or too many fields");
  }
  unsigned number(size_t field, unsigned least = 1) const {
    unsigned value = 0;
    require(!fields[field].getAsInteger(10, value) && value >= least && llvm::isUInt<24>(value), "has a bad number");
    return value;
  }
  /// In bytes; `absent` if there is no such field.
  unsigned alignment(size_t field, unsigned absent = 1) const {
    if (field >= fields.size()) return absent;
    const unsigned bits = number(field, 8);
    require(std::has_single_bit(bits) && llvm::isUInt<16>(bits), "has an alignment that is no power of two");
    return bits / 8;
  }
  /// The least and the preferred alignment, from `field` on.
  std::pair<unsigned, unsigned> alignments(size_t field) const {
    const unsigned least = alignment(field), preferred = alignment(field + 1, least);
    require(preferred >= least, "prefers less than its least alignment");
    return {least, preferred};
  }

  /// Checks a component that says nothing about the size or alignment of a scalar.
  void verifyOther() const {
    if (letters == "m") {
      require(text.size() == 3 && text[1] == ':' && llvm::StringRef("elmoxwa").contains(text[2]), "names no mangling");
    } else if (letters == "n" || letters == "ni") {
      requireFields(letters.size(), SIZE_MAX);
      for (size_t i = letters.size() - 1; i < fields.size(); ++i) number(i);
    } else if (letters == "a") {
      requireFields(2, 3);
      require(fields[0].empty() || fields[0] == "0", "cannot have a size");
      alignments(fields[1] == "0" ? 2 : 1);
    } else if (letters == "S" || letters == "Fi" || letters == "Fn") {
      requireFields(1, 1);
      alignment(0);
    } else if (letters == "P" || letters == "G" || letters == "A") {
      requireFields(1, 1);
      number(0, 0);
    } else {
      require(text == "e" || text == "E" || text[0] == 's', "is unknown");
    }
  }

  llvm::StringRef letters;
  SmallVector<llvm::StringRef, 5> fields;

private:
  llvm::StringRef text;
  Location location;
};

} // namespace

DataLayout::DataLayout(std::string_view description, Location location)
    : integers{{1, 1, 1}, {8, 1, 1}, {16, 2, 2}, {32, 4, 4}, {64, 4, 8}}, pointers{{0, 8, 8, 64, 64}} {
  read(description, location);
}

void DataLayout::set(SmallVectorImpl<Entry>& entries, Entry entry) {
  Entry* at = llvm::partition_point(entries, [&](const Entry& other) { return other.key < entry.key; });
  if (at != entries.end() && at->key == entry.key)
    *at = entry;
  else
    entries.insert(at, entry);
}

void DataLayout::read(std::string_view description, Location location) {
  if (description.empty()) return;
  for (const llvm::StringRef text : llvm::split(description, '-')) {
    const Component component(text, location);
    const llvm::StringRef letters = component.letters;
    if (letters.starts_with("p") && letters.find_first_not_of("ue", 1) == llvm::StringRef::npos) {
      component.requireFields(3, 5);
      const auto [least, preferred] = component.alignments(2);
      const unsigned width = component.number(1),
                     indexWidth = component.fields.size() == 5 ? component.number(4) : width;
      component.require(indexWidth <= width, "has an index that is wider than its pointer");
      const unsigned space = component.fields[0].empty() ? 0 : component.number(0, 0);
      component.require(space != 0 || letters == "p", "cannot make address space 0 unstable or external");
      set(pointers, {space, least, preferred, width, indexWidth});
    } else if (letters == "i" || letters == "f" || letters == "v") {
      component.requireFields(2, 3);
      const auto [least, preferred] = component.alignments(1);
      component.require(!text.starts_with("i8:") || least == 1, "must align a byte to a byte");
      set(letters == "i" ? integers : letters == "f" ? floats : vectors, {component.number(0), least, preferred});
    } else {
      component.verifyOther();
      if (letters == "A") stackSpace = component.number(0, 0);
      if (letters == "e" || letters == "E") bigEndian = letters == "E";
    }
  }
}

void DataLayout::readSpec(Attr spec) {
  for (const Attr entry : dlti::entriesOf(spec)) {
    const Attr key = dlti::EntryAttr(entry).key(), value = dlti::EntryAttr(entry).setting();
    if (key.bytes() == "dlti.alloca_memory_space") stackSpace = static_cast<unsigned>(value.value());
    if (key.bytes() == "dlti.endianness") bigEndian = value.bytes() == "big";
    if (!key.isType() || !value.is(kind::DenseElements)) continue;
    const Type type = key.asType();
    const int64_t count = elementCount(typeOf(value));
    const auto number = [&](int64_t i) {
      return static_cast<unsigned>(elementBits(value, std::min(i, count - 1)).getLimitedValue());
    };
    const auto bytes = [&](int64_t i) { return std::bit_ceil(number(i) / 8); };
    if (count == 0) continue;
    if (isPointer(type))
      set(pointers, {addressSpace(type), bytes(1), bytes(2), number(0), number(count > 3 ? 3 : 0)});
    else if (isInteger(type) || isFloat(type))
      set(isFloat(type) ? floats : integers, {bitWidth(type), bytes(0), bytes(1)});
  }
}

DataLayout::Statement DataLayout::statedAround(OpRef op) {
  for (; op; op = op.parent()) {
    if (const Attr text = lookup(op.discardableAttrs(), "llvm.data_layout"); text.is(kind::String))
      return {text, op.location()};
    if (const Attr spec = lookup(op.discardableAttrs(), "dlti.dl_spec"); spec.is(dlti::Spec))
      return {spec, op.location()};
  }
  return {};
}

DataLayout DataLayout::of(OpRef op, std::string_view fallback) {
  const auto [stated, location] = statedAround(op);
  if (stated.is(kind::String)) return DataLayout(stated.bytes(), location);
  DataLayout layout(fallback);
  if (stated) layout.readSpec(stated);
  return layout;
}

const DataLayout::Entry& DataLayout::pointer(unsigned space) const {
  for (const Entry& entry : pointers)
    if (entry.key == space) return entry;
  return pointers.front();
}

DataLayout::Entry DataLayout::scalar(Type type) const {
  if (isPointer(type)) return pointer(addressSpace(type));
  const uint64_t width = bits(type);
  if (isInteger(type)) {
    const Entry* wider = llvm::partition_point(integers, [&](const Entry& entry) { return entry.key < width; });
    return wider == integers.end() ? integers.back() : *wider;
  }
  for (const Entry& entry : isVector(type) ? vectors : floats)
    if (entry.key == width) return entry;
  const auto natural = static_cast<unsigned>(std::bit_ceil(std::min<uint64_t>(llvm::divideCeil(width, 8), 1U << 30)));
  return {0, natural, natural};
}

const DataLayout::StructLayout& DataLayout::layoutOf(Type structType) const {
  if (const auto found = structs.find(structType); found != structs.end()) return *found->second;
  // Entered before it is filled, so that a struct that holds itself cannot recurse for ever.
  StructLayout& layout = *(structs[structType] = std::make_shared<StructLayout>());
  for (const Type field : structFields(structType)) {
    const uint64_t needed = isPacked(structType) ? 1 : alignment(field);
    layout.alignment = std::max(layout.alignment, needed);
    layout.offsets.push_back(llvm::alignTo(layout.size, needed));
    layout.size = saturate(layout.offsets.back() + size(field));
  }
  layout.size = llvm::alignTo(layout.size, layout.alignment);
  return layout;
}

uint64_t DataLayout::bits(Type type) const {
  if (isInteger(type) || isFloat(type) || type == types::index) return bitWidth(type);
  if (isPointer(type)) return pointerBits(addressSpace(type));
  if (isVector(type)) return saturate(llvm::SaturatingMultiply<uint64_t>(elementCount(type), bits(elementType(type))));
  if (isAggregate(type)) return llvm::SaturatingMultiply<uint64_t>(size(type), 8);
  return type.is(PpcFp128) ? 128 : 0;
}

uint64_t DataLayout::storeSize(Type type) const {
  return isAggregate(type) ? size(type) : llvm::divideCeil(bits(type), 8);
}

uint64_t DataLayout::size(Type type) const {
  if (type.is(Struct)) return layoutOf(type).size;
  if (type.is(Array)) return offsetOf(type, arrayLength(type));
  return llvm::alignTo(storeSize(type), alignment(type));
}

uint64_t DataLayout::alignment(Type type) const {
  if (type.is(Struct)) return layoutOf(type).alignment;
  return type.is(Array) ? alignment(elementType(type)) : scalar(type).alignment;
}

uint64_t DataLayout::preferredAlignment(Type type) const {
  if (type.is(Struct)) return layoutOf(type).alignment;
  return type.is(Array) ? preferredAlignment(elementType(type)) : scalar(type).preferred;
}

uint64_t DataLayout::offsetOf(Type aggregate, uint64_t index) const {
  if (aggregate.is(Struct)) return layoutOf(aggregate).offsets[index];
  return saturate(llvm::SaturatingMultiply(index, size(elementType(aggregate))));
}

GepOffset offsetOfGep(OpRef op, const DataLayout& layout) {
  const GepOp gep(op);
  ArrayRef<Value> dynamic = gep.dynamicIndices();
  GepOffset offset;
  uint64_t constant = 0; // Offsets wrap.
  Type type;
  for (const int32_t raw : gep.rawConstantIndices().bytesAs<int32_t>()) {
    if (type.is(Struct)) {
      constant += layout.offsetOf(type, raw);
      type = structFields(type)[raw];
      continue;
    }
    type = type ? elementType(type) : gep.elemType();
    const uint64_t scale = layout.size(type);
    const Value index = raw == dynamicIndex ? op.body().resolve(dynamic.consume_front()) : Value();
    if (const std::optional<int64_t> known = index ? constantInteger(op.body(), index) : raw)
      constant += *known * scale;
    else if (scale != 0)
      offset.terms.push_back({index, static_cast<int64_t>(scale)});
  }
  offset.constant = static_cast<int64_t>(constant);
  return offset;
}

} // namespace skerry::ll
