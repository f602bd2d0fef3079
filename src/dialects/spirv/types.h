// The spirv dialect's types: making them and asking about them. Booleans (i1), integers, floats, vectors and function
// types are the builtin ones, and `none` is void. OpTypeInt without a sign is `i32` (or `ui32`), and with one `si32`.
#pragma once

#include "dialects/spirv/grammar_core.ops.h"
#include "dialects/spirv/types.ops.h"

namespace skerry::spirv {

// A decoration of a type or member: its value is the Decoration, and its children are the parameters. A literal or an
// enum's case is an i32, a string is a string, and an id is a symbol. A list of them is an array, or null if empty.
inline Attr appliedDecoration(Context& context, Decoration decoration, ArrayRef<Attr> parameters = {}) {
  return context.intern(AppliedDecoration, static_cast<uint64_t>(decoration), parameters);
}
inline Attr decorationList(Context& context, ArrayRef<Attr> decorations) {
  return decorations.empty() ? Attr() : arrayAttr(context, decorations);
}
inline ArrayRef<Attr> decorationsIn(Attr list) { return list ? list.children() : ArrayRef<Attr>(); }
/// Null if the list lacks it.
Attr decorationIn(Attr list, Decoration decoration);

// Pointers and arrays have their element as child 0 (`elementType`), and their decorations other than ArrayStride as
// child 1. The high half of their value is that stride, or 0; the low half is the storage class, or the length.
inline uint32_t strideOf(Type type) { return static_cast<uint32_t>(type.value() >> 32); }

/// An untyped pointer if `pointee` is null.
inline Type pointerType(Context& context, Type pointee, StorageClass storage, uint32_t stride = 0,
                        Attr decorations = {}) {
  return context.internType(pointee ? TypePointer : TypeUntypedPointer, uint64_t(stride) << 32 | uint64_t(storage),
                            {pointee, decorations});
}
inline bool isPointer(Type type) { return type.is(TypePointer) || type.is(TypeUntypedPointer); }
inline Type pointeeOf(Type pointer) { return elementType(pointer); }
inline StorageClass storageClassOf(Type pointer) { return static_cast<StorageClass>(pointer.value()); }

/// If there is a `lengthSymbol`, a reference to a specialisation constant, `length` must be 0.
inline Type arrayType(Context& context, uint32_t length, Type element, uint32_t stride = 0, Attr decorations = {},
                      Attr lengthSymbol = {}) {
  return context.internType(TypeArray, uint64_t(stride) << 32 | length, {element, decorations, lengthSymbol});
}
/// Also a matrix's number of columns.
inline uint32_t arrayLength(Type array) { return static_cast<uint32_t>(array.value()); }
inline Attr arrayLengthSymbol(Type array) { return array.child(2); }
inline Type runtimeArrayType(Context& context, Type element, uint32_t stride = 0, Attr decorations = {}) {
  return context.internType(TypeRuntimeArray, uint64_t(stride) << 32, {element, decorations});
}

// A matrix's value is its number of columns, and `elementType` is a column.
inline Type matrixType(Context& context, uint32_t columns, Type column) {
  return context.internType(TypeMatrix, columns, {column});
}
inline uint32_t rowCount(Type matrix) { return laneCount(elementType(matrix)); }

/// Each part is an i32 attribute (the scope and the use hold their cases), or a reference to a specialisation constant.
struct CooperativeShape {
  Attr rows, columns, scope, use;
};
/// `shape` also gives its rows and columns, with `dynamicSize` for a symbol.
Type cooperativeMatrixType(Context& context, Type element, const CooperativeShape& shape);
inline CooperativeShape cooperativeShape(Type type) {
  return {type.child(1), type.child(2), type.child(3), type.child(4)};
}

/// `shape` reads the sizes back. It is empty for an unknown rank, and all `dynamicSize` if only the rank is known.
inline Type armTensorType(Context& context, ArrayRef<int64_t> sizes, Type element) {
  return context.internType(TypeTensor, 0, {element}, asBytes(sizes));
}

/// Whether dense elements may have this type, though it is no builtin one.
inline bool takesElements(Type type) {
  return type.is(TypeCooperativeMatrix) || (type.is(TypeTensor) && !shape(type).empty());
}

/// Each of the last three lists is empty, or has an entry for every member.
struct StructParts {
  ArrayRef<Type> members;
  ArrayRef<uint32_t> offsets = {}; ///< If only some members have one, Offset is among their decorations.
  ArrayRef<Attr> memberDecorations = {};
  ArrayRef<Attr> memberNames = {}; ///< Strings, or null.
  Attr decorations = {};
};
/// A literal struct. Its children are its members, then three lists or nulls; its bytes are the offsets.
Type structType(Context& context, const StructParts& parts);
/// A named node (Context::internNamed), to be completed with a literal struct. Only it can be recursive.
inline Type namedStructType(Context& context, std::string_view name) {
  return context.internNamed(TypeStruct, name).asType();
}
inline std::string_view structName(Type type) { return type.isNamed() ? type.bytes() : std::string_view(); }
/// Of a literal or a named struct; one that is not complete has no members.
StructParts structParts(Type type);
inline ArrayRef<Type> structMembers(Type type) {
  const Attr body = type.isNamed() ? type.child(0) : type;
  return body ? asTypes(body.children().drop_back(3)) : ArrayRef<Type>();
}

/// The list of a pointer, an array or a struct; null for any other type.
Attr decorationsOf(Type type);

/// A cooperative matrix or vector: arithmetic works on each of its components.
bool isCooperative(Type type);
/// Whether it has members: a vector, matrix, array, struct, cooperative matrix or vector, or tensor.
bool isComposite(Type type);
/// Of a composite; none if it is not known before the module runs or is specialised.
std::optional<uint64_t> memberCount(Type type);
inline Type memberType(Type type, uint64_t index) {
  return type.is(TypeStruct) ? structMembers(type)[index] : elementType(type);
}
/// The scalar of a vector or of any kind of matrix; any other type itself.
Type componentType(Type type);

/// Whether both are scalars, or are vectors or cooperative types that differ at most in their components.
bool haveSameShape(Type a, Type b);
/// Whether the types are the same, but for the signedness of their integer components.
bool equalButForSign(Type a, Type b);

} // namespace skerry::spirv
