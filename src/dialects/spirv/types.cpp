#include "dialects/spirv/types.h"

#include "dialects/spirv/grammar_khronos.ops.h"
#include "dialects/spirv/grammar_vendors.ops.h"

namespace skerry::spirv {
namespace {

/// Null if no member has an entry.
Attr memberList(Context& context, ArrayRef<Attr> entries) {
  return llvm::any_of(entries, [](Attr entry) { return bool(entry); }) ? arrayAttr(context, entries) : Attr();
}

} // namespace

Attr decorationIn(Attr list, Decoration decoration) {
  for (const Attr applied : decorationsIn(list))
    if (applied.value() == static_cast<uint64_t>(decoration)) return applied;
  return {};
}

Type cooperativeMatrixType(Context& context, Type element, const CooperativeShape& shape) {
  const auto sizeOf = [](Attr size) { return size.is(kind::Integer) ? int64_t(size.value()) : dynamicSize; };
  const int64_t sizes[] = {sizeOf(shape.rows), sizeOf(shape.columns)};
  return context.internType(TypeCooperativeMatrix, 0, {element, shape.rows, shape.columns, shape.scope, shape.use},
                            asBytes<int64_t>(sizes));
}

Type structType(Context& context, const StructParts& parts) {
  SmallVector<Attr, 16> children(asAttrs(parts.members));
  children.append(
      {memberList(context, parts.memberDecorations), memberList(context, parts.memberNames), parts.decorations});
  return context.internType(TypeStruct, 0, children, asBytes(parts.offsets));
}

StructParts structParts(Type type) {
  const Attr body = type.isNamed() ? type.child(0) : type;
  if (!body) return {};
  const ArrayRef<Attr> lists = body.children().take_back(3);
  return {structMembers(type), body.bytesAs<uint32_t>(), decorationsIn(lists[0]), decorationsIn(lists[1]), lists[2]};
}

Attr decorationsOf(Type type) {
  if (type.is(TypeStruct)) return structParts(type).decorations;
  return isPointer(type) || type.is(TypeArray) || type.is(TypeRuntimeArray) ? type.child(1) : Attr();
}

bool isCooperative(Type type) {
  return type.is(TypeCooperativeMatrix) || type.is(TypeCooperativeMatrixNV) || type.is(TypeVectorIdEXT);
}

bool isComposite(Type type) {
  return isVector(type) || type.is(TypeArray) || type.is(TypeStruct) || type.is(TypeMatrix) ||
         type.is(TypeRuntimeArray) || type.is(TypeTensor) || type.is(TypeNodePayloadArrayAMDX) || isCooperative(type);
}

std::optional<uint64_t> memberCount(Type type) {
  if (isVector(type)) return laneCount(type);
  if (type.is(TypeStruct)) return structMembers(type).size();
  if (type.is(TypeMatrix) || (type.is(TypeArray) && !arrayLengthSymbol(type))) return arrayLength(type);
  if (type.is(TypeVectorIdEXT) && type.child(1).is(kind::Integer)) return type.child(1).value();
  return std::nullopt;
}

Type componentType(Type type) {
  if (type.is(TypeMatrix)) return scalarType(elementType(type));
  return isCooperative(type) ? elementType(type) : scalarType(type);
}

bool haveSameShape(Type a, Type b) {
  if (!isVector(a) && !isCooperative(a)) return !isVector(b) && !isCooperative(b);
  return a.kind() == b.kind() && a.bytes() == b.bytes() && a.children().drop_front() == b.children().drop_front();
}

bool equalButForSign(Type a, Type b) {
  if (a == b) return true;
  const Type first = componentType(a), second = componentType(b);
  return isInteger(first) && isInteger(second) && bitWidth(first) == bitWidth(second) && haveSameShape(a, b);
}

} // namespace skerry::spirv
