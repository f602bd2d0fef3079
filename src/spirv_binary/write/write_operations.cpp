// The ordinary ops of a function, by their encodings; and those that stand for a declaration outside it.
#include "spirv_binary/write/function_writer.h"
#include "support/limits.h"

namespace skerry::spirv::binary {
namespace {

bool standsForDeclaration(OpRef op, const Encoding* encoding) {
  if (encoding && encoding->isConstant) return true;
  return op.is(Undef) || op.is(AddressOf) || op.is(ReferenceOf) || op.is(TypeValue) || op.is(StringValue);
}

bool isPresent(OpRef op, const Word& word) {
  if (word.kind == WordKind::Id) return !op.operandGroup(word.field).empty();
  return op.attrs().has(op.def().attrs[word.field]) ||
         (word.kind == WordKind::ConstantId && word.arguments != Word::none);
}

/// MLIR's text repeats the one memory operand of a copy, and to have two takes SPIR-V 1.4.
bool repeatsFirstAccess(OpRef op, unsigned first, unsigned second) {
  const auto isForSource = [](NamedAttr attr) { return attr.name.bytes().starts_with(key::secondAccessPrefix); };
  return op.attr(first) == op.attr(second) && op.attr(first + 1) == op.attr(second + 1) &&
         llvm::none_of(entries(op.discardableAttrs()), isForSource);
}

} // namespace

uint32_t FunctionWriter::assignId(Value value) {
  const OpRef op = body->definition(value);
  if (!op || !standsForDeclaration(op, encodingOf(op.opcode()))) return ids[value] = module.freshId();
  if (++depth > limits::nesting) fail(op, "ends a chain of constants past the limit of {}", limits::nesting);
  const OpRef user = std::exchange(module.current, op);
  const uint32_t id = declare(op);
  module.current = user;
  --depth;
  return ids[value] = id;
}

uint32_t FunctionWriter::declare(OpRef op) {
  if (op.is(AddressOf) || op.is(ReferenceOf)) return module.symbolId(op.attr(0U));
  if (op.is(TypeValue) || op.is(StringValue)) return module.attrId(op.attr(0U));
  if (op.resultCount() != 1) fail(op, "needs one result to be written");
  const Type type = op.resultType();
  const bool isDecorated =
      llvm::any_of(entries(op.discardableAttrs()), [](NamedAttr attr) { return findDecoration(attr.name.bytes()); });
  module.declareParameters(op);
  uint32_t id = 0;
  Words words;
  if (op.is(Constant) || op.is(Undef)) {
    id =
        module.constantId(op.is(Undef) ? module.context.intern(UndefValue) : ConstantOp(op).value(), type, isDecorated);
  } else if (const auto replicated = op.as<EXTConstantCompositeReplicateOp>()) {
    id = module.replicatedId(replicated.value(), type, isDecorated);
  } else if (op.is(SpecConstantOperation)) {
    const OpRef wrapped = (*body)[body->ops(op.region().entry()).front()];
    const Encoding& encoding = *encodingOf(wrapped.opcode());
    if (!encoding.isRegular) fail(op, "wraps '{}', which a binary cannot", wrapped.name());
    words.push_back(encoding.number);
    encode(wrapped, encoding, words);
    id = module.markSpecialised(module.declare(Code::SpecConstantOp, module.typeId(type), words, isDecorated));
  } else {
    const Encoding& encoding = *encodingOf(op.opcode());
    if (!encoding.isRegular) fail(op, "cannot be inside a function");
    encode(op, encoding, words);
    id = module.declare(codeOf(encoding), encoding.hasResultType ? module.typeId(type) : 0, words, isDecorated);
  }
  if (isDecorated) module.decorate(id, op);
  return id;
}

void FunctionWriter::writeOperation(OpRef op) {
  module.current = op;
  const Encoding* encoding = encodingOf(op.opcode());
  if (standsForDeclaration(op, encoding)) {
    // A plain constant is written if it is used. The others are in order, so that no chain of them recurses.
    if (!op.operands().empty() || op.regionCount() != 0) idOf(op.result());
    return;
  }
  if (op.is(BlockLabel)) return;
  if (op.is(DecorateValue)) return module.decorate(idOf(op.operand(0)), op);
  if (!encoding || (!encoding->isRegular && !op.is(ExtInst) && !op.is(GenericCastToPtrExplicit)) ||
      isDeclaration(*encoding))
    fail(op, "is no SPIR-V instruction that can be inside a function");

  Words words;
  if (encoding->hasResultType) words.push_back(module.typeId(op.resultType() ? op.resultType() : types::none));
  const uint32_t id = !encoding->hasResult ? 0 : op.resultType() ? idOf(op.result()) : module.freshId();
  if (id != 0) words.push_back(id);
  Code opcode = encoding->set == InstructionSet::Core ? codeOf(*encoding) : Code::ExtInst;
  if (const auto unknown = op.as<ExtInstOp>()) {
    words.append({module.setId(unknown.set().bytes()), static_cast<uint32_t>(unknown.instruction())});
    for (const Value argument : op.operands()) words.push_back(idOf(argument));
  } else if (op.is(GenericCastToPtrExplicit)) {
    words.append({idOf(op.operand(0)), static_cast<uint32_t>(storageClassOf(op.resultType()))});
  } else {
    if (opcode == Code::ExtInst) words.append({module.setId(infoOf(encoding->set).name), encoding->number});
    encode(op, *encoding, words);
  }
  // Structs that were distinct in a binary are one here if nothing tells them apart.
  if (opcode == Code::CopyLogical && op.operandType(0) == op.resultType()) opcode = Code::CopyObject;

  Section& section = opcode == Code::Variable || opcode == Code::UntypedVariableKHR ? variables : code;
  module.moveTo(section, op.location());
  module.emit(section, opcode, words);
  // All variables are made when the function starts, but this one gets its first value each time that it is reached.
  if (&section == &variables && op.block() != entry && !op.operands().empty())
    module.emit(code, Code::Store, {id, idOf(op.operand(0))});
  if (id == 0) return;
  if (op.location().attr != 0) module.nameAfter(id, op.location());
  if (op.discardableAttrs()) module.decorate(id, op);
}

void FunctionWriter::encode(OpRef op, const Encoding& encoding, Words& words) {
  const Word *firstAccess = nullptr, *absent = nullptr;
  unsigned computed = 0;
  for (const Word& word : encoding.words) {
    if (word.kind == WordKind::Id && op.def().fixedArity) {
      words.push_back(idOf(op.operand(word.field)));
      continue;
    }
    const bool isAccess = word.kind == WordKind::Enum && word.enumeration == MemoryAccessKind;
    const bool isSecondAccess = isAccess && firstAccess;
    if (isAccess && !firstAccess) firstAccess = &word;
    if (!isPresent(op, word) || (isSecondAccess && repeatsFirstAccess(op, firstAccess->field, word.field))) {
      if (!absent && word.arity != Arity::Variadic) absent = &word;
      continue;
    }
    if (absent && absent->kind != WordKind::Enum)
      fail(op, "cannot be written: it lacks an optional operand, but has a later one");
    if (std::exchange(absent, nullptr)) words.push_back(0);

    if (word.kind == WordKind::Enum && word.arity != Arity::Variadic) {
      encodeFlags(op, word, isSecondAccess, words);
    } else if (word.kind != WordKind::ConstantId || op.attrs().has(op.def().attrs[word.field])) {
      encodeWord(op, word, words);
    } else if (const ArrayRef<Value> values = op.operandGroup(word.arguments); computed < values.size()) {
      words.push_back(idOf(values[computed++]));
    } else {
      fail(op, "needs the attribute '{}'", op.def().attrs[word.field].name);
    }
  }
}

void FunctionWriter::encodeWord(OpRef op, const Word& word, Words& words) {
  if (word.kind == WordKind::Id) {
    for (const Value value : op.operandGroup(word.field)) words.push_back(idOf(value));
  } else if (word.kind == WordKind::ConstantId) {
    words.push_back(module.numberId(static_cast<uint32_t>(op.number(word.field))));
  } else if (takesId(word)) {
    words.push_back(module.attrId(op.attr(word.field)));
  } else if (word.kind == WordKind::String) {
    appendString(words, op.attr(word.field).bytes());
  } else if (word.arity == Arity::Variadic) {
    for (const Attr literal : op.attr(word.field).children()) words.push_back(static_cast<uint32_t>(literal.value()));
  } else {
    words.push_back(static_cast<uint32_t>(op.number(word.field)));
  }
}

void FunctionWriter::encodeFlags(OpRef op, const Word& word, bool isSecondAccess, Words& words) {
  const auto flags = static_cast<uint32_t>(op.number(word.field));
  words.push_back(flags);
  if (word.arguments != Word::none) {
    for (const Value value : op.operandGroup(word.arguments)) words.push_back(idOf(value));
    return;
  }
  forEachWithParameters(word.enumeration, flags, [&](const Enumerant& flag) {
    const bool isAligned = word.enumeration == MemoryAccessKind && MemoryAccess(flag.value) == MemoryAccess::Aligned;
    const std::string name = isAligned ? std::string(op.def().attrs[word.field + 1].name)
                                       : format("{}{}", isSecondAccess ? key::secondAccessPrefix : "", flag.attribute);
    const Attr value = op.attr(name);
    if (!value) fail(op, "needs the attribute '{}' for its flags", name);
    module.appendParameters(words, flag, value);
  });
}

} // namespace skerry::spirv::binary
