#include "ir/types.h"

#include "ir/context.h"

namespace skerry {
namespace {

using Semantics = llvm::APFloatBase::Semantics;

constexpr FloatFormat formats[] = {
    {"f16", 16, Semantics::S_IEEEhalf},
    {"bf16", 16, Semantics::S_BFloat},
    {"f32", 32, Semantics::S_IEEEsingle},
    {"f64", 64, Semantics::S_IEEEdouble},
    {"f80", 80, Semantics::S_x87DoubleExtended},
    {"f128", 128, Semantics::S_IEEEquad},
    {"tf32", 19, Semantics::S_FloatTF32},
    {"f8E5M2", 8, Semantics::S_Float8E5M2},
    {"f8E4M3", 8, Semantics::S_Float8E4M3},
    {"f8E4M3FN", 8, Semantics::S_Float8E4M3FN},
    {"f8E5M2FNUZ", 8, Semantics::S_Float8E5M2FNUZ},
    {"f8E4M3FNUZ", 8, Semantics::S_Float8E4M3FNUZ},
    {"f8E4M3B11FNUZ", 8, Semantics::S_Float8E4M3B11FNUZ},
    {"f8E3M4", 8, Semantics::S_Float8E3M4},
    {"f8E8M0FNU", 8, Semantics::S_Float8E8M0FNU},
    {"f6E2M3FN", 6, Semantics::S_Float6E2M3FN},
    {"f6E3M2FN", 6, Semantics::S_Float6E3M2FN},
    {"f4E2M1FN", 4, Semantics::S_Float4E2M1FN},
};

} // namespace

ArrayRef<FloatFormat> floatFormats() { return formats; }

const llvm::fltSemantics& floatSemantics(Type type) {
  return llvm::APFloatBase::EnumToSemantics(formats[type.value()].semantics);
}

Type integerType(Context& context, unsigned width, Signedness signedness) {
  if (signedness == Signedness::Signless)
    for (const Type common : {types::i32, types::i64, types::i1, types::i16, types::i8})
      if (common.value() == width) return common;
  return context.internType(kind::IntegerType, width | static_cast<uint64_t>(signedness) << 32);
}

Type floatType(Context& context, FloatKind kind) {
  return context.internType(kind::FloatType, static_cast<uint64_t>(kind));
}

Type functionType(Context& context, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  SmallVector<Attr, 8> children(inputs.begin(), inputs.end());
  llvm::append_range(children, results);
  return context.internType(kind::FunctionType, inputs.size(), children);
}

Type vectorType(Context& context, ArrayRef<int64_t> shape, Type element, uint64_t scalableDims) {
  return context.internType(kind::VectorType, scalableDims, {element}, asBytes(shape));
}

Type tensorType(Context& context, ArrayRef<int64_t> shape, Type element, Attr encoding) {
  return context.internType(kind::TensorType, 0, {element, encoding}, asBytes(shape));
}

Type withElementType(Context& context, Type type, Type element) {
  if (!isShaped(type)) return element;
  SmallVector<Attr, 3> children(type.children());
  children[0] = element;
  return context.internType(type.kind(), type.value(), children, type.bytes());
}

int64_t elementCount(Type type) {
  uint64_t count = 1;
  for (const int64_t size : shape(type)) count = llvm::SaturatingMultiply(count, static_cast<uint64_t>(size));
  return static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX));
}

} // namespace skerry
