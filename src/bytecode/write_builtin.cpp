// The binary forms of the builtin attributes and types.
#include "bytecode/write_tables.h"
#include "ir/affine.h"
#include "ir/packed_bits.h"

namespace skerry::bytecode {
namespace {

template <class Code>
void start(ByteWriter& out, Code code) {
  out.number(static_cast<uint64_t>(code));
}

void writeBits(ByteWriter& out, const APInt& bits) {
  if (bits.getBitWidth() <= 8) return out.byte(static_cast<uint8_t>(bits.getZExtValue()));
  if (bits.getBitWidth() > 64) out.number(bits.getActiveWords());
  for (const uint64_t word : ArrayRef(bits.getRawData(), bits.getActiveWords()))
    out.signedNumber(static_cast<int64_t>(word));
}

std::string packBooleans(Attr dense) {
  const std::string_view bytes = dense.bytes();
  if (isSplat(dense)) return {bytes[0] != 0 ? '\xFF' : '\0'};
  return packBits(bytes);
}

void writeDimensions(ByteWriter& out, Type shaped) {
  out.number(shape(shaped).size());
  for (const int64_t size : shape(shaped)) out.signedNumber(size);
}

} // namespace

void AttrWriter::attributeList(ByteWriter& out, ArrayRef<Attr> list) {
  out.number(list.size());
  for (const Attr element : list) attribute(out, element);
}

void AttrWriter::typeList(ByteWriter& out, ArrayRef<Type> list) {
  out.number(list.size());
  for (const Type element : list) type(out, element);
}

bool AttrWriter::encodeBuiltinAttribute(ByteWriter& out, Attr attr) {
  if (isLocation(attr)) {
    encodeLocation(out, attr);
    return true;
  }
  if (attr.isType()) {
    start(out, AttrCode::Type);
    type(out, attr.asType());
    return true;
  }
  switch (attr.kind()) {
  case kind::Unit: start(out, AttrCode::Unit); break;
  case kind::Integer:
  case kind::Float:
    start(out, attr.is(kind::Float) ? AttrCode::Float : AttrCode::Integer);
    type(out, typeOf(attr));
    writeBits(out, bitsOf(attr));
    break;
  case kind::String:
    start(out, typeOf(attr) ? AttrCode::TypedString : AttrCode::String);
    string(out, attr.bytes());
    if (typeOf(attr)) type(out, typeOf(attr));
    break;
  case kind::Array:
    start(out, AttrCode::Array);
    attributeList(out, attr.children());
    break;
  case kind::Dictionary:
    start(out, AttrCode::Dictionary);
    out.number(entries(attr).size());
    for (const Attr nameOrValue : attr.children()) attribute(out, nameOrValue);
    break;
  case kind::SymbolRef: {
    const ArrayRef<Attr> nested = attr.children().drop_front();
    start(out, nested.empty() ? AttrCode::FlatSymbol : AttrCode::SymbolPath);
    attribute(out, attr.child(0));
    if (!nested.empty()) out.number(nested.size());
    for (const Attr name : nested) attribute(out, symbolRefAttr(context, name));
    break;
  }
  case kind::DenseArray:
  case kind::DenseElements:
  case kind::DenseStrings:
  case kind::DenseResource:
  case kind::SparseElements: encodeElements(out, attr); break;
  case kind::Distinct:
    start(out, AttrCode::Distinct);
    attribute(out, attr.child(0));
    break;
  default: return false;
  }
  return true;
}

void AttrWriter::encodeElements(ByteWriter& out, Attr elements) {
  const Type first = elements.child(0).asType();
  const auto startTyped = [&](AttrCode code) {
    start(out, code);
    type(out, first);
  };
  switch (elements.kind()) {
  case kind::DenseArray:
    startTyped(AttrCode::DenseArray);
    out.number(elements.bytes().size() / std::max<size_t>(elementBytes(first), 1));
    return out.blob(elements.bytes());
  case kind::DenseElements:
    startTyped(AttrCode::DenseElements);
    if (isBit(elementType(first))) return out.blob(packBooleans(elements));
    return out.blob(elements.bytes());
  case kind::DenseStrings:
    startTyped(AttrCode::DenseStrings);
    out.number(isSplat(elements));
    for (const Attr text : elements.children().drop_front()) string(out, text.bytes());
    return;
  case kind::DenseResource:
    startTyped(AttrCode::DenseResource);
    return out.number(resourceKeys.indexOf(elements.bytes()));
  default:
    startTyped(AttrCode::SparseElements);
    for (const Attr indicesOrValues : elements.children().drop_front()) attribute(out, indicesOrValues);
  }
}

void AttrWriter::encodeLocation(ByteWriter& out, Attr location) {
  switch (location.kind()) {
  case kind::FileLoc: {
    const ArrayRef<uint32_t> rangeEnd = location.bytesAs<uint32_t>();
    start(out, rangeEnd.empty() ? AttrCode::FileLoc : AttrCode::FileRangeLoc);
    attribute(out, location.child(0));
    if (!rangeEnd.empty()) out.number(2 + rangeEnd.size());
    out.number(lineOf(location));
    out.number(columnOf(location));
    for (const uint32_t number : rangeEnd) out.number(number);
    return;
  }
  case kind::FusedLoc:
    start(out, location.child(0) ? AttrCode::FusedLocWithMetadata : AttrCode::FusedLoc);
    attributeList(out, location.children().drop_front());
    if (location.child(0)) attribute(out, location.child(0));
    return;
  case kind::NameLoc: start(out, AttrCode::NameLoc); break;
  case kind::CallSiteLoc: start(out, AttrCode::CallSiteLoc); break;
  default: start(out, AttrCode::UnknownLoc);
  }
  for (const Attr part : location.children()) attribute(out, part);
}

bool AttrWriter::encodeBuiltinType(ByteWriter& out, Type node) {
  if (isShaped(node)) {
    encodeShapedType(out, node);
    return true;
  }
  switch (node.kind()) {
  case kind::IntegerType:
    start(out, TypeCode::Integer);
    out.number(static_cast<uint64_t>(bitWidth(node)) << 2 | static_cast<uint64_t>(signedness(node)));
    break;
  case kind::FloatType: {
    const FloatKind* found = llvm::find(codedFloats, floatKind(node));
    if (found == std::end(codedFloats)) return false;
    start(out, static_cast<uint64_t>(TypeCode::Bf16) + (found - codedFloats));
    break;
  }
  case kind::IndexType: start(out, TypeCode::Index); break;
  case kind::NoneType: start(out, TypeCode::None); break;
  case kind::FunctionType:
    start(out, TypeCode::Function);
    typeList(out, functionInputs(node));
    typeList(out, functionResults(node));
    break;
  case kind::ComplexType:
    start(out, TypeCode::Complex);
    type(out, elementType(node));
    break;
  case kind::TupleType:
    start(out, TypeCode::Tuple);
    typeList(out, asTypes(node.children()));
    break;
  default: return false;
  }
  return true;
}

void AttrWriter::encodeShapedType(ByteWriter& out, Type shaped) {
  // The last child is a memory space or an encoding, and picks between two codes.
  const auto startWithOptional = [&](TypeCode without, TypeCode with) {
    const Attr extra = shaped.children().back();
    start(out, extra ? with : without);
    if (extra) attribute(out, extra);
  };
  const size_t rank = shape(shaped).size();
  switch (shaped.kind()) {
  case kind::TensorType: startWithOptional(TypeCode::Tensor, TypeCode::TensorWithEncoding); break;
  case kind::MemRefType: startWithOptional(TypeCode::MemRef, TypeCode::MemRefWithSpace); break;
  case kind::UnrankedMemRefType: startWithOptional(TypeCode::UnrankedMemRef, TypeCode::UnrankedMemRefWithSpace); break;
  case kind::UnrankedTensorType: start(out, TypeCode::UnrankedTensor); break;
  default:
    start(out, isScalable(shaped) ? TypeCode::ScalableVector : TypeCode::Vector);
    if (!isScalable(shaped)) break;
    out.number(rank);
    for (size_t i = 0; i < rank; ++i) out.byte(i < 64 && (shaped.value() >> i & 1) != 0);
  }
  if (!shaped.is(kind::UnrankedMemRefType) && !shaped.is(kind::UnrankedTensorType)) writeDimensions(out, shaped);
  type(out, elementType(shaped));
  if (shaped.is(kind::MemRefType)) attribute(out, shaped.child(1) ? shaped.child(1) : affine::identity(context, rank));
}

} // namespace skerry::bytecode
