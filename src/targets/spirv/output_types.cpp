// The types and constants of the output.
#include "dialects/llvm/types.h"
#include "targets/spirv/select.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace skerry::spirv {
namespace {

constexpr uint64_t mostMembers = 16383, wordBits = 64;

bool isPlainScalar(Type type) {
  return (isInteger(type) && bitWidth(type) >= 8 && bitWidth(type) <= wordBits &&
          llvm::isPowerOf2_32(bitWidth(type))) ||
         type == types::f16 || type == types::f32 || type == types::f64;
}

bool hasPlainLength(uint64_t lanes, Api api) {
  return (lanes >= 2 && lanes <= 4) || (api == Api::OpenCl && (lanes == 8 || lanes == 16));
}

} // namespace

bool isPlainType(Type type) {
  return isPlainScalar(scalarType(type)) && (!isVector(type) || hasPlainLength(laneCount(type), Api::OpenCl));
}

Attr wordArray(Context& context, ArrayRef<uint32_t> words) {
  return arrayAttr(
      context, llvm::map_to_vector<4>(words, [&](uint32_t word) { return integerAttr(context, types::i32, word); }));
}

StorageClass Output::storageFor(unsigned space, Location user) const {
  using enum StorageClass;
  constexpr unsigned spirPrivate = 0, spirConstant = 2, spirGeneric = 4;
  if (space == GlobalSpace) return CrossWorkgroup;
  if (space == SharedSpace) return Workgroup;
  if (isPortable ? space == GenericSpace : space == spirGeneric) return Generic;
  if (isPortable ? space == PrivateSpace : space == spirPrivate) return Function;
  if (isPortable ? space == ConstantSpace : space == spirConstant)
    return hasGenericConstants ? CrossWorkgroup : UniformConstant;
  fail(user, "OpenCL has no address space {}", space);
}

Type Output::typeForBytes(uint64_t size, uint64_t alignment) const {
  const uint64_t word = llvm::MinAlign(llvm::MinAlign(size, alignment), 8);
  return arrayType(context, std::max<uint64_t>(size / word, 1), integerType(context, 8 * word));
}

Type Output::typeFor(Type type, Location user) {
  if (type == types::i32 || type == types::i1 || type == types::i64) return type;
  if (isFloat(scalarType(type)) && !options.isStorageOnly(scalarType(type)))
    usedFloats.set(llvm::Log2_32(bitWidth(scalarType(type))) - 4);
  if (type == types::f32) return type;
  if (const Type known = types.lookup(type)) return known;
  const Type made = convert(type, user);
  return types[type] = made;
}

/// A vector, if SPIR-V has such a one. What has no members gets one, since SPIR-V has no empty array.
Type Output::arrayFor(Type element, uint64_t length, Location user) {
  if (length > mostMembers) fail(user, "a value of {} members is too large for SPIR-V", length);
  const bool isScalar = isInteger(element) || isFloat(element);
  if (isScalar && hasPlainLength(length, options.api))
    return vectorType(context, {static_cast<int64_t>(length)}, element);
  return arrayType(context, std::max<uint64_t>(length, 1), element);
}

Type Output::convert(Type type, Location user) {
  if (ll::isPointer(type))
    return options.isVulkan() ? types::i64 : pointerType(context, types::i8, storageFor(ll::addressSpace(type), user));
  if (isFloat(type) && !options.isStorageOnly(type)) return type;
  if (isInteger(type) || isFloat(type)) {
    const unsigned width = bitWidth(type);
    if (width > wordBits) return arrayFor(types::i64, llvm::divideCeil(width, wordBits), user);
    return integerType(context, std::max(8U, llvm::bit_ceil(width)));
  }
  if (isVector(type) && !isScalable(type)) return arrayFor(typeFor(elementType(type), user), laneCount(type), user);
  if (type.is(ll::Array)) return arrayFor(typeFor(elementType(type), user), ll::arrayLength(type), user);
  if (!options.isVulkan() && handleType(context, type))
    fail(user, "an image or a sampler can only be passed to a function, and not be stored or chosen at run time");
  if (!type.is(ll::Struct) || ll::memberCount(type) > mostMembers)
    fail(user, "the type {} is not supported for {}", type, options.api);
  return structType(context,
                    {llvm::map_to_vector<4>(ll::structFields(type), [&](Type field) { return typeFor(field, user); })});
}

Attr Output::valueFor(Type type, const ll::ConstantImage& image, uint64_t offset, Location user) {
  const Type own = typeFor(type, user);
  if (isInteger(own) || isFloat(own))
    return scalarAttr(context, own, image.bitsAt(offset, layout.bits(type)).zext(bitWidth(own)));
  if (isPointer(own) || (ll::isAggregate(type) && ll::memberCount(type) == 0)) return context.intern(NullValue);
  SmallVector<Attr, 4> members;
  for (uint64_t i = 0; i < memberCount(own).value_or(0); ++i) {
    const Type member = ll::isAggregate(type) ? ll::memberType(type, i)
                        : isVector(type)      ? elementType(type)
                                              : types::i64;
    const uint64_t start = ll::isAggregate(type) ? 8 * layout.offsetOf(type, i) : i * layout.bits(member);
    members.push_back(valueFor(member, image, offset + start, user));
  }
  return isVector(own) ? denseElementsAttr(context, own, members) : arrayAttr(context, members);
}

} // namespace skerry::spirv
