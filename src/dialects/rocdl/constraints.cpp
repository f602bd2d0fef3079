// The classes of types that the rocdl dialect's rows name, and its attributes on other ops.
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/rocdl/matrix.hooks.h"
#include "dialects/rocdl/target.hooks.h"
#include "dialects/rocdl/wave.hooks.h"

namespace skerry::rocdl {

bool isIntegers(Type type) { return isInteger(scalarType(type)); }
bool isF16s(Type type) { return scalarType(type) == types::f16; }
bool isBf16s(Type type) { return scalarType(type) == types::bf16; }
bool isF32s(Type type) { return scalarType(type) == types::f32; }

bool isWordPair(Type type) {
  return type.is(ll::Struct) && ll::structFields(type) == ArrayRef<Type>{types::i32, types::i32};
}

void verifyAttribute(OpRef op, std::string_view name, Attr /*value*/) {
  if (name == "rocdl.kernel" && !op.is(ll::Func)) fail(op, "cannot have rocdl.kernel, which is for llvm.func");
}

} // namespace skerry::rocdl
