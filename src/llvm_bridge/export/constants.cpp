// Types, and the attributes that are the values of constants.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/types.h"
#include "llvm_bridge/export/module.h"

#include <llvm/IR/Constants.h>
#include <llvm/Support/Error.h>

namespace skerry {
namespace {

/// LLVM folds an operation on constant vectors lane by lane.
constexpr int64_t laneLimit = 1 << 24;
/// LLVM's widest integer.
constexpr unsigned widthLimit = llvm::IntegerType::MAX_INT_BITS;

/// LLVM spells out a literal struct at each use, and ones that each hold the last twice double in length.
constexpr size_t mostSpelledTypes = 1 << 20;

bool isSpelledWithin(Type type, size_t& budget) {
  if (budget == 0) return false;
  --budget;
  return type.isNamed() || llvm::all_of(type.children(), [&](Attr part) {
           return !part.isType() || isSpelledWithin(part.asType(), budget);
         });
}

bool isSequence(const llvm::Type* type) { return type->isArrayTy() || type->isVectorTy(); }

uint64_t lengthOf(const llvm::Type* sequence) {
  if (sequence->isArrayTy()) return sequence->getArrayNumElements();
  return llvm::cast<llvm::VectorType>(sequence)->getElementCount().getKnownMinValue();
}

/// The innermost element type of nested arrays and vectors, and how many there are in all; the count saturates.
std::pair<llvm::Type*, uint64_t> flatten(llvm::Type* type) {
  uint64_t count = 1;
  for (; isSequence(type); type = type->getContainedType(0)) count = llvm::SaturatingMultiply(count, lengthOf(type));
  return {type, count};
}

llvm::Constant* aggregateOf(llvm::Type* type, ArrayRef<llvm::Constant*> members) {
  if (type->isVectorTy()) return llvm::ConstantVector::get(members);
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, members);
  return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), members);
}

/// An integer may have any width. A float must have its own format, or be an integer of its width, as an f8 is.
/// Null if `type` cannot hold it.
llvm::Constant* scalarOf(Type ours, const APInt& bits, llvm::Type* type) {
  if (isFloat(ours) && type->isFloatingPointTy() && &type->getFltSemantics() == &floatSemantics(ours))
    return llvm::ConstantFP::get(type, APFloat(floatSemantics(ours), bits));
  if (!type->isIntegerTy() || (isFloat(ours) && !type->isIntegerTy(bitWidth(ours)))) return nullptr;
  const bool isUnsigned = isInteger(ours) && (signedness(ours) == Signedness::Unsigned || bitWidth(ours) <= 1);
  const unsigned width = type->getIntegerBitWidth();
  return llvm::ConstantInt::get(type->getContext(), isUnsigned ? bits.zextOrTrunc(width) : bits.sextOrTrunc(width));
}

/// Hands out the elements of a dense attribute, in order, in the shape of an LLVM type.
class ElementReader {
public:
  /// `bytes` holds every element, or one for a splat.
  ElementReader(Type element, std::string_view bytes, bool isSplat, Location location)
      : element(element), size(elementBytes(element)), bytes(bytes), isSplat(isSplat), location(location) {}

  llvm::Constant* read(llvm::Type* type) {
    if (!isSequence(type)) return readElement(type, take(1));
    llvm::Type* inner = type->getContainedType(0);
    const uint64_t length = lengthOf(type);
    if (length == 0) return llvm::Constant::getNullValue(type);
    if (isSplat && type->isVectorTy())
      return llvm::ConstantVector::getSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(), read(inner));
    if (isStoredAs(inner)) {
      const std::string repeated = isSplat ? repeat(length) : "";
      const std::string_view data = isSplat ? repeated : take(length);
      return type->isVectorTy() ? llvm::ConstantDataVector::getRaw(data, length, inner)
                                : llvm::ConstantDataArray::getRaw(data, length, inner);
    }
    std::vector<llvm::Constant*> members(length);
    if (isSplat)
      std::ranges::fill(members, read(inner));
    else
      std::ranges::generate(members, [&] { return read(inner); });
    return aggregateOf(type, members);
  }

  /// Whether LLVM keeps an array of `type` as the same bytes.
  bool isStoredAs(llvm::Type* type) const {
    return llvm::ConstantDataSequential::isElementTypeCompatible(type) && !element.is(kind::ComplexType) &&
           type->getScalarSizeInBits() == bitWidth(element) && scalarOf(element, APInt(bitWidth(element), 0), type);
  }

private:
  std::string_view take(uint64_t count) {
    const std::string_view taken = bytes.substr(0, count * size);
    if (!isSplat) bytes.remove_prefix(taken.size());
    return taken;
  }

  std::string repeat(uint64_t count) const {
    std::string data(bytes);
    data.reserve(count * size);
    while (data.size() < count * size) data.append(data, 0, count * size - data.size());
    return data;
  }

  llvm::Constant* readElement(llvm::Type* type, std::string_view data) const {
    if (!element.is(kind::ComplexType)) return readScalar(element, type, data);
    if (!type->isStructTy() || type->getStructNumElements() != 2)
      fail(location, "a complex number needs a struct of two");
    return aggregateOf(type, {readScalar(elementType(element), type->getStructElementType(0), data.substr(0, size / 2)),
                              readScalar(elementType(element), type->getStructElementType(1), data.substr(size / 2))});
  }

  llvm::Constant* readScalar(Type ours, llvm::Type* type, std::string_view data) const {
    APInt bits(data.size() * 8, 0);
    llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t*>(data.data()), data.size());
    llvm::Constant* scalar = scalarOf(ours, bits.zextOrTrunc(bitWidth(ours)), type);
    if (!scalar) fail(location, "the constant's type cannot hold elements of {}", ours);
    return scalar;
  }

  Type element;
  size_t size;
  std::string_view bytes;
  bool isSplat;
  Location location;
};

/// Every element of a sparse attribute.
std::string filledIn(Attr sparse) {
  const Type shaped = typeOf(sparse);
  const Attr indices = sparse.child(1), values = sparse.child(2);
  const size_t size = elementBytes(elementType(shaped)), rank = shape(shaped).size();
  std::string data(elementCount(shaped) * size, '\0');
  for (int64_t entry = elementCount(typeOf(values)) - 1; entry >= 0; --entry) { // The first of two equal indices wins.
    uint64_t flat = 0;
    for (size_t axis = 0; axis < rank; ++axis)
      flat = flat * shape(shaped)[axis] + elementBits(indices, entry * rank + axis).getZExtValue();
    data.replace(flat * size, size, values.bytes().substr(isSplat(values) ? 0 : entry * size, size));
  }
  return data;
}

llvm::Constant* elementsOf(const ModuleExporter& module, Attr value, llvm::Type* type) {
  const bool isArray = value.is(kind::DenseArray);
  const Type element = isArray ? value.child(0).asType() : elementType(typeOf(value));
  if (!isInteger(element) && !isFloat(element) && element != types::index && !element.is(kind::ComplexType))
    fail(module.where, "a constant cannot have elements of {} in LLVM IR", element);
  const size_t size = elementBytes(element);
  const uint64_t given = isArray ? value.bytes().size() / size : elementCount(typeOf(value));
  const bool splat = value.is(kind::DenseElements) && isSplat(value);
  const auto [leaf, count] = flatten(type);
  if (!splat && given != count) fail(module.where, "the value has {} elements, but its type holds {}", given, count);
  if (!splat && llvm::isa<llvm::ScalableVectorType>(type)) fail(module.where, "a scalable constant must be a splat");

  if (splat && ElementReader(element, value.bytes(), true, module.where).read(leaf)->isNullValue())
    return llvm::Constant::getNullValue(type);
  if (splat || value.is(kind::SparseElements)) module.checkConstantSize(type);

  std::string expanded;
  std::string_view bytes = value.bytes();
  if (value.is(kind::SparseElements)) bytes = expanded = filledIn(value);
  if (value.is(kind::DenseResource)) {
    const auto resource = module.context.resources.find(value.bytes());
    if (resource == module.context.resources.end()) fail(module.where, "the resource '{}' has no data", value.bytes());
    bytes = resource->second.data;
    if (bytes.size() != llvm::SaturatingMultiply<uint64_t>(count, size))
      fail(module.where, "the resource '{}' has {} bytes, not {} elements of {}", value.bytes(), bytes.size(), count,
           element);
  }
  return ElementReader(element, bytes, splat, module.where).read(type);
}

llvm::Constant* membersOf(ModuleExporter& module, ArrayRef<Attr> values, llvm::Type* type) {
  if (!type->isAggregateType() && !llvm::isa<llvm::FixedVectorType>(type)) return nullptr;
  if (values.size() != (type->isStructTy() ? type->getStructNumElements() : lengthOf(type))) return nullptr;
  SmallVector<llvm::Constant*, 8> members;
  for (const auto [index, member] : llvm::enumerate(values))
    members.push_back(module.constant(member, type->getContainedType(type->isStructTy() ? index : 0)));
  return aggregateOf(type, members);
}

llvm::Constant* zeroOf(llvm::Type* type) {
  const auto* extension = llvm::dyn_cast<llvm::TargetExtType>(type);
  const bool hasZero = extension
                           ? extension->hasProperty(llvm::TargetExtType::HasZeroInit)
                           : type->isAggregateType() || type->isTokenTy() || (type->isSized() && !type->isX86_AMXTy());
  return hasZero ? llvm::Constant::getNullValue(type) : nullptr;
}

/// Null if the value does not fit the type.
llvm::Constant* convert(ModuleExporter& module, Attr value, llvm::Type* type) {
  switch (value.kind()) {
  case kind::Integer:
  case kind::Float: {
    llvm::Constant* scalar = scalarOf(typeOf(value), bitsOf(value), type->getScalarType());
    const auto* vector = llvm::dyn_cast<llvm::VectorType>(type);
    return scalar && vector ? llvm::ConstantVector::getSplat(vector->getElementCount(), scalar) : scalar;
  }
  case kind::String: return llvm::ConstantDataArray::getString(module.llvmContext, value.bytes(), /*AddNull=*/false);
  case kind::SymbolRef: return module.global(value);
  case kind::Array: return membersOf(module, value.children(), type);
  case kind::DenseArray:
  case kind::DenseElements:
  case kind::DenseResource:
  case kind::SparseElements: return elementsOf(module, value, type);
  case ll::ZeroValue: return zeroOf(type);
  case ll::UndefValue: return llvm::UndefValue::get(type);
  case ll::PoisonValue: return llvm::PoisonValue::get(type);
  default: return nullptr;
  }
}

} // namespace

llvm::Constant* ModuleExporter::constant(Attr value, llvm::Type* type) {
  llvm::Constant* made = convert(*this, value, type);
  if (!made || made->getType() != type)
    fail(where, "this value cannot be a constant of type {} in LLVM IR", describe(type));
  return made;
}

void ModuleExporter::checkConstantSize(llvm::Type* type) const {
  const auto [leaf, count] = flatten(type);
  const bool isPacked = llvm::ConstantDataSequential::isElementTypeCompatible(leaf);
  if (count > constantByteLimit / (isPacked ? leaf->getScalarSizeInBits() / 8 : sizeof(llvm::Use)))
    fail(where, "a constant of type {} is too large to export", describe(type));
}

std::string describe(const llvm::Type* type) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type->print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

// Types

llvm::Type* ModuleExporter::addType(Type ours) {
  if (ours.id() >= types.size()) types.resize(ours.id() + 1);
  if (size_t budget = mostSpelledTypes; ours.depth() > 1 && !isSpelledWithin(ours, budget))
    fail(where, "a type spells out more than {} others; give its structs names", mostSpelledTypes);
  llvm::Type* theirs = convertType(ours);
  if (!theirs) fail(where, "LLVM IR has no type {}", ours);
  return types[ours.id()] = theirs;
}

SmallVector<llvm::Type*, 8> ModuleExporter::convertMembers(ArrayRef<Type> members, bool (*isValid)(llvm::Type*)) {
  return llvm::map_to_vector<8>(members, [&](Type member) {
    if (!isValid(type(member))) fail(where, "{} cannot be a part of this type in LLVM IR", member);
    return type(member);
  });
}

llvm::Type* ModuleExporter::convertStruct(Type ours) {
  const auto fields = [&] { return convertMembers(ll::structFields(ours), llvm::StructType::isValidElementType); };
  if (!ll::isNamedStruct(ours)) return llvm::StructType::get(llvmContext, fields(), ll::isPacked(ours));
  llvm::StructType* named = llvm::StructType::create(llvmContext, ll::structName(ours));
  types[ours.id()] = named;
  if (!ll::isOpaqueStruct(ours) && llvm::errorToBool(named->setBodyOrError(fields(), ll::isPacked(ours))))
    fail(where, "the struct \"{}\" contains itself", ll::structName(ours));
  return named;
}

/// Null if LLVM has no such type.
llvm::Type* ModuleExporter::convertType(Type ours) {
  const auto element = [&](bool (*isValid)(llvm::Type*)) { return convertMembers(elementType(ours), isValid).front(); };
  switch (ours.kind()) {
  case kind::IntegerType:
    return bitWidth(ours) == 0 || bitWidth(ours) > widthLimit ? nullptr
                                                              : llvm::IntegerType::get(llvmContext, bitWidth(ours));
  case kind::FloatType:
    return floatKind(ours) > FloatKind::f128 ? nullptr
                                             : llvm::Type::getFloatingPointTy(llvmContext, floatSemantics(ours));
  case kind::VectorType:
    if (shape(ours).size() != 1 || shape(ours)[0] > laneLimit) return nullptr;
    return llvm::VectorType::get(element(llvm::VectorType::isValidElementType), laneCount(ours), isScalable(ours));
  case ll::Pointer:
    return llvm::isUInt<24>(ours.value()) ? llvm::PointerType::get(llvmContext, ll::addressSpace(ours)) : nullptr;
  case ll::Array: return llvm::ArrayType::get(element(llvm::ArrayType::isValidElementType), ll::arrayLength(ours));
  case ll::Struct: return convertStruct(ours);
  case ll::Function:
    return llvm::FunctionType::get(element(llvm::FunctionType::isValidReturnType),
                                   convertMembers(ll::parameterTypes(ours), llvm::FunctionType::isValidArgumentType),
                                   ll::isVariadic(ours));
  case ll::Void: return llvm::Type::getVoidTy(llvmContext);
  case ll::Token: return llvm::Type::getTokenTy(llvmContext);
  case ll::Label: return llvm::Type::getLabelTy(llvmContext);
  case ll::Metadata: return llvm::Type::getMetadataTy(llvmContext);
  case ll::PpcFp128: return llvm::Type::getPPC_FP128Ty(llvmContext);
  case ll::X86Amx: return llvm::Type::getX86_AMXTy(llvmContext);
  case ll::TargetExtension: {
    const auto parameters = convertMembers(asTypes(ours.children().drop_front()), [](llvm::Type*) { return true; });
    return llvm::expectedToOptional(llvm::TargetExtType::getOrError(llvmContext, ours.child(0).bytes(), parameters,
                                                                    ours.bytesAs<unsigned>()))
        .value_or(nullptr);
  }
  default: return nullptr;
  }
}

} // namespace skerry
