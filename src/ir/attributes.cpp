#include "ir/attributes.h"

#include "ir/context.h"

#include <cstring>

namespace skerry {
namespace {

Attr internBits(Context& context, Kind kind, Type type, const APInt& bits) {
  assert(bits.getBitWidth() == bitWidth(type));
  const ArrayRef<uint64_t> words(bits.getRawData(), bits.getNumWords());
  return context.intern(kind, words.empty() ? 0 : words[0], {type}, words.size() > 1 ? asBytes(words) : "");
}

auto findEntry(ArrayRef<NamedAttr> sorted, std::string_view name) {
  return llvm::partition_point(sorted, [&](const NamedAttr& entry) { return entry.name.bytes() < name; });
}

} // namespace

Attr integerAttr(Context& context, Type type, int64_t value) {
  const unsigned width = bitWidth(type);
  if (width > 64) return integerAttr(context, type, APInt(width, value, true));
  return context.intern(kind::Integer, value & llvm::maskTrailingOnes<uint64_t>(width), {type});
}

Attr integerAttr(Context& context, Type type, const APInt& value) {
  return internBits(context, kind::Integer, type, value.sextOrTrunc(bitWidth(type)));
}

Attr floatAttr(Context& context, Type type, const APFloat& value) {
  APFloat rounded = value;
  bool inexact = false;
  if (&value.getSemantics() != &floatSemantics(type))
    rounded.convert(floatSemantics(type), APFloat::rmNearestTiesToEven, &inexact);
  return floatAttrFromBits(context, type, rounded.bitcastToAPInt());
}

Attr floatAttrFromBits(Context& context, Type type, const APInt& bits) {
  return internBits(context, kind::Float, type, bits);
}

Attr scalarAttr(Context& context, Type type, const APInt& bits) {
  return internBits(context, isFloat(type) ? kind::Float : kind::Integer, type, bits);
}

Attr stringAttr(Context& context, std::string_view text) { return context.intern(kind::String, 0, {}, text); }
Attr arrayAttr(Context& context, ArrayRef<Attr> elements) { return context.intern(kind::Array, 0, elements); }
Attr symbolRefAttr(Context& context, Attr name) { return context.intern(kind::SymbolRef, 0, {name}); }

Attr distinctAttr(Context& context, Attr referenced) {
  return context.intern(kind::Distinct, context.attrCount(), {referenced});
}

Type typeOf(Attr attr) {
  switch (attr.kind()) {
  case kind::Integer:
  case kind::Float:
  case kind::DenseElements:
  case kind::DenseStrings:
  case kind::DenseResource:
  case kind::SparseElements: return attr.child(0).asType();
  case kind::String: return attr.children().empty() ? Type() : attr.child(0).asType();
  case kind::Opaque: return attr.child(1).asType();
  default: return {};
  }
}

APInt bitsOf(Attr attr) {
  const unsigned width = bitWidth(attr.child(0).asType());
  return width > 64 ? APInt(width, attr.bytesAs<uint64_t>()) : APInt(width, attr.value());
}

APFloat floatOf(Attr attr) { return {floatSemantics(attr.child(0).asType()), bitsOf(attr)}; }

Attr dictionaryAttr(Context& context, MutableArrayRef<NamedAttr> entries) {
  const auto byName = [](const NamedAttr& a, const NamedAttr& b) { return a.name.bytes() < b.name.bytes(); };
  if (!llvm::is_sorted(entries, byName)) llvm::sort(entries, byName);
  return context.intern(kind::Dictionary, 0, {reinterpret_cast<const Attr*>(entries.data()), 2 * entries.size()});
}

Attr lookup(Attr dictionary, std::string_view name) {
  const ArrayRef<NamedAttr> all = entries(dictionary);
  const NamedAttr* found = findEntry(all, name);
  return found != all.end() && found->name.bytes() == name ? found->value : Attr();
}

Attr withEntry(Context& context, Attr dictionary, std::string_view name, Attr value) {
  SmallVector<NamedAttr, 8> changed(entries(dictionary));
  llvm::erase_if(changed, [&](const NamedAttr& entry) { return entry.name.bytes() == name; });
  if (value) changed.push_back({stringAttr(context, name), value});
  return dictionaryAttr(context, changed);
}

Attr denseArrayAttr(Context& context, Type element, std::string_view bytes) {
  return context.intern(kind::DenseArray, 0, {element}, bytes);
}

Attr denseArrayAttr(Context& context, ArrayRef<int32_t> values) {
  return denseArrayAttr(context, types::i32, asBytes(values));
}

Attr denseArrayAttr(Context& context, ArrayRef<int64_t> values) {
  return denseArrayAttr(context, types::i64, asBytes(values));
}

size_t elementBytes(Type element) {
  if (element.is(kind::ComplexType)) return 2 * elementBytes(elementType(element));
  return llvm::divideCeil(bitWidth(element), 8);
}

Attr denseElementsAttr(Context& context, Type shaped, std::string_view bytes) {
  const size_t size = elementBytes(elementType(shaped));
  // Data that equals itself shifted by one element is that element repeated.
  const bool splat = bytes.size() >= size && bytes.substr(size) == bytes.substr(0, bytes.size() - size);
  return context.intern(kind::DenseElements, splat, {shaped}, splat ? bytes.substr(0, size) : bytes);
}

Attr denseElementsAttr(Context& context, Type shaped, ArrayRef<Attr> elements) {
  const size_t size = elementBytes(elementType(shaped));
  std::string bytes;
  for (const Attr element : elements) bytes.append(reinterpret_cast<const char*>(bitsOf(element).getRawData()), size);
  return denseElementsAttr(context, shaped, bytes);
}

APInt elementBits(Attr dense, size_t index) {
  const Type type = dense.child(0).asType();
  const Type element = dense.is(kind::DenseArray) ? type : elementType(type);
  const size_t size = elementBytes(element);
  SmallVector<uint64_t, 2> words(size / 8 + 1);
  std::memcpy(words.data(), dense.bytes().data() + (isSplat(dense) ? 0 : index * size), size);
  return {bitWidth(element), words};
}

} // namespace skerry
