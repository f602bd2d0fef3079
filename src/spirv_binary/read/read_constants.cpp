// Constants, specialisation constants, and the other instructions that stand among them.
#include "spirv_binary/read/module_reader.h"
#include "support/limits.h"

namespace skerry::spirv::binary {
namespace {

/// A larger expression becomes a symbol. To repeat it at each use, as MLIR does, could take exponential space.
constexpr unsigned largestExpression = 32;
/// Nested constants can spell a huge tensor in a few words.
constexpr uint64_t largestTensorBytes = uint64_t(1) << 28;

bool isNumberType(Type type) { return isInteger(type) || isFloat(type); }

/// Whether dense elements are the form of its constants.
bool isDense(Type type) {
  if (!isVector(type) && !type.is(TypeTensor) && !type.is(TypeCooperativeMatrix)) return false;
  return isNumberType(elementType(type)) && !shape(type).empty() && !llvm::is_contained(shape(type), dynamicSize);
}

Attr zeroOf(Context& context, Type type) {
  if (isNumberType(type)) return scalarAttr(context, type, APInt::getZero(bitWidth(type)));
  if (!isDense(type)) return context.intern(NullValue);
  return denseElementsAttr(context, type, std::string(elementBytes(elementType(type)), '\0'));
}

/// The tensor whose rows these are; null unless all are dense and of the right shape.
Attr joinRows(Context& context, Type tensor, ArrayRef<Attr> rows, const Instruction& instruction) {
  const Type rowType = armTensorType(context, shape(tensor).drop_front(), elementType(tensor));
  if (!llvm::all_of(rows, [&](Attr row) { return row.is(kind::DenseElements) && typeOf(row) == rowType; })) return {};
  if (llvm::all_equal(rows) && isSplat(rows[0])) return denseElementsAttr(context, tensor, rows[0].bytes());
  if (uint64_t(elementCount(tensor)) > largestTensorBytes / elementBytes(elementType(tensor)))
    instruction.reject("makes a tensor past the limit of {} bytes", largestTensorBytes);
  std::string bytes;
  for (const Attr row : rows)
    for (int64_t copies = isSplat(row) ? elementCount(rowType) : 1; copies > 0; --copies) bytes += row.bytes();
  return denseElementsAttr(context, tensor, bytes);
}

} // namespace

std::optional<uint64_t> ModuleReader::integerConstant(uint32_t id, const Instruction& user) {
  const Entity& found = resolve(id, user);
  if (found.role != Role::Constant || !found.attr.is(kind::Integer)) return std::nullopt;
  return found.attr.value();
}

Attr ModuleReader::attrFor(uint32_t id, const Instruction& user) {
  const Entity& found = resolve(id, user);
  if (found.role == Role::Type) return use(found.attr.asType());
  const bool showsType = found.role == Role::Constant && !found.symbol && typeOf(found.attr) &&
                         (isNumberType(found.type) || isVector(found.type));
  return showsType || found.role == Role::String ? found.attr : symbolFor(id, user);
}

Attr ModuleReader::symbolFor(uint32_t id, const Instruction& user) {
  Entity& found = resolve(id, user);
  if (found.symbol) return found.symbol;
  if (found.role != Role::Constant && found.role != Role::Replicated && found.role != Role::Expression)
    user.reject("cannot refer to the id {} here", id);
  const Instruction definition = instructions[found.definition];
  declare(id, "const");
  if (found.role == Role::Constant) {
    OpState state(context, GlobalConstant, definition.location());
    state.attrs.set(GlobalConstantOp::Field::value, found.attr);
    state.attrs.set(GlobalConstantOp::Field::type, use(found.type));
    addSymbol(id, state);
  } else {
    addGlobalInstruction(id, definition);
  }
  return found.symbol;
}

void ModuleReader::readConstant(uint32_t id, Instruction instruction) {
  Entity& constant = entities[id];
  const Instruction whole = instruction;
  const Type type = constant.type = instruction.encoding().hasResultType ? nextHeldType(instruction) : types::none;
  instruction.skip(1);
  Role role = Role::Constant;
  switch (const Code code = instruction.code()) {
  case Code::ConstantTrue:
  case Code::ConstantFalse: constant.attr = boolAttr(context, code == Code::ConstantTrue); break;
  case Code::Constant: constant.attr = nextNumber(type, instruction); break;
  case Code::ConstantNull: constant.attr = zeroOf(context, type); break;
  case Code::Undef: constant.attr = context.intern(UndefValue); break;
  case Code::ConstantComposite: constant.attr = readComposite(id, type, instruction); break;
  case Code::ConstantCompositeReplicateEXT: {
    const uint32_t member = instruction.next();
    const Entity& repeated = resolve(member, instruction);
    constant.attr = repeated.role == Role::Replicated ? repeated.attr : memberValue(member, instruction);
    role = Role::Replicated;
    break;
  }
  case Code::SpecConstantTrue:
  case Code::SpecConstantFalse:
  case Code::SpecConstant:
  case Code::SpecConstantComposite:
  case Code::SpecConstantCompositeReplicateEXT: return readSpecConstant(id, instruction);
  default:
    const unsigned size = instruction.encoding().isConstant ? expressionSize(instruction) : largestExpression + 1;
    constant.role = Role::Expression;
    constant.size = static_cast<uint8_t>(std::min(size, largestExpression));
    if (size > largestExpression || isDecorated(id)) {
      symbolFor(id, whole);
      constant.role = Role::Symbol;
    }
    return;
  }
  instruction.expectEnd();
  if (constant.attr.depth() > limits::nesting) instruction.reject("nests past the limit of {}", limits::nesting);
  constant.role = role;
  if (isDecorated(id)) symbolFor(id, whole);
}

Attr ModuleReader::nextNumber(Type type, Instruction& instruction) {
  if (!isNumberType(type) || type == types::i1) instruction.reject("needs an integer or float type, not {}", type);
  const unsigned width = bitWidth(type);
  SmallVector<uint64_t, 2> parts;
  for (unsigned bit = 0; bit < width; bit += 32) {
    const uint64_t word = instruction.next();
    bit % 64 == 0 ? parts.push_back(word) : void(parts.back() |= word << 32);
  }
  return scalarAttr(context, type, APInt(width, parts));
}

Attr ModuleReader::memberValue(uint32_t id, const Instruction& user) {
  const Entity& member = resolve(id, user);
  return member.role == Role::Constant ? member.attr : symbolFor(id, user);
}

Attr ModuleReader::readComposite(uint32_t id, Type type, Instruction& instruction) {
  SmallVector<Attr, 16> members;
  for (const uint32_t member : withContinuations(instruction, id, Code::ConstantCompositeContinuedINTEL))
    members.push_back(memberValue(member, instruction));
  if (isDense(type)) {
    const bool isSplatted = type.is(TypeCooperativeMatrix);
    if (const int64_t wanted = isSplatted ? 1 : shape(type)[0]; int64_t(members.size()) != wanted)
      instruction.reject("has {} constituents, but {} needs {}", members.size(), type, wanted);
    if (!isSplatted && shape(type).size() > 1) {
      if (const Attr joined = joinRows(context, type, members, instruction)) return joined;
    } else if (llvm::all_of(members, [&](Attr member) { return typeOf(member) == elementType(type); })) {
      return denseElementsAttr(context, type, members);
    }
  }
  return arrayAttr(context, members);
}

void ModuleReader::readSpecConstant(uint32_t id, Instruction& instruction) {
  const Code code = instruction.code();
  const Type type = use(entities[id].type);
  const bool isReplicated = code == Code::SpecConstantCompositeReplicateEXT;
  const bool isList = code == Code::SpecConstantComposite;
  OpState state(context,
                isReplicated ? EXTSpecConstantCompositeReplicate
                : isList     ? SpecConstantComposite
                             : SpecConstant,
                line.at(instruction));
  if (isReplicated) {
    state.attrs.set(EXTSpecConstantCompositeReplicateOp::Field::type, type);
    state.attrs.set(EXTSpecConstantCompositeReplicateOp::Field::constituent,
                    symbolFor(instruction.next(), instruction));
  } else if (isList) {
    SmallVector<Attr, 4> members;
    for (const uint32_t member : withContinuations(instruction, id, Code::SpecConstantCompositeContinuedINTEL))
      members.push_back(symbolFor(member, instruction));
    state.attrs.set(SpecConstantCompositeOp::Field::type, type);
    state.attrs.set(SpecConstantCompositeOp::Field::constituents, arrayAttr(context, members));
  } else {
    state.attrs.set(SpecConstantOp::Field::defaultValue, code == Code::SpecConstant
                                                             ? nextNumber(type, instruction)
                                                             : boolAttr(context, code == Code::SpecConstantTrue));
  }
  instruction.expectEnd();
  declare(id, "spec_const");
  entities[id].role = Role::Symbol;
  addSymbol(id, state);
}

const Encoding& ModuleReader::nextWrapped(Instruction& instruction) {
  const uint32_t opcode = instruction.next();
  const Encoding* wrapped = findEncoding(InstructionSet::Core, opcode);
  if (!wrapped || !wrapped->isRegular || !wrapped->hasResultType || isDeclaration(*wrapped))
    instruction.reject("cannot wrap the opcode {}", opcode);
  return *wrapped;
}

const Encoding* ModuleReader::nextExtended(Instruction& instruction) {
  const Entity& set = resolve(instruction.next(), instruction);
  if (set.role != Role::Set) instruction.reject("needs an OpExtInstImport as its set");
  const uint32_t number = instruction.next();
  return set.size == 0 ? nullptr : findEncoding(static_cast<InstructionSet>(set.size), number);
}

/// Also reads what it uses, so that to make its ops never recurses further than this size.
unsigned ModuleReader::expressionSize(Instruction instruction) {
  if (instruction.code() != Code::SpecConstantOp) return instruction.encoding().isRegular ? 1 : largestExpression + 1;
  unsigned size = 1;
  forEachOperand(nextWrapped(instruction).words, instruction, [&](const Word& word) {
    const uint32_t id = instruction.next();
    if (word.kind != WordKind::Id) return;
    const Entity& operand = resolve(id, instruction);
    if (operand.role == Role::Reading) instruction.reject("uses its own result");
    size += operand.role == Role::Expression ? operand.size : 1;
  });
  return size;
}

/// `id` is 0 if it has no result.
void ModuleReader::addGlobalInstruction(uint32_t id, Instruction instruction) {
  const Encoding* encoding = &instruction.encoding();
  OpState state(context, GlobalInstruction, instruction.location());
  if (const Type type = encoding->hasResultType ? nextType(instruction) : types::none; type != types::none)
    state.attrs.set(GlobalInstructionOp::Field::type, type);
  instruction.skip(encoding->hasResult);

  SmallVector<Attr, 16> arguments;
  if (instruction.code() == Code::SpecConstantOp) {
    encoding = &nextWrapped(instruction);
  } else if (instruction.code() == Code::ExtInst || instruction.code() == Code::ExtInstWithForwardRefsKHR) {
    Instruction head = instruction;
    encoding = nextExtended(instruction);
    if (!encoding) {
      arguments = {entities[head.next()].attr, denseArrayAttr(context, ArrayRef(int32_t(head.next())))};
      for (const uint32_t operand : instruction.rest()) arguments.push_back(attrFor(operand, instruction));
    }
  }
  if (encoding) readArguments(encoding->words, instruction, arguments);
  instruction.expectEnd();
  state.attrs.set(GlobalInstructionOp::Field::instruction,
                  stringAttr(context, opDef(encoding ? encoding->op : ExtInst).name));
  state.attrs.set(GlobalInstructionOp::Field::arguments, arrayAttr(context, arguments));
  id == 0 ? add(state) : addSymbol(id, state);
}

void ModuleReader::readArguments(std::span<const Word> words, Instruction& instruction,
                                 SmallVectorImpl<Attr>& arguments) {
  forEachOperand(words, instruction, [&](const Word& word) {
    if (takesId(word) || word.kind == WordKind::String) return arguments.push_back(nextParameter(word, instruction));
    const uint32_t first = instruction.next();
    SmallVector<int32_t> literals{static_cast<int32_t>(first)};
    if (word.arity == Arity::Variadic) llvm::append_range(literals, instruction.rest());
    arguments.push_back(denseArrayAttr(context, literals));
  });
}

} // namespace skerry::spirv::binary
