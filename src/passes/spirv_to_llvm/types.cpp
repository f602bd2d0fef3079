#include "passes/spirv_to_llvm/types.h"

#include "dialects/llvm/types.h"
#include "dialects/spirv/encoding.h"
#include "support/limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace skerry::spirv::to_llvm {
namespace {

struct Spaces {
  StorageClass storage;
  unsigned inOpenCl, inKernels;
};

/// Any other class is 0. In a kernel, a built-in is a variable of the function that reads it.
constexpr Spaces spaces[] = {
    {StorageClass::CrossWorkgroup, 1, 1},  {StorageClass::UniformConstant, 2, 2},
    {StorageClass::Workgroup, 3, 3},       {StorageClass::Generic, 4, 4},
    {StorageClass::DeviceOnlyINTEL, 5, 1}, {StorageClass::HostOnlyINTEL, 6, 1},
    {StorageClass::Input, 1, 0},           {StorageClass::StorageBuffer, 0, 1},
    {StorageClass::Uniform, 0, 1},         {StorageClass::PhysicalStorageBuffer, 0, 1},
};

/// OpenCL's handles, which only its run time can look into. Intel's and Altera's types are such too.
constexpr Kind handles[] = {TypeEvent, TypeDeviceEvent, TypeReserveId,   TypeQueue,
                            TypePipe,  TypePipeStorage, TypeNamedBarrier};

bool isSequence(Type type) { return type.is(TypeArray) || type.is(TypeRuntimeArray) || type.is(TypeMatrix); }

} // namespace

Types::Types(Context& context, const LlvmOptions& options, TypeRules rules, std::function<uint64_t(Attr)> numberOf)
    : rules(rules), layout(spir64Layout), context(context), options(options), numberOf(std::move(numberOf)) {}

unsigned Types::spaceOf(StorageClass storage) const {
  for (const Spaces& row : spaces)
    if (row.storage == storage) return options.asKernels ? row.inKernels : options.hasOpenClSpaces ? row.inOpenCl : 0;
  return 0;
}

MatrixShape Types::shapeOf(Type matrix) {
  constexpr uint64_t mostElements = 4096;
  const auto valueOf = [&](Attr part) { return part.is(kind::SymbolRef) ? numberOf(part) : part.value(); };
  const CooperativeShape shape = cooperativeShape(matrix);
  const uint64_t rows = valueOf(shape.rows), columns = valueOf(shape.columns),
                 count = llvm::SaturatingMultiply(rows, columns);
  if (valueOf(shape.scope) != static_cast<uint64_t>(Scope::Subgroup) || count == 0 || count > mostElements)
    fail(user, "{} must be a subgroup's, and have 1 to {} elements", matrix, mostElements);
  return {static_cast<unsigned>(rows), static_cast<unsigned>(columns)};
}

uint64_t Types::countOf(Type composite) {
  if (composite.is(TypeCooperativeMatrix)) return uint64_t(shapeOf(composite).rows) * shapeOf(composite).columns;
  if (composite.is(TypeArray) && arrayLengthSymbol(composite)) return numberOf(arrayLengthSymbol(composite));
  return memberCount(composite).value_or(0);
}

Type Types::convert(Type type) {
  if (!type || isSignlessInteger(type)) return type;
  if (const Type known = converted.lookup(type)) return known;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > limits::nesting) fail(user, "a type holds itself, or nests more than {} deep", limits::nesting);
  const Type made = convertAnew(type);
  return converted[type] = made;
}

Type Types::convertAnew(Type type) {
  if (isInteger(type)) return integerType(context, bitWidth(type));
  if (isFloat(type) && floatKind(type) <= FloatKind::f64) return type;
  if (isVector(type)) return withElementType(context, type, convert(elementType(type)));
  if (isPointer(type)) return ll::pointerType(context, spaceOf(storageClassOf(type)));
  if (isSequence(type)) return ll::arrayType(context, countOf(type), convert(elementType(type)));
  if (type.is(TypeCooperativeMatrix))
    return vectorType(context, {static_cast<int64_t>(countOf(type))}, convert(elementType(type)));
  if (type.is(TypeStruct)) return convertStruct(type);
  if (type.is(TypeOpaque) || type == types::none) return types::i8; // Only pointers to these are used.
  if (dialectOf(type.kind()) != Dialect::spirv && !isFloat(type)) return type;
  llvm::StringRef name = encodingOf(type.kind()) ? encodingOf(type.kind())->name : "";
  if (name.consume_front("OpType") &&
      (llvm::is_contained(handles, type.kind()) || name.ends_with("INTEL") || name.ends_with("ALTERA")))
    return ll::targetExtensionType(context, "spirv." + name.str(), {}, {});
  fail(user, "the type {} has no counterpart in the llvm dialect", type);
}

Type Types::convertStruct(Type type) {
  const StructParts parts = structParts(type);
  if (rules.widensPointers && llvm::any_of(parts.members, isPointer))
    fail(user, "the layout of {} needs 32-bit pointers, and the target's have 64", type);
  const auto members = llvm::map_to_vector<8>(parts.members, [&](Type member) { return convert(member); });
  const bool isPacked =
      decorationIn(parts.decorations, Decoration::CPacked) || (rules.isFragment && parts.offsets.empty());
  return ll::structType(context, members, isPacked);
}

Stored Types::storedAt(Type pointer, Type type) const {
  const StorageClass storage = storageClassOf(pointer);
  const bool isOwn = storage == StorageClass::Function || storage == StorageClass::Input ||
                     storage == StorageClass::Private ||
                     (storage == StorageClass::Workgroup && !rules.hasExplicitWorkgroups);
  return {type, rules.isKernel || !isOwn};
}

Stored Types::memberOf(Stored stored, uint64_t index) const {
  Stored member = {memberType(stored.type, index), stored.isExplicit};
  if (stored.type.is(TypeStruct)) {
    const ArrayRef<Attr> lists = structParts(stored.type).memberDecorations;
    if (lists.empty() || !stored.isExplicit || !isSequence(member.type)) return member;
    member.isRowMajor = bool(decorationIn(lists[index], Decoration::RowMajor));
    if (const Attr stride = decorationIn(lists[index], Decoration::MatrixStride); stride && !stride.children().empty())
      member.matrixStride = static_cast<uint32_t>(stride.child(0).value());
  } else if (isSequence(member.type) || (stored.type.is(TypeMatrix) && stored.isRowMajor)) {
    member.isRowMajor = stored.isRowMajor;
    member.matrixStride = stored.matrixStride;
  }
  return member;
}

uint64_t Types::strideIn(Stored stored) {
  const Type type = stored.type;
  if (stored.matrixStride != 0 && (isVector(type) || type.is(TypeMatrix)))
    return type.is(TypeMatrix) && stored.isRowMajor ? layout.size(convert(componentType(type))) : stored.matrixStride;
  if (stored.isExplicit && !isVector(type) && strideOf(type) != 0) return strideOf(type);
  return llvm::alignTo(sizeOf(memberOf(stored, 0)), layout.alignment(convert(elementType(type))));
}

const Types::StructLayout& Types::layoutOf(Stored stored) {
  if (const auto known = structs.find(stored.type); known != structs.end()) return *known->second;
  const Type value = convert(stored.type);
  const StructParts parts = structParts(stored.type);
  StructLayout made;
  for (const auto [i, field] : llvm::enumerate(ll::structFields(value))) {
    const Stored member = memberOf(stored, i);
    const uint64_t next = llvm::alignTo(made.size, ll::isPacked(value) ? 1 : layout.alignment(field));
    made.offsets.push_back(parts.offsets.empty() ? next : parts.offsets[i]);
    made.size = std::max(made.size, made.offsets[i] + sizeOf(member));
    made.isNatural &= made.offsets[i] == layout.offsetOf(value, i) && isNatural(member);
  }
  return *(structs[stored.type] = std::make_unique<StructLayout>(std::move(made)));
}

uint64_t Types::offsetIn(Stored stored, uint64_t index) {
  if (!stored.type.is(TypeStruct)) return index * strideIn(stored);
  return stored.isExplicit ? layoutOf(stored).offsets[index] : layout.offsetOf(convert(stored.type), index);
}

bool Types::isNatural(Stored stored) {
  if (!stored.isExplicit) return true;
  if (stored.type.is(TypeStruct)) return layoutOf(stored).isNatural;
  if (!isSequence(stored.type)) return !stored.isRowMajor;
  const bool hasStride = stored.type.is(TypeMatrix) ? stored.matrixStride != 0 : strideOf(stored.type) != 0;
  return isNatural(memberOf(stored, 0)) &&
         (!hasStride || strideIn(stored) == layout.size(convert(elementType(stored.type))));
}

uint64_t Types::sizeOf(Stored stored) {
  if (isNatural(stored)) return layout.size(convert(stored.type));
  if (stored.type.is(TypeStruct)) return layoutOf(stored).size;
  if (stored.type.is(TypeMatrix) && stored.isRowMajor) return uint64_t(rowCount(stored.type)) * stored.matrixStride;
  return std::min(llvm::SaturatingMultiply(countOf(stored.type), strideIn(stored)), uint64_t(1) << 62);
}

uint64_t Types::leastAlignment(Stored stored) {
  const Type value = convert(stored.type);
  if (!isInBuffer(stored)) return layout.alignment(value);
  // Vulkan's scalar layout aligns to the widest scalar, and this is no more than that.
  Type first = value;
  while (ll::isAggregate(first) && (first.is(ll::Array) || ll::memberCount(first) != 0))
    first = ll::memberType(first, 0);
  return std::min(layout.alignment(value), layout.alignment(scalarType(first)));
}

bool Types::hasPadding(Type type) {
  if (!ll::isAggregate(type) || unpadded.contains(type)) return false;
  uint64_t filled = 0;
  for (const Type member : asTypes(type.children())) {
    if (hasPadding(member)) return true;
    filled += layout.storeSize(member) * (type.is(ll::Array) ? ll::arrayLength(type) : 1);
  }
  if (filled != layout.size(type)) return true;
  unpadded.insert(type);
  return false;
}

Type Types::storageFor(Stored stored) {
  return isNatural(stored) ? convert(stored.type) : ll::arrayType(context, sizeOf(stored), types::i8);
}

} // namespace skerry::spirv::to_llvm
