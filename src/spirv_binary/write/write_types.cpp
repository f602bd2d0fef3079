// The OpType instructions.
#include "spirv_binary/write/module_writer.h"

namespace skerry::spirv::binary {

uint32_t ModuleWriter::writeType(Type type) {
  const Nested nested(*this);
  // What a decoration names must come before what it decorates.
  const auto declareNamed = [&](Attr list) {
    for (const Attr applied : decorationsIn(list))
      for (const Attr parameter : applied.children())
        if (parameter.is(kind::SymbolRef)) symbolId(parameter);
  };
  declareNamed(decorationsOf(type));
  if (type.is(TypeStruct)) llvm::for_each(structParts(type).memberDecorations, declareNamed);

  uint32_t id = 0;
  if (type == types::none || type == types::i1) {
    id = declare(type == types::i1 ? Code::TypeBool : Code::TypeVoid, 0, {});
  } else if (isInteger(type)) {
    id = declare(Code::TypeInt, 0, {bitWidth(type), signedness(type) == Signedness::Signed});
  } else if (isFloat(type)) {
    const auto* found = llvm::find_if(floatEncodings, [&](FloatEncoding each) { return each.kind == floatKind(type); });
    if (found == std::end(floatEncodings)) fail(current, "uses the type {}, which SPIR-V lacks", type);
    Words operands{bitWidth(type)};
    if (found->encoding) operands.push_back(static_cast<uint32_t>(*found->encoding));
    id = declare(Code::TypeFloat, 0, operands);
  } else if (isVector(type) && shape(type).size() == 1 && !isScalable(type)) {
    id = declare(Code::TypeVector, 0, {typeId(elementType(type)), laneCount(type)});
  } else if (type.is(kind::FunctionType) && functionResults(type).size() <= 1) {
    Words operands{typeId(functionResults(type).empty() ? types::none : functionResults(type)[0])};
    for (const Type input : functionInputs(type)) operands.push_back(typeId(input));
    id = declare(Code::TypeFunction, 0, operands);
  } else {
    id = writeDialectType(type);
  }
  // In a cycle, the type may have been written on the way.
  if (std::exchange(typeIds.grow(Id<Type>(type.id())), id) == 0 && !type.is(TypeStruct))
    if (const Attr given = typeNames.lookup(type)) name(id, given.bytes());
  return id;
}

uint32_t ModuleWriter::graphTypeId(Type signature) {
  Words operands{static_cast<uint32_t>(functionInputs(signature).size())};
  for (const Attr part : signature.children()) operands.push_back(typeId(part.asType()));
  return declare(Code::TypeGraphARM, 0, operands);
}

uint32_t ModuleWriter::writeDialectType(Type type) {
  if (isPointer(type)) return writePointerType(type);
  if (type.is(TypeStruct)) return writeStructType(type);
  if (type.is(TypeTensor)) return writeTensorType(type);
  if (type.is(TypeRuntimeArray)) return declareDecorated(Code::TypeRuntimeArray, typeId(elementType(type)), type);
  if (type.is(TypeMatrix)) return declare(Code::TypeMatrix, 0, {typeId(elementType(type)), arrayLength(type)});
  if (type.is(TypeSampledImage)) return declare(Code::TypeSampledImage, 0, typeId(SampledImageType(type).image()));
  if (type.is(TypeArray)) {
    const Attr symbol = arrayLengthSymbol(type);
    return declareDecorated(Code::TypeArray,
                            {typeId(elementType(type)), symbol ? symbolId(symbol) : numberId(arrayLength(type))}, type);
  }
  if (type.is(TypeCooperativeMatrix)) {
    const auto [rows, columns, scope, use] = cooperativeShape(type);
    return declare(Code::TypeCooperativeMatrixKHR, 0,
                   {typeId(elementType(type)), attrId(scope), attrId(rows), attrId(columns), attrId(use)});
  }
  if (type.is(TypeImage)) {
    Words operands{typeId(ImageType(type).sampledType())};
    for (const Attr parameter : type.children().drop_front())
      if (parameter) operands.push_back(static_cast<uint32_t>(parameter.value()));
    return declare(Code::TypeImage, 0, operands);
  }
  return writeRegularType(type);
}

uint32_t ModuleWriter::writeRegularType(Type type) {
  const Encoding* encoding = encodingOf(type.kind());
  if (!encoding || !encoding->isRegular) fail(current, "uses the type {}, which SPIR-V lacks", type);
  Words operands;
  for (const Word& word : encoding->words) {
    const Attr parameter = type.child(word.field);
    if (!parameter) break;
    for (const Attr each : word.arity == Arity::Variadic ? parameter.children() : ArrayRef(parameter))
      appendParameter(operands, word, each);
  }
  return declare(codeOf(*encoding), 0, operands);
}

uint32_t ModuleWriter::writeTensorType(Type type) {
  const ArrayRef<int64_t> sizes = shape(type);
  const auto rank = static_cast<uint32_t>(sizes.size());
  Words operands{typeId(elementType(type))};
  if (rank != 0) operands.push_back(numberId(rank));
  if (rank != 0 && !llvm::is_contained(sizes, dynamicSize)) {
    Words members;
    for (const int64_t size : sizes) members.push_back(numberId(static_cast<uint32_t>(size)));
    operands.push_back(compositeId(arrayType(context, rank, types::i32), members, false));
  }
  return declare(Code::TypeTensorARM, 0, operands);
}

uint32_t ModuleWriter::declareDecorated(Code code, ArrayRef<uint32_t> operands, Type type) {
  if (const uint32_t known = typeIds.lookup(Id<Type>(type.id()))) return known;
  const uint32_t id = declare(code, 0, operands, strideOf(type) != 0 || decorationsOf(type));
  decorateType(id, type);
  return id;
}

/// A pointer or an array.
void ModuleWriter::decorateType(uint32_t id, Type type) {
  if (strideOf(type) != 0) emitDecoration(id, {}, *findEnumerant(Decoration::ArrayStride), strideOf(type));
  for (const Attr applied : decorationsIn(decorationsOf(type))) applyDecoration(id, {}, applied);
}

/// Whether the type cannot be written until one of the open structs has been.
bool ModuleWriter::holdsOpenStruct(Type type) const {
  SmallVector<Type, 8> pending{type};
  llvm::SmallDenseSet<Type, 8> seen;
  while (!pending.empty()) {
    const Type next = pending.pop_back_val();
    if (openStructs.contains(next)) return true;
    if (typeIds.lookup(Id<Type>(next.id())) != 0 || !seen.insert(next).second) continue;
    if (next.is(TypeStruct)) llvm::append_range(pending, structMembers(next));
    if (next.is(TypeArray) || next.is(TypeRuntimeArray)) pending.push_back(elementType(next));
  }
  return false;
}

uint32_t ModuleWriter::writePointerType(Type type) {
  const auto storage = static_cast<uint32_t>(storageClassOf(type));
  if (type.is(TypeUntypedPointer)) return declareDecorated(Code::TypeUntypedPointerKHR, storage, type);
  const bool mustWait = !openStructs.empty() && holdsOpenStruct(pointeeOf(type));
  if (!mustWait) {
    const uint32_t pointee = typeId(pointeeOf(type));
    // Unless a buffer reference is declared forward, spirv-val counts what it points to as part of what holds it.
    const bool isReference =
        storageClassOf(type) == StorageClass::PhysicalStorageBuffer && pointeeOf(type).is(TypeStruct);
    if (!isReference || typeIds.lookup(Id<Type>(type.id())) != 0)
      return declareDecorated(Code::TypePointer, {storage, pointee}, type);
  }
  const uint32_t id = freshId();
  emit(globals, Code::TypeForwardPointer, {id, storage});
  mustWait ? forwardPointers.push_back(type) : definePointer(id, type);
  return id;
}

void ModuleWriter::definePointer(uint32_t id, Type type) {
  emit(globals, Code::TypePointer, {id, uint32_t(storageClassOf(type)), typeId(pointeeOf(type))});
  decorateType(id, type);
}

uint32_t ModuleWriter::writeStructType(Type type) {
  if (type.isNamed() && !type.child(0)) fail(current, "uses the struct '{}', which has no body", structName(type));
  if (type.isNamed() && !openStructs.insert(type).second)
    fail(current, "uses the struct '{}', which holds itself", structName(type));
  const StructParts parts = structParts(type);
  Words members;
  for (const Type member : parts.members) members.push_back(typeId(member));
  if (const uint32_t known = typeIds.lookup(Id<Type>(type.id()))) return known;
  const uint32_t id = typeIds.grow(Id<Type>(type.id())) = declare(Code::TypeStruct, 0, members, true);

  if (const Attr given = typeNames.lookup(type))
    name(id, given.bytes());
  else if (type.isNamed() && !isMadeUp(structName(type)))
    name(id, structName(type));
  for (uint32_t member = 0; member < members.size(); ++member) {
    if (!parts.offsets.empty()) emitDecoration(id, member, *findEnumerant(Decoration::Offset), parts.offsets[member]);
    if (!parts.memberDecorations.empty())
      for (const Attr applied : decorationsIn(parts.memberDecorations[member])) applyDecoration(id, member, applied);
    if (parts.memberNames.empty() || !parts.memberNames[member]) continue;
    Words operands{id, member};
    appendString(operands, parts.memberNames[member].bytes());
    emit(names, Code::MemberName, operands);
  }
  for (const Attr applied : decorationsIn(parts.decorations)) applyDecoration(id, {}, applied);

  openStructs.erase(type);
  while (openStructs.empty() && !forwardPointers.empty()) {
    const Type pointer = forwardPointers.pop_back_val();
    definePointer(typeId(pointer), pointer);
  }
  return id;
}

/// As in MLIR, the struct of a buffer is a Block without saying so.
void ModuleWriter::ensureBlock(Type pointer) {
  using enum StorageClass;
  const Type held = pointeeOf(pointer);
  if (!held.is(TypeStruct) || !llvm::is_contained({Uniform, StorageBuffer, PushConstant}, storageClassOf(pointer)))
    return;
  const Attr own = decorationsOf(held);
  if (decorationIn(own, Decoration::Block) || decorationIn(own, Decoration::BufferBlock)) return;
  if (impliedBlocks.insert(typeId(held)).second)
    emitDecoration(typeId(held), {}, *findEnumerant(Decoration::Block), {});
}

} // namespace skerry::spirv::binary
