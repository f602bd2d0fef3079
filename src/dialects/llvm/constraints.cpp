// The classes of types, and the derived types, that the LLVM dialect's rows name.
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/types.h"

namespace skerry::ll {
namespace {

bool isCompatibleFloat(Type type) { return (isFloat(type) && floatKind(type) <= FloatKind::f128) || type.is(PpcFp128); }

/// The element type of a one-dimensional vector; any other type itself.
Type lane(Type type) { return isVector(type) && shape(type).size() == 1 ? elementType(type) : type; }

} // namespace

bool isIntegerLike(Type type) { return isSignlessInteger(lane(type)); }
bool isFloatLike(Type type) { return isCompatibleFloat(lane(type)); }
bool isPointerLike(Type type) { return isPointer(lane(type)); }
bool isBoolLike(Type type) { return lane(type) == types::i1; }
bool isCompatibleVector(Type type) { return isVector(type) && isCompatible(type); }
bool isNonAggregate(Type type) { return isCompatible(type) && !isAggregate(type); }

bool isCompatible(Type type) {
  return isIntegerLike(type) || isFloatLike(type) || dialectOf(lane(type).kind()) == Dialect::llvm;
}

Type boolLike(Context& context, Type type) { return withElementType(context, type, types::i1); }
Type laneOf(Context&, Type type) { return scalarType(type); }
Type withSuccessFlag(Context& context, Type type) { return structType(context, {type, types::i1}); }

} // namespace skerry::ll
