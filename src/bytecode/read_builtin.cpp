// The binary forms of the builtin attributes and types. The parts of each are read in separate statements, since the
// order in which a call's arguments are worked out is open.
#include "bytecode/read_attrs.h"
#include "dialects/spirv/types.h"
#include "ir/packed_bits.h"
#include "ir/verify_builtin.h"
#include "support/limits.h"

namespace skerry::bytecode {
namespace {

APInt readBits(ByteReader& reader, unsigned width) {
  SmallVector<uint64_t, 2> words(width > 64 ? reader.count() : 1);
  for (uint64_t& word : words) word = width <= 8 ? reader.byte() : reader.signedNumber();
  if (width == 0 || words.empty()) return {width, 0};
  return {width, words};
}

SmallVector<int64_t, 4> readDimensions(ByteReader& reader) {
  SmallVector<int64_t, 4> sizes(reader.count());
  for (int64_t& size : sizes) size = reader.signedNumber();
  return sizes;
}

uint64_t readScalableDimensions(ByteReader& reader) {
  uint64_t mask = 0;
  const size_t count = reader.count();
  for (size_t i = 0; i < count; ++i)
    if (reader.byte() != 0) mask |= uint64_t(1) << reader.checkIndex(i, 64, "room for scalable dimension");
  return mask;
}

std::string unpackBooleans(const ByteReader& reader, std::string_view packed, uint64_t count) {
  std::optional<std::string> bytes = unpackBits(packed, count);
  if (!bytes) reader.fail("{} bytes cannot hold {} bits", packed.size(), count);
  return std::move(*bytes);
}

Attr readDenseElements(Context& context, ByteReader& reader, Type shaped) {
  const Type element = elementType(shaped);
  if (!isNumber(element) && !element.is(kind::ComplexType)) reader.fail("dense numbers cannot be of {}", element);
  const std::string_view data = reader.blob();
  const uint64_t count = elementCount(shaped), size = elementBytes(element);
  if (isBit(element)) return denseElementsAttr(context, shaped, unpackBooleans(reader, data, count));
  if (data.size() != size && data.size() != llvm::SaturatingMultiply(count, size))
    reader.fail("{} bytes cannot be the elements of {}", data.size(), shaped);
  return denseElementsAttr(context, shaped, data);
}

Attr readDenseArray(Context& context, ByteReader& reader, Type element) {
  const uint64_t count = reader.number();
  const std::string_view data = reader.blob();
  const bool isWholeBytes = isNumber(element) && bitWidth(element) != 0 && bitWidth(element) % 8 == 0;
  if ((!isWholeBytes && !isBit(element)) || data.size() != llvm::SaturatingMultiply(count, elementBytes(element)))
    reader.fail("{} bytes cannot be an array of {} of {}", data.size(), count, element);
  return denseArrayAttr(context, element, data);
}

/// A line; a line and a column; those and an end column; or both ends in full.
Attr readFileRange(Context& context, ByteReader& reader, Attr file) {
  const size_t count = reader.index(5, "form of range with the size");
  std::array<unsigned, 4> numbers = {};
  for (size_t i = 0; i < count; ++i) numbers[i] = static_cast<unsigned>(reader.number());
  const auto [line, column, third, fourth] = numbers;
  const Attr start = fileLoc(context, file, line, column);
  const uint32_t end[] = {count == 3 ? line : third, count == 3 ? third : fourth};
  return count <= 2 ? start : context.intern(kind::FileLoc, start.value(), {file}, asBytes<uint32_t>(end));
}

} // namespace

Attr AttrReader::decodeBuiltinAttribute(ByteReader& reader, size_t index) {
  switch (const auto code = static_cast<AttrCode>(reader.number())) {
  case AttrCode::Array: {
    SmallVector<Attr, 8> elements(reader.count());
    for (Attr& element : elements) element = attribute(reader);
    return arrayAttr(context, elements);
  }
  case AttrCode::Dictionary: return decodeDictionary(reader);
  case AttrCode::String: return stringAttr(context, file.string(reader));
  case AttrCode::TypedString: {
    const std::string_view text = file.string(reader);
    const Type ownType = type(reader);
    return ownType == types::none ? stringAttr(context, text) : context.intern(kind::String, 0, {ownType}, text);
  }
  case AttrCode::FlatSymbol: return symbolRefAttr(context, attribute(reader, kind::String));
  case AttrCode::SymbolPath: return decodeSymbolPath(reader);
  case AttrCode::Type: return type(reader);
  case AttrCode::Unit: return unitAttr;
  case AttrCode::Integer:
  case AttrCode::Float: return decodeScalar(reader, code);
  case AttrCode::DenseArray: return readDenseArray(context, reader, type(reader));
  case AttrCode::DenseResource:
  case AttrCode::DenseElements:
  case AttrCode::DenseStrings:
  case AttrCode::SparseElements: return decodeElements(reader, code);
  case AttrCode::Distinct: {
    const Attr referenced = attribute(reader);
    return file.producer == ownProducer ? distinct(index, referenced) : distinctAttr(context, referenced);
  }
  default: return decodeLocation(reader, code);
  }
}

Attr AttrReader::decodeDictionary(ByteReader& reader) {
  SmallVector<NamedAttr, 8> items(reader.count());
  for (NamedAttr& item : items) item = {attribute(reader, kind::String), attribute(reader)};
  const Attr dictionary = dictionaryAttr(context, items);
  for (size_t i = 0; i < items.size(); ++i)
    if (const std::string_view name = items[i].name.bytes();
        name.empty() || (i > 0 && name == items[i - 1].name.bytes()))
      reader.fail("a dictionary has an empty or repeated name");
  return dictionary;
}

Attr AttrReader::decodeSymbolPath(ByteReader& reader) {
  SmallVector<Attr, 4> names{attribute(reader, kind::String)};
  for (size_t left = reader.count(); left != 0; --left) names.push_back(leafName(attribute(reader, kind::SymbolRef)));
  return context.intern(kind::SymbolRef, 0, names);
}

Attr AttrReader::decodeScalar(ByteReader& reader, AttrCode code) {
  const Type scalar = type(reader);
  if (!isNumber(scalar) || isFloat(scalar) != (code == AttrCode::Float))
    reader.fail("a number cannot be of {}", scalar);
  return scalarAttr(context, scalar, readBits(reader, bitWidth(scalar)));
}

Attr AttrReader::decodeElements(ByteReader& reader, AttrCode code) {
  const Type shaped = type(reader);
  const bool isRanked = spirv::takesElements(shaped) || shaped.is(kind::VectorType) || shaped.is(kind::TensorType) ||
                        shaped.is(kind::MemRefType);
  if (code == AttrCode::DenseResource ? !isShaped(shaped) : !isRanked || llvm::is_contained(shape(shaped), dynamicSize))
    reader.fail("elements cannot be of {}", shaped);
  if (code == AttrCode::DenseResource)
    return context.intern(kind::DenseResource, 0, {shaped}, file.resourceKey(reader));
  if (code == AttrCode::DenseElements) return readDenseElements(context, reader, shaped);

  SmallVector<Attr, 8> children{shaped};
  if (code == AttrCode::DenseStrings) {
    const bool splat = reader.number() != 0;
    for (size_t left = reader.checkCount(splat ? 1 : elementCount(shaped)); left != 0; --left)
      children.push_back(stringAttr(context, file.string(reader)));
    return context.intern(kind::DenseStrings, splat, children);
  }
  children.append({attribute(reader), attribute(reader)});
  const Attr sparse = context.intern(kind::SparseElements, 0, children);
  verifyBuiltin(sparse, file.location);
  return sparse;
}

FilePosition AttrReader::decodePosition(ByteReader& reader) {
  return {attribute(reader, kind::String), static_cast<unsigned>(reader.number()),
          static_cast<unsigned>(reader.number())};
}

Attr AttrReader::decodeLocation(ByteReader& reader, AttrCode code) {
  switch (code) {
  case AttrCode::FileLoc: {
    const auto [name, line, column] = decodePosition(reader);
    return fileLoc(context, name, line, column);
  }
  case AttrCode::FileRangeLoc: return readFileRange(context, reader, attribute(reader, kind::String));
  case AttrCode::UnknownLoc: return unknownLoc;
  case AttrCode::NameLoc: {
    const Attr name = attribute(reader, kind::String);
    return nameLoc(context, name, location(reader));
  }
  case AttrCode::CallSiteLoc: {
    const Attr callee = location(reader);
    return callSiteLoc(context, callee, location(reader));
  }
  case AttrCode::FusedLoc:
  case AttrCode::FusedLocWithMetadata: {
    SmallVector<Attr, 4> members(reader.count());
    for (Attr& member : members) member = location(reader);
    return fusedLoc(context, members, code == AttrCode::FusedLoc ? Attr() : attribute(reader));
  }
  default: reader.fail("there is no kind of builtin attribute {}", static_cast<uint64_t>(code));
  }
}

SmallVector<Type, 8> AttrReader::decodeTypes(ByteReader& reader) {
  SmallVector<Type, 8> list(reader.count());
  for (Type& element : list) element = type(reader);
  return list;
}

Type AttrReader::decodeBuiltinType(ByteReader& reader) {
  const auto code = static_cast<TypeCode>(reader.number());
  if (code >= TypeCode::Bf16 && code <= TypeCode::F128)
    return floatType(context, codedFloats[static_cast<size_t>(code) - static_cast<size_t>(TypeCode::Bf16)]);
  switch (code) {
  case TypeCode::Integer: {
    const uint64_t both = reader.number();
    const size_t width = reader.checkIndex(both >> 2, limits::integerWidth + 1, "integer type of the width");
    const size_t sign = reader.checkIndex(both & 3, 3, "signedness");
    return integerType(context, static_cast<unsigned>(width), static_cast<Signedness>(sign));
  }
  case TypeCode::Index: return types::index;
  case TypeCode::None: return types::none;
  case TypeCode::Function: {
    const SmallVector<Type, 8> inputs = decodeTypes(reader);
    return functionType(context, inputs, decodeTypes(reader));
  }
  case TypeCode::Tuple: return context.internType(kind::TupleType, 0, asAttrs(decodeTypes(reader)));
  default: break;
  }
  const Type container = decodeShapedType(reader, code);
  verifyBuiltin(container, file.location);
  return container;
}

Type AttrReader::decodeShapedType(ByteReader& reader, TypeCode code) {
  const bool startsWithAttribute = code == TypeCode::MemRefWithSpace || code == TypeCode::TensorWithEncoding ||
                                   code == TypeCode::UnrankedMemRefWithSpace;
  const Attr spaceOrEncoding = startsWithAttribute ? attribute(reader) : Attr();
  switch (code) {
  case TypeCode::Complex: return context.internType(kind::ComplexType, 0, {type(reader)});
  case TypeCode::UnrankedTensor: return context.internType(kind::UnrankedTensorType, 0, {type(reader)});
  case TypeCode::UnrankedMemRef:
  case TypeCode::UnrankedMemRefWithSpace: return unrankedMemRefType(context, type(reader), spaceOrEncoding);
  case TypeCode::Tensor:
  case TypeCode::TensorWithEncoding: {
    const SmallVector<int64_t, 4> sizes = readDimensions(reader);
    return tensorType(context, sizes, type(reader), spaceOrEncoding);
  }
  case TypeCode::MemRef:
  case TypeCode::MemRefWithSpace: {
    const SmallVector<int64_t, 4> sizes = readDimensions(reader);
    const Type element = type(reader);
    return memRefType(context, sizes, element, attribute(reader), spaceOrEncoding);
  }
  case TypeCode::Vector:
  case TypeCode::ScalableVector: {
    const uint64_t scalable = code == TypeCode::Vector ? 0 : readScalableDimensions(reader);
    const SmallVector<int64_t, 4> sizes = readDimensions(reader);
    if (static_cast<size_t>(std::bit_width(scalable)) > sizes.size()) reader.fail("a scalable dimension has no size");
    return vectorType(context, sizes, type(reader), scalable);
  }
  default: reader.fail("there is no kind of builtin type {}", static_cast<uint64_t>(code));
  }
}

} // namespace skerry::bytecode
