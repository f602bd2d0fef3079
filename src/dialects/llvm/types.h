// The LLVM dialect's types: making them and asking about them. Integers, floats and vectors are the builtin ones.
#pragma once

#include "dialects/llvm/types.ops.h"
#include "ir/context.h"

namespace skerry::ll {

// A pointer's value is its address space.
inline Type pointerType(Context& context, unsigned space = 0) { return context.internType(Pointer, space); }
inline bool isPointer(Type type) { return type.is(Pointer); }
inline unsigned addressSpace(Type pointer) { return static_cast<unsigned>(pointer.value()); }

inline Type voidType(Context& context) { return context.internType(Void); }
inline bool isVoid(Type type) { return type.is(Void); }

// An array's value is its length, and `elementType` gives its child.
inline Type arrayType(Context& context, uint64_t length, Type element) {
  return context.internType(Array, length, {element});
}
inline uint64_t arrayLength(Type array) { return array.value(); }

// A literal struct's children are its fields, and its value says whether it is packed. A named struct is a named node
// (Context::internNamed), completed with a literal struct, or with `unitAttr` once it is known to be opaque.
inline Type structType(Context& context, ArrayRef<Type> fields, bool packed = false) {
  return context.internType(Struct, packed, asAttrs(fields));
}
inline Type namedStructType(Context& context, std::string_view name) {
  return context.internNamed(Struct, name).asType();
}
inline bool isNamedStruct(Type type) { return type.is(Struct) && type.isNamed(); }
inline bool isOpaqueStruct(Type type) { return isNamedStruct(type) && !type.child(0).is(Struct); }
inline std::string_view structName(Type type) { return type.bytes(); }
inline ArrayRef<Type> structFields(Type type) {
  if (isOpaqueStruct(type)) return {};
  return asTypes((type.isNamed() ? type.child(0) : type).children());
}
inline bool isPacked(Type type) {
  return !isOpaqueStruct(type) && (type.isNamed() ? type.child(0) : type).value() != 0;
}

inline bool isAggregate(Type type) { return type.is(Struct) || type.is(Array); }
/// Of a struct or an array.
inline uint64_t memberCount(Type type) { return type.is(Array) ? arrayLength(type) : structFields(type).size(); }
inline Type memberType(Type type, uint64_t i) { return type.is(Array) ? elementType(type) : structFields(type)[i]; }

// A function type's children are its result (void for none) and its parameters; its value says if it is variadic.
inline Type functionType(Context& context, Type result, ArrayRef<Type> parameters, bool variadic = false) {
  SmallVector<Attr, 8> children{result};
  llvm::append_range(children, parameters);
  return context.internType(Function, variadic, children);
}
inline Type returnType(Type function) { return function.child(0).asType(); }
inline ArrayRef<Type> parameterTypes(Type function) { return asTypes(function.children().drop_front()); }
inline bool isVariadic(Type function) { return function.value() != 0; }

// A target extension type's children are its name and its type parameters; its bytes are its uint32 parameters.
inline Type targetExtensionType(Context& context, std::string_view name, ArrayRef<Type> types,
                                ArrayRef<uint32_t> integers) {
  SmallVector<Attr, 4> children{stringAttr(context, name)};
  llvm::append_range(children, types);
  return context.internType(TargetExtension, 0, children, asBytes(integers));
}
inline std::string_view extensionName(Type type) { return type.child(0).bytes(); }
inline ArrayRef<Type> extensionTypes(Type type) { return asTypes(type.children().drop_front()); }
inline ArrayRef<uint32_t> extensionIntegers(Type type) { return type.bytesAs<uint32_t>(); }

} // namespace skerry::ll
