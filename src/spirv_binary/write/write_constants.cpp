// Constants, specialisation constants, and the other instructions that stand among them.
#include "dialects/spirv/composites.h"
#include "spirv_binary/write/module_writer.h"

namespace skerry::spirv::binary {
namespace {

/// How many constituents its constants have; 0 for a scalar.
uint64_t constituentCount(Type type) {
  if (type.is(TypeTensor)) return shape(type).empty() || shape(type)[0] == dynamicSize ? 0 : shape(type)[0];
  return memberCount(type).value_or(isComposite(type) ? 1 : 0);
}

Type constituentType(Context& context, Type type, uint64_t index) {
  if (!type.is(TypeTensor) || shape(type).size() <= 1) return memberType(type, index);
  return armTensorType(context, shape(type).drop_front(), elementType(type));
}

/// Whether the value is one of the type itself, and not of a part of it.
bool isWhole(Attr value, Type type) {
  if (!value.is(kind::Array))
    return !typeOf(value) || typeOf(value) == type || (type.is(TypeArray) && typeOf(value).is(kind::TensorType));
  return memberCount(type) == value.children().size() &&
         (value.children().empty() || isWhole(value.child(0), memberType(type, 0)));
}

} // namespace

void appendNumber(Words& words, Type type, const APInt& bits) {
  const unsigned width = llvm::alignTo(bits.getBitWidth(), 32);
  const APInt wide = isInteger(type) && signedness(type) == Signedness::Signed ? bits.sext(width) : bits.zext(width);
  for (unsigned bit = 0; bit < width; bit += 32)
    words.push_back(static_cast<uint32_t>(wide.extractBitsAsZExtValue(32, bit)));
}

uint32_t ModuleWriter::attrId(Attr attr) {
  if (attr.isType()) return typeId(attr.asType());
  if (attr.is(kind::String)) return stringId(attr);
  if (attr.is(kind::SymbolRef)) return symbolId(attr);
  if (isDialectKind(attr.kind()) && attrDef(attr.kind()).enumDef) return numberId(static_cast<uint32_t>(attr.value()));
  if (!typeOf(attr)) fail(current, "has {} where it needs a symbol, a type, a string or a constant", attr);
  return constantId(attr, typeOf(attr));
}

uint32_t ModuleWriter::scalarId(Type type, const APInt& bits, bool isOwn) {
  if (type == types::i1)
    return declare(bits.isZero() ? Code::ConstantFalse : Code::ConstantTrue, typeId(type), {}, isOwn);
  Words words;
  appendNumber(words, type, bits);
  return declare(Code::Constant, typeId(type), words, isOwn);
}

uint32_t ModuleWriter::compositeId(Type type, ArrayRef<uint32_t> members, bool isOwn) {
  if (llvm::none_of(members, [&](uint32_t member) { return specialised.contains(member); }))
    return declare(Code::ConstantComposite, typeId(type), members, isOwn);
  return markSpecialised(declare(Code::SpecConstantComposite, typeId(type), members, isOwn));
}

/// The constant that starts at the element `position`, which then moves past it.
uint32_t ModuleWriter::denseId(Attr value, Type type, uint64_t& position, bool isOwn) {
  if (!isComposite(type)) return scalarId(type, elementBits(value, isSplat(value) ? 0 : position++), isOwn);
  const uint64_t count = constituentCount(type);
  if (isAllZeros(value) && (type.is(TypeTensor) || count >= mostInstructionWords - 2))
    return declare(Code::ConstantNull, typeId(type), {}, isOwn);
  if (count == 0 || count >= mostInstructionWords - 2)
    fail(current, "has a constant of {}, which does not fit in an instruction", type);
  const Type part = constituentType(context, type, 0);
  Words members;
  while (members.size() < count)
    members.push_back(isSplat(value) && !members.empty() ? members[0] : denseId(value, part, position));
  return compositeId(type, members, isOwn);
}

uint32_t ModuleWriter::constantId(Attr value, Type type, bool isOwn) {
  if (value.is(kind::Integer) || value.is(kind::Float)) return scalarId(type, bitsOf(value), isOwn);
  if (value.is(kind::SymbolRef)) return symbolId(value);
  if (value.is(NullValue) || value.is(UndefValue))
    return declare(value.is(NullValue) ? Code::ConstantNull : Code::Undef, typeId(type), {}, isOwn);
  if (const uint32_t known = isOwn ? 0 : compositeIds.lookup({value, type})) return known;

  const Nested nested(*this);
  uint32_t id = 0;
  if (value.is(kind::DenseElements)) {
    uint64_t position = 0;
    id = denseId(value, type, position, isOwn);
  } else if (value.is(kind::Array)) {
    if (const size_t count = value.children().size(); memberCount(type).value_or(count) != count)
      fail(current, "has {} values for {}", count, type);
    Words members;
    for (const auto [index, member] : llvm::enumerate(value.children()))
      members.push_back(constantId(member, constituentType(context, type, index)));
    id = compositeId(type, members, isOwn);
  } else {
    fail(current, "has the value {}, which a binary cannot hold", value);
  }
  if (!isOwn) compositeIds[{value, type}] = id;
  return id;
}

uint32_t ModuleWriter::replicatedId(Attr value, Type type, bool isOwn) {
  if (type.is(TypeTensor) && isAllZeros(value)) return declare(Code::ConstantNull, typeId(type), {}, isOwn);
  if (!isComposite(type) || memberCount(type) == 0) fail(current, "cannot make {} by repeating {}", type, value);
  const Type part = memberType(type, 0);
  const uint32_t member = isWhole(value, part) ? constantId(value, part) : replicatedId(value, part);
  if (!specialised.contains(member)) return declare(Code::ConstantCompositeReplicateEXT, typeId(type), member, isOwn);
  return markSpecialised(declare(Code::SpecConstantCompositeReplicateEXT, typeId(type), member, isOwn));
}

uint32_t ModuleWriter::writeSpecConstant(OpRef op) {
  Words operands;
  if (const auto composite = op.as<SpecConstantCompositeOp>()) {
    for (const Attr member : composite.constituents().children()) operands.push_back(symbolId(member));
    return declare(Code::SpecConstantComposite, typeId(composite.type()), operands, true);
  }
  if (const auto replicated = op.as<EXTSpecConstantCompositeReplicateOp>()) {
    operands.push_back(symbolId(replicated.constituent()));
    return declare(Code::SpecConstantCompositeReplicateEXT, typeId(replicated.type()), operands, true);
  }
  if (!op.is(SpecConstant)) fail(current, "needs a value, but '{}' is none", op.name());
  const Attr value = SpecConstantOp(op).defaultValue();
  const Type type = typeOf(value);
  if (type == types::i1)
    return declare(value.value() != 0 ? Code::SpecConstantTrue : Code::SpecConstantFalse, typeId(type), {}, true);
  appendNumber(operands, type, bitsOf(value));
  return declare(Code::SpecConstant, typeId(type), operands, true);
}

const Encoding& encodingOfGlobal(GlobalInstructionOp op) {
  return *encodingOf(findOp(op.instruction().bytes()).value_or(ExtInst));
}

bool isCoreInstruction(GlobalInstructionOp op) {
  const Encoding& encoding = encodingOfGlobal(op);
  return encoding.set == InstructionSet::Core && encoding.op != ExtInst;
}

Words ModuleWriter::argumentsOf(GlobalInstructionOp op, const Encoding& encoding) {
  const bool hasLiteralStrings = llvm::any_of(encoding.words, [](Word word) { return word.kind == WordKind::String; });
  Words words;
  for (const auto [index, argument] : llvm::enumerate(op.arguments().children())) {
    if (argument.is(kind::DenseArray) && argument.child(0) == types::i32)
      llvm::append_range(words, argument.bytesAs<uint32_t>());
    else if (argument.is(kind::String) && hasLiteralStrings)
      appendString(words, argument.bytes());
    else if (argument.is(kind::String) && index == 0 && encoding.op == ExtInst)
      words.push_back(setId(argument.bytes()));
    else
      words.push_back(attrId(argument));
  }
  return words;
}

/// Returns 0 if the instruction has no result.
uint32_t ModuleWriter::writeGlobalInstruction(GlobalInstructionOp op) {
  const Encoding& encoding = encodingOfGlobal(op);
  if (!isCoreInstruction(op)) return writeExtendedInstruction(op, encoding);
  const uint32_t type = encoding.hasResultType ? typeId(op.type() ? op.type() : types::none) : 0;
  Words operands = argumentsOf(op, encoding);
  if (!isDeclaration(encoding)) {
    if (type == 0) fail(op, "names {}, which cannot be outside a function", op.instruction());
    operands.insert(operands.begin(), encoding.number);
    return markSpecialised(declare(Code::SpecConstantOp, type, operands, true));
  }
  if (encoding.hasResult) return declare(codeOf(encoding), type, operands, true);
  emit(sectionFor(codeOf(encoding)), codeOf(encoding), operands);
  return 0;
}

uint32_t ModuleWriter::writeExtendedInstruction(GlobalInstructionOp op, const Encoding& encoding) {
  Words words{typeId(op.type() ? op.type() : types::none), symbolId(op)};
  llvm::StringRef set;
  if (encoding.op != ExtInst) {
    set = infoOf(encoding.set).name;
    words.append({setId(set), encoding.number});
  } else if (const ArrayRef<Attr> arguments = op.arguments().children();
             arguments.size() >= 2 && arguments[0].is(kind::String)) {
    set = arguments[0].bytes();
  } else {
    fail(op, "needs the name of a set and a number as its first arguments");
  }
  llvm::append_range(words, argumentsOf(op, encoding));

  // The older sets of debug information may refer forward, and the non-semantic ones only by a special opcode.
  bool isLate = false, refersForward = false;
  for (const Attr argument : set.starts_with("NonSemantic.") ? op.arguments().children() : ArrayRef<Attr>()) {
    const OpRef used = argument.is(kind::SymbolRef) ? symbols.find(leafName(argument)) : OpRef();
    if (!used) continue;
    isLate |= used.has(FunctionLike) || extendedInstructions.lookup(used.id());
    refersForward |= used.is(GlobalInstruction) && !isCoreInstruction(GlobalInstructionOp(used)) &&
                     !extendedInstructions.contains(used.id());
  }
  extendedInstructions[op.id()] = isLate;
  emit(isLate ? afterFunctions : globals, refersForward ? Code::ExtInstWithForwardRefsKHR : Code::ExtInst, words);
  return words[1];
}

} // namespace skerry::spirv::binary
