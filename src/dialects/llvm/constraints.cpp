// The classes of types and attributes, and the derived types, that the LLVM dialect's rows name.
#include "dialects/llvm/attributes.hooks.h"
#include "dialects/llvm/debug_info.hooks.h"
#include "dialects/llvm/debug_info.ops.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/intrinsics.hooks.h"
#include "dialects/llvm/metadata.hooks.h"
#include "dialects/llvm/metadata.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/llvm/vector_intrinsics.hooks.h"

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
bool isIntegerVector(Type type) { return isVector(type) && isIntegerLike(type); }
bool isFloatVector(Type type) { return isVector(type) && isFloatLike(type); }
bool isPointerVector(Type type) { return isVector(type) && isPointerLike(type); }
bool isMask(Type type) { return isVector(type) && isBoolLike(type); }
bool isNonAggregate(Type type) { return isCompatible(type) && !isAggregate(type); }

bool isCompatible(Type type) {
  return isIntegerLike(type) || isFloatLike(type) || dialectOf(lane(type).kind()) == Dialect::llvm;
}

Type boolLike(Context& context, Type type) { return withElementType(context, type, types::i1); }
Type laneOf(Context&, Type type) { return scalarType(type); }
Type withSuccessFlag(Context& context, Type type) { return structType(context, {type, types::i1}); }
Type withOverflowFlag(Context& context, Type type) { return structType(context, {type, boolLike(context, type)}); }
Type tokenType(Context& context, Type) { return context.internType(Token); }

Type twiceAsLong(Context& context, Type type) {
  return vectorType(context, {static_cast<int64_t>(2 * static_cast<uint64_t>(shape(type)[0]))}, elementType(type),
                    type.value());
}

bool isSignature(Attr attr) { return attr.is(Function); }
bool isIntegerValue(Attr attr) { return attr.is(kind::Integer); }
bool isFloatValue(Attr attr) { return attr.is(kind::Float); }
bool isDistinct(Attr attr) { return attr.is(kind::Distinct); }
bool isFusedLocation(Attr attr) { return attr.is(kind::FusedLoc); }
bool isTbaaNode(Attr attr) { return attr.is(TbaaRoot) || attr.is(TbaaTypeDesc); }
bool isDIVariable(Attr attr) { return attr.is(DILocalVariable) || attr.is(DIGlobalVariable); }

bool isDIType(Attr attr) {
  return llvm::is_contained({DINullType, DIBasicType, DIStringType, DIDerivedType, DICompositeType, DISubroutineType},
                            attr.kind());
}

bool isDIScope(Attr attr) {
  return llvm::is_contained({DIFile, DICompileUnit, DISubprogram, DILexicalBlock, DILexicalBlockFile, DIModule,
                             DINamespace, DICommonBlock, DICompositeType, DIDerivedType},
                            attr.kind());
}

bool isDINode(Attr attr) {
  return isDIType(attr) || isDIScope(attr) || isDIVariable(attr) ||
         llvm::is_contained({DISubrange, DIGenericSubrange, DILabel, DIImportedEntity, DIAnnotation}, attr.kind());
}

} // namespace skerry::ll
