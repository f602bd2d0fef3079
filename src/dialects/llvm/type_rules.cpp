// Also the classes of types, and the derived types, that the LLVM dialect's rows name.
#include "dialects/llvm/type_rules.h"

#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/intrinsics.hooks.h"
#include "dialects/llvm/vector_intrinsics.hooks.h"
#include "support/limits.h"

#include <bit>

namespace skerry::ll {
namespace {

/// The element type of a one-dimensional vector; any other type itself.
Type lane(Type type) { return isVector(type) && shape(type).size() == 1 ? elementType(type) : type; }

bool isSpirvExtension(Type type) { return extensionName(type).starts_with("spirv."); }

/// Whether LLVM IR has the outer type.
bool isWithinLimits(Type type) {
  if (isVector(type)) return isCompatibleVector(type) && llvm::isUInt<32>(shape(type)[0]) && isWithinLimits(lane(type));
  if (isSignlessInteger(type)) return bitWidth(type) >= 1 && bitWidth(type) <= 1U << 23;
  return isPointer(type) ? llvm::isUInt<24>(addressSpace(type)) : isCompatible(type);
}

} // namespace

bool isCompatibleFloat(Type type) { return (isFloat(type) && floatKind(type) <= FloatKind::f128) || type.is(PpcFp128); }
bool isIntegerLike(Type type) { return isSignlessInteger(lane(type)); }
bool isFloatLike(Type type) { return isCompatibleFloat(lane(type)); }
bool isPointerLike(Type type) { return isPointer(lane(type)); }
bool isBoolLike(Type type) { return lane(type) == types::i1; }
bool isIntegerVector(Type type) { return isVector(type) && isIntegerLike(type); }
bool isFloatVector(Type type) { return isVector(type) && isFloatLike(type); }
bool isPointerVector(Type type) { return isVector(type) && isPointerLike(type); }
bool isMask(Type type) { return isVector(type) && isBoolLike(type); }
bool isCompatibleVector(Type type) { return isIntegerVector(type) || isFloatVector(type) || isPointerVector(type); }

bool isCompatible(Type type) {
  if (isVector(type)) return shape(type).size() == 1;
  return dialectOf(type.kind()) == Dialect::llvm || isSignlessInteger(type) || isCompatibleFloat(type);
}

bool isNonAggregate(Type type) { return isCompatible(type) && !isAggregate(type); }
bool isFirstClass(Type type) { return isCompatible(type) && !isVoid(type) && !type.is(Function); }
bool isLoadable(Type type) { return isFirstClass(type) && !isOpaqueStruct(type) && allowsMemoryAccess(type); }

bool isStorable(Type type) {
  return !isVoid(type) && !type.is(Label) && !type.is(Metadata) && !type.is(Token) && !type.is(Function);
}

bool isAtomicType(Type type) {
  if (isPointer(type) || type.is(PpcFp128)) return true;
  return (isInteger(type) || isCompatibleFloat(type)) && bitWidth(type) >= 8 && std::has_single_bit(bitWidth(type));
}

bool hasZeroValue(Type type) { return !type.is(TargetExtension) || isSpirvExtension(type); }
bool allowsGlobals(Type type) { return hasZeroValue(type) || extensionName(type) == "amdgcn.named.barrier"; }
bool allowsMemoryAccess(Type type) { return hasZeroValue(type) || extensionName(type) == "aarch64.svcount"; }

Type boolLike(Context& context, Type type) { return withElementType(context, type, types::i1); }
Type laneOf(Context&, Type type) { return scalarType(type); }
Type withSuccessFlag(Context& context, Type type) { return structType(context, {type, types::i1}); }
Type withOverflowFlag(Context& context, Type type) { return structType(context, {type, boolLike(context, type)}); }
Type tokenType(Context& context, Type) { return context.internType(Token); }
Type pairOf(Context& context, Type type) { return structType(context, {type, type}); }

Type twiceAsLong(Context& context, Type type) {
  return vectorType(context, {std::min(shape(type)[0], INT64_MAX / 2) * 2}, elementType(type), type.value());
}

Type memberAt(Type aggregate, ArrayRef<int64_t> position, Location location) {
  for (const int64_t index : position) {
    if (!isAggregate(aggregate)) fail(location, "only a struct or an array has members, and {} is neither", aggregate);
    if (index < 0 || static_cast<uint64_t>(index) >= memberCount(aggregate))
      fail(location, "there is no member {} in {}", index, aggregate);
    aggregate = memberType(aggregate, index);
  }
  return aggregate;
}

uint8_t DeepTypeFacts::examine(Type type) {
  // What the type looks like from inside itself.
  entryOf(type) = Known | Unsized;
  const auto factsOfAll = [&](ArrayRef<Type> parts) {
    uint8_t all = 0;
    ++depth;
    for (const Type part : parts) all |= depth > limits::nesting ? uint8_t(Foreign) : factsOf(part);
    --depth;
    return all;
  };
  uint8_t found = Known;
  if (!isWithinLimits(type)) found |= Foreign;
  if (!isStorable(type) || isOpaqueStruct(type)) found |= Unsized;
  if (type.is(Struct)) found |= factsOfAll(structFields(type));
  if (type.is(Array) || type.is(Function)) found |= factsOfAll(asTypes(type.children()));
  if (type.is(TargetExtension)) found |= factsOfAll(extensionTypes(type)) & Foreign;
  return entryOf(type) = found;
}

} // namespace skerry::ll
