// The classes of types that the rows name, and the types that they derive from others.
#include "dialects/spirv/type_rules.h"

#include "dialects/spirv/arithmetic.hooks.h"
#include "dialects/spirv/grammar_khronos.ops.h"
#include "dialects/spirv/graphics.hooks.h"
#include "dialects/spirv/groups.hooks.h"
#include "dialects/spirv/libraries.hooks.h"
#include "dialects/spirv/memory.hooks.h"
#include "dialects/spirv/structure.hooks.h"
#include "dialects/spirv/types.hooks.h"

namespace skerry::spirv {
namespace {

using Test = bool (*)(Type);

bool isBoolScalar(Type type) { return type == types::i1; }
bool isScalar(Type type) { return isBoolScalar(type) || isIntScalar(type) || isAnyFloatScalar(type); }

/// Lengths and widths beyond the usual ones need capabilities, which is a matter of availability.
bool isVectorOf(Type type, Test isElement) {
  if (type.is(TypeVectorIdEXT)) return isElement(elementType(type));
  return isVector(type) && shape(type).size() == 1 && !isScalable(type) && shape(type)[0] <= INT32_MAX &&
         isElement(elementType(type));
}
bool isLike(Type type, Test isElement) { return isElement(type) || isVectorOf(type, isElement); }
bool isLikeOrMatrix(Type type, Test isElement) {
  return isLike(type, isElement) || (isCooperative(type) && isElement(elementType(type)));
}

} // namespace

bool isIntScalar(Type type) { return isInteger(type) && bitWidth(type) > 1; }
bool isInt32Scalar(Type type) { return isInteger(type) && bitWidth(type) == 32; }
bool isUnsignedScalar(Type type) { return isIntScalar(type) && signedness(type) != Signedness::Signed; }
bool isUnsigned32(Type type) { return isInt32Scalar(type) && isUnsignedScalar(type); }
bool isFloatScalar(Type type) { return type == types::f32 || type == types::f16 || type == types::f64; }
bool isAnyFloatScalar(Type type) {
  return isFloatScalar(type) ||
         (isFloat(type) &&
          llvm::is_contained({FloatKind::bf16, FloatKind::f8E4M3FN, FloatKind::f8E5M2}, floatKind(type)));
}

bool isLegalVector(Type type) { return isVectorOf(type, isScalar); }
bool isBoolVector(Type type) { return isVectorOf(type, isBoolScalar); }
bool isFloatVector(Type type) { return isVectorOf(type, isFloatScalar); }
bool isAnyFloatVector(Type type) { return isVectorOf(type, isAnyFloatScalar); }
bool isBallot(Type type) { return isVectorOf(type, isUnsigned32) && laneCount(type) == 4; }

bool isScalarOrVector(Type type) { return isLike(type, isScalar); }
bool isBoolLike(Type type) { return isLike(type, isBoolScalar); }
bool isIntLike(Type type) { return isLike(type, isIntScalar); }
bool isInt16Like(Type type) { return isIntLike(type) && bitWidth(componentType(type)) == 16; }
bool isInt32Like(Type type) { return isLike(type, isInt32Scalar); }
bool isFloatLike(Type type) { return isLike(type, isFloatScalar); }
bool isFloat32Like(Type type) { return isFloatLike(type) && componentType(type) == types::f32; }
bool isNarrowFloatLike(Type type) { return isFloatLike(type) && componentType(type) != types::f64; }

bool isIntLikeOrMatrix(Type type) { return isLikeOrMatrix(type, isIntScalar); }
bool isFloatLikeOrMatrix(Type type) { return isLikeOrMatrix(type, isFloatScalar); }
bool isAnyFloatLikeOrMatrix(Type type) { return isLikeOrMatrix(type, isAnyFloatScalar); }
bool isSquareMatrix(Type type) { return type.is(TypeMatrix) && arrayLength(type) == rowCount(type); }

bool isCooperativeMatrix(Attr attr) { return attr.is(TypeCooperativeMatrix); }
bool isSampledType(Attr attr) { return attr == types::none || isScalar(attr.asType()); }
bool isRayQueryPointer(Type type) { return type.is(TypePointer) && pointeeOf(type).is(TypeRayQueryKHR); }
bool isAnyPointer(Type type) { return isPointer(type); }
bool isBits(Type type) { return isPointer(type) || isLikeOrMatrix(type, isScalar); }
bool isSpirvType(Type type) { return dialectOf(type.kind()) == Dialect::spirv || isScalarOrVector(type); }
bool isLegalComposite(Type type) { return isComposite(type) && isSpirvType(type); }

Type boolLike(Context& context, Type type) {
  if (type.is(TypeVectorIdEXT)) return context.internType(TypeVectorIdEXT, 0, {types::i1, type.child(1)});
  return isVector(type) ? withElementType(context, type, types::i1) : types::i1;
}
Type componentOf(Context&, Type type) { return componentType(type); }

// The parser may give these any type; then the verifier refuses it.
Type firstMember(Context&, Type type) {
  return type.is(TypeStruct) && !structMembers(type).empty() ? structMembers(type)[0] : type;
}
Type imageOf(Context&, Type type) { return type.is(TypeSampledImage) ? SampledImageType(type).image() : type; }

} // namespace skerry::spirv
