// The OpType instructions.
#include "ir/node_draft.h"
#include "spirv_binary/read/module_reader.h"
#include "support/limits.h"

namespace skerry::spirv::binary {
namespace {

constexpr uint64_t greatestRank = 1024;

Type readIntegerType(Context& context, Instruction& instruction) {
  const uint32_t width = instruction.next(), isSigned = instruction.next();
  if (width < 2 || width > limits::integerWidth) instruction.reject("cannot have the width {}", width);
  return integerType(context, width, isSigned != 0 ? Signedness::Signed : Signedness::Signless);
}

Type readFloatType(Context& context, Instruction& instruction) {
  const uint32_t width = instruction.next();
  std::optional<FPEncoding> encoding;
  if (!instruction.atEnd()) encoding = static_cast<FPEncoding>(instruction.nextEnum(fpEncodingDef));
  for (const FloatEncoding& each : floatEncodings)
    if (const Type type = floatType(context, each.kind); bitWidth(type) == width && each.encoding == encoding)
      return type;
  instruction.reject("cannot have the width {}", width);
}

/// Takes the decoration's one number out of the list; 0 if it is absent.
std::optional<uint32_t> takeNumber(SmallVectorImpl<Attr>& applied, Decoration decoration) {
  auto* found = llvm::find_if(applied, [&](Attr each) { return each.value() == static_cast<uint64_t>(decoration); });
  if (found == applied.end()) return std::nullopt;
  const Attr taken = *found;
  llvm::erase(applied, taken);
  return static_cast<uint32_t>(taken.child(0).value());
}

} // namespace

Type ModuleReader::heldType(uint32_t id, const Instruction& user) {
  Entity& found = resolve(id, user);
  if (found.role == Role::Type) return found.attr.asType();
  // A cycle, which OpTypeForwardPointer has allowed: its struct needs a name before it has members.
  const Code code = instructions[found.definition].code();
  if (found.role == Role::Reading && code == Code::TypeStruct) {
    if (!found.attr) found.attr = nameStruct(id, {});
  } else if (found.role == Role::Reading && llvm::is_contained({Code::TypePointer, Code::TypeArray}, code)) {
    readDeclaration(id);
  } else {
    user.reject("needs a type, but the id {} is none", id);
  }
  return found.attr.asType();
}

void ModuleReader::readType(uint32_t id, Instruction instruction) {
  const Type type = buildType(id, instruction.skip(1));
  instruction.expectEnd();
  if (type.depth() > limits::nesting) instruction.reject("nests types past the limit of {}", limits::nesting);
  entities[id].attr = type;
  entities[id].role = Role::Type;
  if (options.debugInfo && entities[id].name != Entity::none && structName(type) != nameOf(id))
    typeNames.push_back(arrayAttr(context, {type, stringAttr(context, nameOf(id))}));
  if (!isDecorated(id)) return;
  if (type.is(TypeStruct) || isPointer(type) || type.is(TypeArray) || type.is(TypeRuntimeArray))
    return decoratedTypes.push_back(type);
  SmallVector<Attr> entry{type};
  forEachDecoration(id, [&](uint32_t, const Enumerant& decoration, Instruction& parameters) {
    entry.push_back(nextApplied(decoration, parameters));
  });
  foreignDecorations.push_back(arrayAttr(context, entry));
}

Type ModuleReader::buildType(uint32_t id, Instruction& instruction) {
  switch (const Code code = instruction.code()) {
  case Code::TypeVoid: return types::none;
  case Code::TypeBool: return types::i1;
  case Code::TypeInt: return readIntegerType(context, instruction);
  case Code::TypeFloat: return readFloatType(context, instruction);
  case Code::TypeVector:
  case Code::TypeMatrix: {
    const Type part = nextHeldType(instruction);
    const uint32_t count = instruction.next();
    const bool fits = code == Code::TypeVector ? isInteger(part) || isFloat(part) : isVector(part);
    if (!fits || count == 0 || count > mostInstructionWords) instruction.reject("cannot hold {} of {}", count, part);
    return code == Code::TypeVector ? vectorType(context, {count}, part) : matrixType(context, count, part);
  }
  case Code::TypeArray:
  case Code::TypeRuntimeArray:
  case Code::TypePointer:
  case Code::TypeUntypedPointerKHR: return readDecoratedType(id, instruction);
  case Code::TypeStruct: return readStructType(id, instruction);
  case Code::TypeFunction:
  case Code::TypeGraphARM: {
    const uint32_t inputs = code == Code::TypeGraphARM ? instruction.next() : 0;
    SmallVector<Type, 8> parts;
    do parts.push_back(nextHeldType(instruction));
    while (!instruction.atEnd());
    const ArrayRef<Type> all = parts;
    if (code == Code::TypeFunction)
      return functionType(context, all.drop_front(), all.take_front(all[0] != types::none));
    if (inputs > all.size()) instruction.reject("has fewer types than inputs");
    return functionType(context, all.take_front(inputs), all.drop_front(inputs));
  }
  case Code::TypeImage: {
    NodeDraft image(context, TypeImage);
    image.set(ImageType::Field::sampledType, nextHeldType(instruction));
    for (unsigned field = 1; field < ImageType::Field::access + unsigned(!instruction.atEnd()); ++field)
      image.setNumber(field, instruction.nextEnum(*attrDef(TypeImage).params[field].shape->enumDef));
    return image.finish().asType();
  }
  case Code::TypeSampledImage: {
    const Type type = makeNode(context, TypeSampledImage, {nextHeldType(instruction)}).asType();
    verifyNode(context, type, instruction.location());
    return type;
  }
  case Code::TypeCooperativeMatrixKHR: {
    const Type element = nextHeldType(instruction);
    const auto nextPart = [&] {
      const uint32_t part = instruction.next();
      const std::optional<uint64_t> value = integerConstant(part, instruction);
      return value ? number(*value) : symbolFor(part, instruction);
    };
    const Attr scope = nextPart();
    return cooperativeMatrixType(context, element, {nextPart(), nextPart(), scope, nextPart()});
  }
  case Code::TypeTensorARM: return readTensorType(instruction);
  default: return readRegularType(instruction);
  }
}

/// A pointer or an array.
Type ModuleReader::readDecoratedType(uint32_t id, Instruction& instruction) {
  SmallVector<Attr, 2> applied;
  uint32_t stride = 0;
  forEachDecoration(id, [&](uint32_t, const Enumerant& decoration, Instruction& parameters) {
    if (Decoration(decoration.value) == Decoration::ArrayStride && Instruction(parameters).next() != 0)
      stride = parameters.next();
    else
      applied.push_back(nextApplied(decoration, parameters));
  });
  const Attr decorations = listOf(applied);
  if (instruction.code() == Code::TypePointer || instruction.code() == Code::TypeUntypedPointerKHR) {
    const auto storage = static_cast<StorageClass>(instruction.nextEnum(storageClassDef));
    const Type pointee = instruction.code() == Code::TypePointer ? nextHeldType(instruction) : Type();
    return pointerType(context, pointee, storage, stride, decorations);
  }
  const Type element = nextHeldType(instruction);
  if (instruction.code() == Code::TypeRuntimeArray) return runtimeArrayType(context, element, stride, decorations);
  const uint32_t lengthId = instruction.next();
  const std::optional<uint64_t> length = integerConstant(lengthId, instruction);
  if (!length) return arrayType(context, 0, element, stride, decorations, symbolFor(lengthId, instruction));
  if (*length == 0 || *length > UINT32_MAX) instruction.reject("cannot have the length {}", *length);
  return arrayType(context, static_cast<uint32_t>(*length), element, stride, decorations);
}

Type ModuleReader::readTensorType(Instruction& instruction) {
  const Type element = nextHeldType(instruction);
  if (!isInteger(element) && !isFloat(element)) instruction.reject("cannot hold {}", element);
  SmallVector<int64_t, 4> sizes;
  if (!instruction.atEnd()) {
    const std::optional<uint64_t> rank = integerConstant(instruction.next(), instruction);
    if (!rank || *rank > greatestRank) instruction.reject("needs a plain constant up to {} as its rank", greatestRank);
    sizes.assign(*rank, dynamicSize);
  }
  if (!instruction.atEnd()) {
    const Entity& given = resolve(instruction.next(), instruction);
    const bool isList = given.role == Role::Constant && given.attr.is(kind::Array);
    if (given.role != Role::Replicated && !(isList && given.attr.children().size() == sizes.size()))
      instruction.reject("needs a plain constant with a size for each dimension as its shape");
    for (const auto [index, size] : llvm::enumerate(sizes)) {
      const Attr member = isList ? given.attr.child(index) : given.attr;
      if (!member.is(kind::Integer) || member.value() == 0 || member.value() > UINT32_MAX)
        instruction.reject("cannot have {} as a size", member);
      size = static_cast<int64_t>(member.value());
    }
  }
  return armTensorType(context, sizes, element);
}

Type ModuleReader::readRegularType(Instruction& instruction) {
  const Encoding& encoding = instruction.encoding();
  if (!encoding.isRegular || encoding.type == Kind()) instruction.reject("is not supported");
  NodeDraft type(context, encoding.type);
  for (const Word& word : encoding.words) {
    if (word.arity == Arity::Optional && instruction.atEnd()) break;
    if (word.arity == Arity::Variadic) {
      SmallVector<Attr> list;
      while (!instruction.atEnd()) list.push_back(nextParameter(word, instruction));
      type.set(word.field, arrayAttr(context, list));
    } else if (word.kind == WordKind::Enum) {
      type.setNumber(word.field, instruction.nextEnum(*attrDef(word.enumeration).enumDef));
    } else if (word.kind == WordKind::ConstantId) {
      const EnumDef& def = *attrDef(word.enumeration).enumDef;
      const std::optional<uint64_t> value = integerConstant(instruction.next(), instruction);
      if (!value || !def.isValid(*value)) instruction.reject("needs a plain constant as its {}", def.name);
      type.setNumber(word.field, *value);
    } else {
      type.set(word.field, nextParameter(word, instruction));
    }
  }
  const Type finished = type.finish().asType();
  verifyNode(context, finished, instruction.location());
  return finished;
}

Type ModuleReader::readStructType(uint32_t id, Instruction& instruction) {
  SmallVector<Type, 16> members;
  for (const uint32_t member : withContinuations(instruction, id, Code::TypeStructContinuedINTEL))
    members.push_back(heldType(member, instruction));
  const auto checked = [&](uint32_t member, const Instruction& user) {
    if (member >= members.size()) user.reject("names member {} of a struct that has {}", member, members.size());
    return member;
  };

  SmallVector<Attr, 2> own;
  SmallVector<SmallVector<Attr, 3>, 16> ofMembers(members.size());
  forEachDecoration(id, [&](uint32_t member, const Enumerant& decoration, Instruction& parameters) {
    const Attr applied = nextApplied(decoration, parameters);
    if (member != noMember) return ofMembers[checked(member, parameters)].push_back(applied);
    // MLIR shows no Block on an empty struct. The writer gives it to the struct of every buffer.
    if (!members.empty() || Decoration(decoration.value) != Decoration::Block) own.push_back(applied);
  });
  const bool hasAllOffsets = llvm::all_of(ofMembers, [](ArrayRef<Attr> applied) {
    return llvm::any_of(applied, [](Attr each) { return Decoration(each.value()) == Decoration::Offset; });
  });
  SmallVector<uint32_t, 16> offsets;
  SmallVector<Attr, 16> lists, names(members.size());
  for (SmallVectorImpl<Attr>& applied : ofMembers) {
    if (hasAllOffsets) offsets.push_back(takeNumber(applied, Decoration::Offset).value_or(0));
    lists.push_back(listOf(applied, entities[id].name != Entity::none));
  }
  if (options.debugInfo)
    for (const Annotation& annotation : annotationsOf(id))
      if (!annotation.isGroup && instructions[annotation.source].code() == Code::MemberName) {
        Instruction name = instructions[annotation.source];
        names[checked(annotation.member, name)] = stringAttr(context, name.skip(2).nextString());
      }

  const Type literal = structType(context, {members, offsets, lists, names, listOf(own)});
  if (const Attr recursive = entities[id].attr) {
    Context::complete(recursive, literal);
    return recursive.asType();
  }
  if (copiesLogically && !literalStructs.insert(literal).second) {
    const Type twin = nameStruct(id, {});
    Context::complete(twin, literal);
    return twin;
  }
  return entities[id].name == Entity::none ? literal : nameStruct(id, literal);
}

/// Structs may share a name in a binary, and not here. With a null `literal`, the name is only reserved.
Type ModuleReader::nameStruct(uint32_t id, Type literal) {
  std::string name(nameOf(id));
  if (name.empty()) name = format("{}struct_{}", madeUpPrefix, id);
  Type type = namedStructType(context, name);
  while (type.child(0) && type.child(0) != literal) type = namedStructType(context, name += format("_{}", id));
  // No struct equals the stand-in, which names the struct itself as a member.
  Context::complete(type, literal ? literal : structType(context, {.members = type}));
  return type;
}

Attr ModuleReader::extraTypes() {
  const auto isUsed = [&](Attr type) { return type.id() < usedTypes.size() && usedTypes.test(type.id()); };
  const auto useAllHeld = [&](SmallVector<Type> pending) {
    while (!pending.empty()) {
      const Type type = pending.pop_back_val();
      for (const Attr part : type.is(TypeStruct) ? asAttrs(structMembers(type)) : type.children())
        if (part.isType() && !isUsed(part)) pending.push_back(use(part.asType()));
    }
  };
  SmallVector<Attr, 0> extras = foreignDecorations;
  if (!llvm::all_of(decoratedTypes, isUsed)) {
    SmallVector<Type> used;
    for (const unsigned id : usedTypes.set_bits()) used.push_back(context.attr(id).asType());
    useAllHeld(std::move(used));
    for (const Type type : llvm::reverse(decoratedTypes))
      if (!isUsed(type)) useAllHeld({extras.emplace_back(use(type)).asType()});
  }
  return decorationList(context, extras);
}

} // namespace skerry::spirv::binary
