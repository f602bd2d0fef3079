// The builtin types: making them and asking about them.
#pragma once

#include "ir/kinds.h"

#include <limits>

namespace skerry {

class Context;

enum class Signedness : uint8_t { Signless, Signed, Unsigned };

enum class FloatKind : uint8_t {
  f16,
  bf16,
  f32,
  f64,
  f80,
  f128,
  tf32,
  f8E5M2,
  f8E4M3,
  f8E4M3FN,
  f8E5M2FNUZ,
  f8E4M3FNUZ,
  f8E4M3B11FNUZ,
  f8E3M4,
  f8E8M0FNU,
  f6E2M3FN,
  f6E3M2FN,
  f4E2M1FN,
};

struct FloatFormat {
  std::string_view name;
  unsigned width;
  llvm::APFloatBase::Semantics semantics;
};

/// Indexed by FloatKind.
ArrayRef<FloatFormat> floatFormats();

inline constexpr int64_t dynamicSize = std::numeric_limits<int64_t>::min();

/// Nodes that are the same in every context, so that naming or testing for one costs nothing.
namespace fixed {
inline constexpr AttrNode nodes[] = {
    {kind::IntegerType, 0, 1, 0, 1, 0, 0, 1},  {kind::IntegerType, 0, 1, 0, 2, 0, 0, 8},
    {kind::IntegerType, 0, 1, 0, 3, 0, 0, 16}, {kind::IntegerType, 0, 1, 0, 4, 0, 0, 32},
    {kind::IntegerType, 0, 1, 0, 5, 0, 0, 64}, {kind::IntegerType, 0, 1, 0, 6, 0, 0, 128},
    {kind::FloatType, 0, 1, 0, 7, 0, 0, 0},    {kind::FloatType, 0, 1, 0, 8, 0, 0, 1},
    {kind::FloatType, 0, 1, 0, 9, 0, 0, 2},    {kind::FloatType, 0, 1, 0, 10, 0, 0, 3},
    {kind::IndexType, 0, 1, 0, 11, 0, 0, 0},   {kind::NoneType, 0, 1, 0, 12, 0, 0, 0},
    {kind::Unit, 0, 0, 0, 13, 0, 0, 0},        {kind::UnknownLoc, 0, 0, 0, 14, 0, 0, 0},
};
} // namespace fixed

namespace types {
inline constexpr Type i1{&fixed::nodes[0]}, i8{&fixed::nodes[1]}, i16{&fixed::nodes[2]}, i32{&fixed::nodes[3]},
    i64{&fixed::nodes[4]}, i128{&fixed::nodes[5]}, f16{&fixed::nodes[6]}, bf16{&fixed::nodes[7]}, f32{&fixed::nodes[8]},
    f64{&fixed::nodes[9]}, index{&fixed::nodes[10]}, none{&fixed::nodes[11]};
} // namespace types

Type integerType(Context& context, unsigned width, Signedness signedness = Signedness::Signless);
Type floatType(Context& context, FloatKind kind);
Type functionType(Context& context, ArrayRef<Type> inputs, ArrayRef<Type> results);
Type vectorType(Context& context, ArrayRef<int64_t> shape, Type element, uint64_t scalableDims = 0);
Type tensorType(Context& context, ArrayRef<int64_t> shape, Type element, Attr encoding = {});
/// The same vector, tensor or memref with another element type; `element` itself if `type` has no shape.
Type withElementType(Context& context, Type type, Type element);

inline bool isInteger(Type type) { return type.is(kind::IntegerType); }
inline Signedness signedness(Type type) { return static_cast<Signedness>(type.value() >> 32); }
inline bool isSignlessInteger(Type type) { return isInteger(type) && signedness(type) == Signedness::Signless; }
inline bool isFloat(Type type) { return type.is(kind::FloatType); }
inline bool isVector(Type type) { return type.is(kind::VectorType); }
inline bool isScalable(Type type) { return isVector(type) && type.value() != 0; }
inline bool isShaped(Type type) {
  return type && type.kind() >= kind::VectorType && type.kind() <= kind::UnrankedMemRefType;
}
inline FloatKind floatKind(Type type) { return static_cast<FloatKind>(type.value()); }
const llvm::fltSemantics& floatSemantics(Type type);

/// Of an integer, float or index type.
inline unsigned bitWidth(Type type) {
  if (isInteger(type)) return static_cast<uint32_t>(type.value());
  return isFloat(type) ? floatFormats()[type.value()].width : 64;
}

/// Of a shaped or complex type, or of an LLVM array.
inline Type elementType(Type type) { return type.child(0).asType(); }
/// A vector's element type; any other type itself.
inline Type scalarType(Type type) { return isVector(type) ? elementType(type) : type; }
inline ArrayRef<int64_t> shape(Type type) { return type.bytesAs<int64_t>(); }
/// The product of a static shape; it saturates.
int64_t elementCount(Type type);
/// A one-dimensional vector's length, and 1 for any other type.
inline unsigned laneCount(Type type) { return isVector(type) ? static_cast<unsigned>(shape(type)[0]) : 1; }

inline ArrayRef<Type> functionInputs(Type type) { return asTypes(type.children().take_front(type.value())); }
inline ArrayRef<Type> functionResults(Type type) { return asTypes(type.children().drop_front(type.value())); }

} // namespace skerry
