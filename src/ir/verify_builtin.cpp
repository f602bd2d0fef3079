#include "ir/verify_builtin.h"

#include "ir/affine.h"
#include "ir/schema.h"

namespace skerry {
namespace {

bool isMemRef(Type type) { return type.is(kind::MemRefType) || type.is(kind::UnrankedMemRefType); }

bool canHold(Kind container, Type element) {
  const bool isValue = isNumber(element) || isVector(element) || element.is(kind::ComplexType);
  switch (container) {
  case kind::ComplexType: return isInteger(element) || isFloat(element);
  case kind::VectorType:
    if (!isDialectKind(element.kind())) return isNumber(element);
    return llvm::is_contained({"llvm.ptr", "llvm.ppc_fp128"}, attrDef(element.kind()).name);
  case kind::TensorType:
  case kind::UnrankedTensorType: return isValue || element.is(kind::OpaqueType) || isDialectKind(element.kind());
  default: return isValue || isMemRef(element);
  }
}

void verifyContainer(Type type, Location location) {
  if (!canHold(type.kind(), elementType(type))) fail(location, "{} cannot have such elements", type);
  for (const int64_t size : shape(type))
    if (isVector(type) ? size <= 0 : size < 0 && size != dynamicSize)
      fail(location, "{} cannot have the size {}", type, size);
}

void verifyLayout(Attr layout, size_t rank, Location location) {
  if (!layout) return;
  if (!layout.is(kind::AffineMap) && !layout.is(kind::StridedLayout)) fail(location, "{} cannot be a layout", layout);
  const size_t layoutRank = layout.is(kind::AffineMap) ? affine::dimCount(layout) : layout.bytesAs<int64_t>().size();
  if (layoutRank != rank) fail(location, "the memref has {} dimensions, but its layout has {}", rank, layoutRank);
}

void verifyMemorySpace(Attr space, Location location) {
  if (!space || llvm::is_contained({kind::Integer, kind::String, kind::Dictionary, kind::Opaque}, space.kind())) return;
  if (space.isType() || !isDialectKind(space.kind())) fail(location, "{} cannot be a memory space", space);
}

void verifySparse(Attr sparse, Location location) {
  const Type type = typeOf(sparse);
  const Attr indices = sparse.child(1), values = sparse.child(2);
  if (!indices.is(kind::DenseElements) || elementType(typeOf(indices)) != types::i64 ||
      !(values.is(kind::DenseElements) || values.is(kind::DenseStrings)))
    fail(location, "sparse elements need dense i64 indices and dense values");
  const ArrayRef<int64_t> sizes = shape(type), indexShape = shape(typeOf(indices)), valueShape = shape(typeOf(values));
  if (valueShape.size() != 1) fail(location, "the values of sparse elements must be a flat list");
  const bool rankFits = indexShape.size() == 2 ? std::cmp_equal(indexShape[1], sizes.size())
                                               : indexShape.size() == 1 && sizes.size() == 1;
  if (!rankFits || indexShape[0] != valueShape[0])
    fail(location, "sparse elements need, for each value, one index into {}", type);
  const ArrayRef<int64_t> coordinates = indices.bytesAs<int64_t>();
  const size_t count = isSplat(indices) || sizes.empty() ? sizes.size() : coordinates.size();
  for (size_t i = 0; i < count; ++i)
    if (const int64_t at = coordinates[isSplat(indices) ? 0 : i]; at < 0 || at >= sizes[i % sizes.size()])
      fail(location, "sparse index number {} lies outside {}", i / sizes.size(), type);
}

Attr unlessZero(Attr space) { return space.is(kind::Integer) && bitsOf(space).isZero() ? Attr() : space; }

} // namespace

void verifyBuiltin(Attr node, Location location) {
  if (node.is(kind::SparseElements)) verifySparse(node, location);
  if (!node.isType()) return;
  const Type type = node.asType();
  if (isShaped(type) || type.is(kind::ComplexType)) verifyContainer(type, location);
  if (type.is(kind::MemRefType)) verifyLayout(type.child(1), shape(type).size(), location);
  if (isMemRef(type)) verifyMemorySpace(type.children().back(), location);
}

Type memRefType(Context& context, ArrayRef<int64_t> shape, Type element, Attr layout, Attr space) {
  if (layout.is(kind::AffineMap) && affine::isIdentity(layout) && affine::dimCount(layout) == shape.size()) layout = {};
  return context.internType(kind::MemRefType, 0, {element, layout, unlessZero(space)}, asBytes(shape));
}

Type unrankedMemRefType(Context& context, Type element, Attr space) {
  return context.internType(kind::UnrankedMemRefType, 0, {element, unlessZero(space)});
}

} // namespace skerry
