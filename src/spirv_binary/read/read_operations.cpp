// The ordinary instructions of a function, by their encodings; and the ops that stand for what is declared outside it.
#include "dialects/spirv/verify.h"
#include "spirv_binary/read/function_reader.h"

namespace skerry::spirv::binary {

/// What has been read of one instruction.
struct FunctionReader::Operands {
  AttrDraft attrs;
  SmallVector<Value, 8> values = {};
  /// The row's group of each value.
  SmallVector<uint8_t, 8> groups = {};
  bool hasMemoryAccess = false;

  void add(uint8_t group, Value value) {
    const size_t position =
        groups.empty() || groups.back() <= group ? groups.size() : llvm::upper_bound(groups, group) - groups.begin();
    values.insert(values.begin() + position, value);
    groups.insert(groups.begin() + position, group);
  }
};

void FunctionReader::readOperation(Instruction instruction, Location location) {
  const Encoding* encoding = &instruction.encoding();
  const Code code = instruction.code();
  if (code == Code::Nop || code == Code::Undef) return;
  const Type type = encoding->hasResultType ? module.nextType(instruction) : Type();
  const uint32_t id = encoding->hasResult ? instruction.next() : 0;
  if (id != 0) location = module.named(id, location);

  Op op;
  if (code == Code::ExtInst || code == Code::ExtInstWithForwardRefsKHR) {
    Instruction head = instruction;
    encoding = module.nextExtended(instruction);
    if (!encoding) {
      AttrDraft attrs(context, ExtInst);
      attrs.set(ExtInstOp::Field::set, module.entity(head.next(), head).attr);
      attrs.setNumber(ExtInstOp::Field::instruction, head.next());
      module.decorate(id, opDef(ExtInst), attrs);
      SmallVector<Value> arguments;
      for (const uint32_t operand : instruction.rest()) arguments.push_back(valueOf(operand, instruction));
      op = body->create(ExtInst, type == types::none ? Type() : type, arguments, location, attrs.finish());
    }
  } else if (code == Code::GenericCastToPtrExplicit) {
    // Its last operand repeats the storage class of its result.
    AttrDraft attrs(context, encoding->op);
    module.decorate(id, opDef(encoding->op), attrs);
    op = body->create(encoding->op, type, valueOf(instruction.next(), instruction), location, attrs.finish());
    if (!isPointer(type) || instruction.next() != static_cast<uint32_t>(storageClassOf(type)))
      instruction.reject("needs the storage class of its result");
  } else if (!encoding->isRegular || encoding->op == pseudo::Erased || encoding->isConstant || code == Code::Source) {
    instruction.reject("cannot be inside a function");
  }
  if (!op) op = decode(*encoding, instruction, type, id, location);
  body->append(block, op);
  if (id != 0) defineLocal(id, Value(op.index));
}

/// The op is in no block yet, but those that it needs for its operands are in the current one.
Op FunctionReader::decode(const Encoding& encoding, Instruction& instruction, Type type, uint32_t id,
                          Location location) {
  const OpDef& def = opDef(encoding.op);
  Operands operands{AttrDraft(context, encoding.op)};
  for (const Word& word : encoding.words) {
    if (word.kind == WordKind::Id && word.arity == Arity::One)
      operands.add(word.field, valueOf(instruction.next(), instruction));
    else if (word.arity != Arity::Optional || !instruction.atEnd())
      decodeWord(word, instruction, operands);
  }
  instruction.expectEnd();
  if (id != 0) module.decorate(id, def, operands.attrs);
  if (encoding.op == Bitcast && !isPointer(type) && body->type(operands.values[0]) == type)
    operands.attrs.set(stringAttr(context, sameTypeAttr), unitAttr);

  if (def.results.empty() || (type == types::none && def.results[0].arity != Arity::One))
    type = {};
  else if (!type)
    type = types::none;
  const Op op = body->create(encoding.op, type, operands.values, location, operands.attrs.finish());
  if (def.has(OperandSegments)) {
    SmallVector<uint32_t> sizes(def.operands.size());
    for (const uint8_t group : operands.groups) ++sizes[group];
    body->setOperands(op, operands.values, sizes);
  }
  return op;
}

void FunctionReader::decodeWord(const Word& word, Instruction& instruction, Operands& operands) {
  switch (word.kind) {
  case WordKind::Id:
    for (bool isDue = true; isDue && !instruction.atEnd(); isDue = word.arity == Arity::Variadic)
      operands.add(word.field, valueOf(instruction.next(), instruction));
    return;
  case WordKind::Literal:
  case WordKind::Number: {
    if (word.arity != Arity::Variadic) return operands.attrs.setNumber(word.field, instruction.next());
    SmallVector<Attr, 8> literals;
    for (const uint32_t literal : instruction.rest()) literals.push_back(module.number(literal));
    operands.attrs.set(word.field, arrayAttr(context, literals));
    return;
  }
  case WordKind::String: operands.attrs.set(word.field, stringAttr(context, instruction.nextString())); return;
  case WordKind::TypeId: operands.attrs.set(word.field, module.nextType(instruction)); return;
  case WordKind::SymbolId: operands.attrs.set(word.field, module.symbolFor(instruction.next(), instruction)); return;
  case WordKind::Enum: {
    if (word.arity != Arity::Variadic) return decodeFlags(word, instruction, operands);
    SmallVector<Attr, 8> cases;
    while (!instruction.atEnd())
      cases.push_back(context.intern(word.enumeration, instruction.nextEnum(*attrDef(word.enumeration).enumDef)));
    operands.attrs.set(word.field, arrayAttr(context, cases));
    return;
  }
  case WordKind::ConstantId: {
    const EnumDef& def = *attrDef(word.enumeration).enumDef;
    const uint32_t id = instruction.next();
    const std::optional<uint64_t> value = module.integerConstant(id, instruction);
    if (value && def.isValid(*value)) return operands.attrs.setNumber(word.field, *value);
    if (word.arguments == Word::none) instruction.reject("needs a plain constant that is a {}", def.name);
    return operands.add(word.arguments, valueOf(id, instruction));
  }
  }
}

void FunctionReader::decodeFlags(const Word& word, Instruction& instruction, Operands& operands) {
  const uint32_t flags = instruction.nextEnum(*attrDef(word.enumeration).enumDef);
  operands.attrs.setNumber(word.field, flags);
  const bool isAccess = word.enumeration == MemoryAccessKind;
  const std::string_view prefix =
      isAccess && std::exchange(operands.hasMemoryAccess, true) ? key::secondAccessPrefix : "";
  forEachWithParameters(word.enumeration, flags, [&](const Enumerant& flag) {
    if (word.arguments != Word::none) {
      for (size_t i = 0; i < flag.parameters.size(); ++i)
        operands.add(word.arguments, valueOf(instruction.next(), instruction));
    } else if (isAccess && MemoryAccess(flag.value) == MemoryAccess::Aligned) {
      operands.attrs.setNumber(word.field + 1, instruction.next());
    } else {
      const Attr name = stringAttr(context, format("{}{}", prefix, flag.attribute));
      operands.attrs.set(name, module.nextParameters(flag, instruction));
    }
  });
}

void FunctionReader::defineLocal(uint32_t id, Value value) {
  Entity& local = module.entity(id, module.instructions[start]);
  local.role = Role::Local;
  local.value = value;
  local.label = current;
}

Value FunctionReader::valueOf(uint32_t id, const Instruction& user) {
  const Entity& used = module.resolve(id, user);
  if (used.role != Role::Local || used.definition < start) return materialize(id, user);
  if (Node& node = body->node(used.value); !node.type) {
    // Debug instructions refer to each other, though their type is void.
    node.type = types::none;
    if (node.operandCount == Node::isWide) body->wide(node).resultCount = 1;
  }
  return used.label == current || constructs.size() == 1 ? used.value : reach(id, region, current);
}

Value FunctionReader::add(Opcode opcode, Type type, Location location, Attr only) {
  return Builder(*body, block, location).add(opcode, type, {}, {only}).result();
}

Value FunctionReader::materialize(uint32_t id, const Instruction& user) {
  const Entity& used = module.entity(id, user);
  const Location location = user.location();
  switch (used.role) {
  case Role::Constant:
    if (used.attr.is(UndefValue)) return add(Undef, module.use(used.type), location);
    return add(Constant, module.use(used.type), location, used.attr);
  case Role::Replicated: return add(EXTConstantCompositeReplicate, module.use(used.type), location, used.attr);
  case Role::Expression: return materializeExpression(id);
  case Role::Variable: return add(AddressOf, used.type, location, used.symbol);
  case Role::Symbol: return add(ReferenceOf, used.type, location, used.symbol);
  case Role::Type: return add(TypeValue, types::none, location, module.use(used.attr.asType()));
  case Role::String: return add(StringValue, context.internType(TypeString), location, used.attr);
  case Role::Unread: user.reject("uses the id {} before its definition", id);
  default: user.reject("needs a value of its function, but the id {} is none", id);
  }
}

Value FunctionReader::materializeExpression(uint32_t id) {
  Instruction instruction = module.instructions[module.entity(id, module.instructions[start]).definition];
  const Type type = instruction.encoding().hasResultType ? module.nextType(instruction) : Type();
  const Location location = module.named(instruction.next(), instruction.location());
  if (instruction.code() != Code::SpecConstantOp)
    return Builder(*body, block).keep(decode(instruction.encoding(), instruction, type, 0, location)).result();

  const Encoding& wrapped = module.nextWrapped(instruction);
  const Op inner = decode(wrapped, instruction, type, 0, instruction.location());
  OpState state(context, SpecConstantOperation, location);
  state.resultTypes.push_back(type);
  Builder inside(*body, body->addBlock(addRegion(state, *body).id), instruction.location());
  inside.add(Yield, {}, inside.keep(inner).result());
  return Builder(*body, block).add(state).result();
}

} // namespace skerry::spirv::binary
