// Function bodies, and the constant expressions that are written like instructions.
#include "dialects/llvm/intrinsics.ops.h"
#include "llvm_bridge/import/direct/reader.h"

namespace skerry::importing {
namespace {

/// The commonest come first.
constexpr std::pair<std::string_view, Opcode> instructions[] = {
    {"load", ll::Load},
    {"store", ll::Store},
    {"getelementptr", ll::Gep},
    {"br", ll::Br},
    {"call", ll::Call},
    {"alloca", ll::Alloca},
    {"add", ll::Add},
    {"icmp", ll::ICmp},
    {"fmul", ll::FMul},
    {"fadd", ll::FAdd},
    {"mul", ll::Mul},
    {"zext", ll::ZExt},
    {"sext", ll::SExt},
    {"and", ll::And},
    {"or", ll::Or},
    {"shl", ll::Shl},
    {"ret", ll::Return},
    {"addrspacecast", ll::AddrSpaceCast},
    {"select", ll::Select},
    {"sub", ll::Sub},
    {"fsub", ll::FSub},
    {"bitcast", ll::Bitcast},
    {"lshr", ll::LShr},
    {"xor", ll::Xor},
    {"trunc", ll::Trunc},
    {"extractvalue", ll::ExtractValue},
    {"insertvalue", ll::InsertValue},
    {"extractelement", ll::ExtractElement},
    {"insertelement", ll::InsertElement},
    {"shufflevector", ll::ShuffleVector},
    {"fcmp", ll::FCmp},
    {"ashr", ll::AShr},
    {"fdiv", ll::FDiv},
    {"fneg", ll::FNeg},
    {"sdiv", ll::SDiv},
    {"udiv", ll::UDiv},
    {"srem", ll::SRem},
    {"urem", ll::URem},
    {"frem", ll::FRem},
    {"sitofp", ll::SIToFP},
    {"uitofp", ll::UIToFP},
    {"fptosi", ll::FPToSI},
    {"fptoui", ll::FPToUI},
    {"fpext", ll::FPExt},
    {"fptrunc", ll::FPTrunc},
    {"ptrtoint", ll::PtrToInt},
    {"inttoptr", ll::IntToPtr},
    {"freeze", ll::Freeze},
    {"switch", ll::Switch},
    {"atomicrmw", ll::AtomicRmw},
    {"cmpxchg", ll::CmpXchg},
    {"fence", ll::Fence},
    {"unreachable", ll::Unreachable},
};

Opcode opcodeFor(std::string_view keyword) {
  for (const auto& [spelling, opcode] : instructions)
    if (spelling.size() == keyword.size() && spelling[0] == keyword[0] && spelling == keyword) return opcode;
  throw GiveUp();
}

struct Flag {
  std::string_view keyword;
  Common field;
  uint64_t bits;
};

constexpr Flag flags[] = {
    {"nsw", Common::Overflow, uint64_t(ll::Overflow::nsw)},
    {"nuw", Common::Overflow, uint64_t(ll::Overflow::nuw)},
    {"contract", Common::FastMath, uint64_t(ll::FastMath::contract)},
    {"nneg", Common::NonNegative, 1},
    {"disjoint", Common::Disjoint, 1},
    {"exact", Common::Exact, 1},
    {"fast", Common::FastMath, uint64_t(ll::FastMath::fast)},
    {"reassoc", Common::FastMath, uint64_t(ll::FastMath::reassoc)},
    {"nnan", Common::FastMath, uint64_t(ll::FastMath::nnan)},
    {"ninf", Common::FastMath, uint64_t(ll::FastMath::ninf)},
    {"nsz", Common::FastMath, uint64_t(ll::FastMath::nsz)},
    {"arcp", Common::FastMath, uint64_t(ll::FastMath::arcp)},
    {"afn", Common::FastMath, uint64_t(ll::FastMath::afn)},
};

/// A vector of `lanes`' length, if that is a vector, or else the scalar.
Type withLanesOf(Context& context, Type lanes, Type scalar) {
  return isVector(lanes) ? withElementType(context, lanes, scalar) : scalar;
}

} // namespace

/// The bits of all the flags that come next, by their field.
DirectReader::Flags DirectReader::readFlags() {
  Flags read{};
  // No type starts with these letters but `double` and `float`.
  while (peek() == 'n' || peek() == 'c' || peek() == 'e' || peek() == 'r' || peek() == 'a' || peek() == 'd' ||
         peek() == 'f') {
    const Flag* flag = std::ranges::find(flags, peekWord(), &Flag::keyword);
    if (flag == std::end(flags)) break;
    word();
    require(read.bits == 0 || (read.field == flag->field && (read.bits & flag->bits) == 0));
    read = {flag->field, read.bits | flag->bits};
  }
  return read;
}

/// Not one that starts an alignment or metadata.
bool DirectReader::consumeComma() {
  const char* start = position();
  if (consume(',') && peek() != '!' && peek() != 'a') return true;
  moveTo(start);
  return false;
}

void DirectReader::readGep(OpState& state, bool isConstant) {
  uint64_t promises = 0;
  for (const auto& [keyword, bits] :
       {std::pair("inbounds", ll::GepFlags::inbounds), {"nusw", ll::GepFlags::nusw}, {"nuw", ll::GepFlags::nuw}})
    if (consume(keyword)) promises |= static_cast<uint64_t>(bits);
  state.attrs.setNumber(ll::GepOp::Field::noWrapFlags, promises);
  if (isConstant) expect('(');
  state.attrs.set(ll::GepOp::Field::elemType, readType());
  expect(',');
  require(ll::isPointer(state.resultTypes.emplace_back(readType())));
  state.operands.push_back(readValue(state.resultTypes[0]));
  SmallVector<int32_t, 4> indices;
  while (consumeComma()) {
    const Type type = readType();
    require(isInteger(type) && bitWidth(type) <= 64);
    const Constant index = peek() == '%' ? Constant{{}, readValue(type)} : readConstant(type);
    const bool isInline = index.attr && llvm::isIntN(constantIndexBits, signedValue(index.attr));
    indices.push_back(isInline ? static_cast<int32_t>(signedValue(index.attr)) : ll::dynamicIndex);
    if (!isInline) state.operands.push_back(materialize(index, type));
  }
  state.attrs.set(ll::GepOp::Field::rawConstantIndices, denseArrayAttr(context, indices));
  if (isConstant) expect(')');
}

void DirectReader::readAccess(OpState& state) {
  const Opcode opcode = state.opcode;
  const bool isAtomic = (opcode != ll::Load && opcode != ll::Store) || consume("atomic");
  if (opcode == ll::CmpXchg && consume("weak")) state.attrs.setNumber(ll::CmpXchgOp::Field::weak, 1);
  if (consume("volatile")) setCommon(state, Common::Volatile, 1);
  if (opcode == ll::AtomicRmw) state.attrs.setNumber(ll::AtomicRmwOp::Field::binOp, readCase(ll::atomicBinOpDef));
  if (opcode == ll::Load) {
    state.resultTypes.push_back(readType());
    expect(',');
  }
  for (size_t i = 0; i < opDef(opcode).operands.size(); ++i) {
    if (i != 0) expect(',');
    state.operands.push_back(readTypedValue());
  }
  if (opcode == ll::AtomicRmw || opcode == ll::CmpXchg) {
    const Type type = locals->body.type(state.operands[1]);
    state.resultTypes.push_back(opcode == ll::CmpXchg ? ll::structType(context, {type, types::i1}) : type);
  }
  if (!isAtomic) return;
  if (consume("syncscope")) {
    expect('(');
    const std::string scope = decodedString();
    if (!scope.empty()) state.attrs.set(opDef(opcode).field(Common::SyncScope), string(scope));
    expect(')');
  }
  if (opcode != ll::CmpXchg) return setCommon(state, Common::Ordering, readCase(ll::atomicOrderingDef));
  state.attrs.setNumber(ll::CmpXchgOp::Field::successOrdering, readCase(ll::atomicOrderingDef));
  state.attrs.setNumber(ll::CmpXchgOp::Field::failureOrdering, readCase(ll::atomicOrderingDef));
}

void DirectReader::readBranch(OpState& state) {
  const auto readTarget = [&] {
    expect("label");
    state.successors.push_back({locals->block(name('%'))});
  };
  if (state.opcode == ll::Br && peek() == 'l') return readTarget();
  const Type type = readType();
  state.operands.push_back(readValue(type));
  expect(',');
  readTarget();
  if (state.opcode == ll::Br) {
    become(context, state, ll::CondBr);
    expect(',');
    return readTarget();
  }
  SmallVector<Attr, 16> cases;
  DenseSet<Attr> seen;
  expect('[');
  for (skipBlankLines(); !consume(']'); skipBlankLines()) {
    require(isInteger(type) && readType() == type);
    require(seen.insert(cases.emplace_back(readNumber(type))).second && consume(','));
    readTarget();
  }
  if (cases.empty()) return;
  const Type shaped = vectorType(context, {static_cast<int64_t>(cases.size())}, type);
  state.attrs.set(ll::SwitchOp::Field::caseValues, denseElementsAttr(context, shaped, cases));
}

/// Chooses the op.
void DirectReader::readCallee(OpState& state) {
  if (peek() == '%') return state.operands.push_back(readValue(genericPointer));
  if (peek() == '@') {
    const Attr callee = readSymbol();
    if (callee.bytes().starts_with("llvm.")) become(context, state, ll::CallIntrinsic);
    if (state.opcode == ll::Call)
      state.attrs.set(ll::CallOp::Field::callee, symbolRefAttr(context, callee));
    else
      state.attrs.set(ll::CallIntrinsicOp::Field::intrin, callee);
    return;
  }
  using Field = ll::InlineAsmOp::Field;
  expect("asm");
  become(context, state, ll::InlineAsm);
  state.attrs.setNumber(Field::hasSideEffects, consume("sideeffect") ? 1 : 0);
  state.attrs.setNumber(Field::asmDialect, static_cast<uint64_t>(ll::AsmDialect::att));
  state.attrs.set(Field::asmString, string(decodedString()));
  expect(',');
  const std::string constraints = decodedString();
  require(constraints.find('*') == std::string::npos); // An operand in memory needs its element type.
  state.attrs.set(Field::constraints, string(constraints));
}

void DirectReader::readCall(OpState& state, uint64_t tailKind) {
  const Flags fastMath = readFlags();
  const uint64_t convention = readCallingConvention();
  const Attr resultAttrs = readParameterAttributes();
  const Type result = readType();
  const Type signature = peek() == '(' ? readSignature(result, [] {}) : Type();
  if (!ll::isVoid(result)) state.resultTypes.push_back(result);
  readCallee(state);
  expect('(');
  if (state.opcode == ll::CallIntrinsic && consume("metadata")) return readScopeDeclaration(state);
  SmallVector<Type, 8> argumentTypes;
  SmallVector<Attr, 8> argumentAttrs;
  listUntil(')', [&] {
    const Type type = argumentTypes.emplace_back(readType());
    argumentAttrs.push_back(readParameterAttributes());
    state.operands.push_back(readValue(type));
  });
  require(!signature || (state.opcode == ll::Call && ll::isVariadic(signature)));
  const Attributes callAttrs = readFunctionAttributes();
  const bool isIntrinsic = state.opcode == ll::CallIntrinsic;
  if (isIntrinsic && intrinsics.raise(locals->body, ll::functionType(context, result, argumentTypes), state)) {
    if (const int field = opDef(state.opcode).field(Common::Range); field >= 0)
      state.attrs.set(field, lookup(resultAttrs, "llvm.range"));
    argumentAttrs.truncate(state.operands.size());
  } else {
    addCallSiteAttrs(callAttrs, state);
  }
  state.groupSizes = {static_cast<uint32_t>(state.operands.size()), 0};
  addParameterAttrs(argumentAttrs, resultAttrs, state);
  if (fastMath.bits != 0 && opDef(state.opcode).field(Common::FastMath) >= 0)
    setCommon(state, fastMath.field, fastMath.bits);
  if (isIntrinsic) return;
  if (state.opcode == ll::InlineAsm) return state.attrs.setNumber(ll::InlineAsmOp::Field::tailCallKind, tailKind);
  state.attrs.set(ll::CallOp::Field::varCalleeType, signature);
  state.attrs.setNumber(ll::CallOp::Field::cConv, convention);
  state.attrs.setNumber(ll::CallOp::Field::tailCallKind, tailKind);
}

void DirectReader::readScopeDeclaration(OpState& state) {
  const Attr list = readNode();
  require(state.attrs.get(ll::CallIntrinsicOp::Field::intrin).bytes() == scopeDeclaration && list.is(kind::Array) &&
          list.children().size() == 1 && consume(')'));
  become(context, state, ll::IntrNoAliasScopeDecl);
  state.attrs.set(ll::IntrNoAliasScopeDeclOp::Field::scope, aliasScope(list.child(0)));
  readFunctionAttributes();
}

/// For all the instructions that are a list of typed operands, and then perhaps positions or a mask.
void DirectReader::readTypedOperands(OpState& state) {
  const Body& body = locals->body;
  for (size_t i = 0; i < opDef(state.opcode).operands.size(); ++i) {
    if (i != 0) expect(',');
    state.operands.push_back(readTypedValue());
  }
  Type type = body.type(state.operands[state.opcode == ll::Select ? 1 : 0]);
  if (consume("to")) {
    type = readType();
  } else if (state.opcode == ll::ExtractElement) {
    type = scalarType(type);
  } else if (state.opcode == ll::ShuffleVector) {
    require(isVector(type) && consume(','));
    const SmallVector<int32_t, 8> mask = readMask(2 * laneCount(type));
    state.attrs.set(ll::ShuffleVectorOp::Field::mask, denseArrayAttr(context, mask));
    type = vectorType(context, {static_cast<int64_t>(mask.size())}, elementType(type));
  } else if (state.opcode == ll::ExtractValue || state.opcode == ll::InsertValue) {
    SmallVector<int64_t, 4> path;
    Type member = type;
    while (consumeComma()) {
      require(ll::isAggregate(member) && ll::memberCount(member) != 0);
      member = ll::memberType(member, path.emplace_back(number(ll::memberCount(member) - 1)));
    }
    state.attrs.set(opDef(state.opcode).field("position"), denseArrayAttr(context, path));
    if (state.opcode == ll::ExtractValue) type = member;
  }
  state.resultTypes.push_back(type);
}

SmallVector<int32_t, 8> DirectReader::readMask(unsigned laneLimit) {
  const Type type = readType();
  require(isVector(type) && elementType(type) == types::i32 && laneCount(type) <= laneLimit * Nested::mostDepth);
  if (consume("zeroinitializer")) return SmallVector<int32_t, 8>(laneCount(type), 0);
  SmallVector<int32_t, 8> mask;
  expect('<');
  listUntil('>', [&] {
    expect("i32");
    mask.push_back(consume("poison") ? -1 : static_cast<int32_t>(number(laneLimit - 1)));
  });
  require(mask.size() == laneCount(type));
  return mask;
}

void DirectReader::readArithmetic(OpState& state) {
  const bool compares = state.opcode == ll::ICmp || state.opcode == ll::FCmp;
  if (state.opcode == ll::ICmp) consume("samesign");
  // A conversion has no field for fast-math flags, and loses nothing but a hint.
  if (const Flags given = readFlags(); given.bits != 0 && state.opcode != ll::FPExt && state.opcode != ll::FPTrunc)
    setCommon(state, given.field, given.bits);
  if (compares) {
    const int field = opDef(state.opcode).field("predicate");
    state.attrs.setNumber(field, readCase(*opDef(state.opcode).attrs[field].shape->enumDef));
  }
  const OpDef& def = opDef(state.opcode);
  if (def.operands.size() != 2 || !def.has(Elementwise)) return readTypedOperands(state);
  const Type type = readType();
  state.operands.push_back(readValue(type));
  expect(',');
  state.operands.push_back(readValue(type));
  state.resultTypes.push_back(compares ? withLanesOf(context, type, types::i1) : type);
}

Value DirectReader::readExpression(Type type) {
  const Nested nested(depth);
  OpState state(context, opcodeFor(word()), here);
  if (state.opcode == ll::Gep) {
    readGep(state, /*isConstant=*/true);
  } else {
    require(llvm::is_contained({ll::AddrSpaceCast, ll::PtrToInt, ll::IntToPtr}, state.opcode) && consume('('));
    readTypedOperands(state);
    expect(')');
  }
  require(state.resultTypes[0] == type);
  return locals->addConstant(locals->body.create(state));
}

void DirectReader::readPhi(std::string_view phiName) {
  readFlags();
  const Type type = readType();
  require(locals->body.ops(current).empty() && current != locals->entry());
  const Value phi = locals->body.addArgument(current, type, here);
  locals->define(phiName, phi);
  do {
    expect('[');
    const Value value = readValue(type);
    expect(',');
    locals->addIncoming(phi, locals->block(name('%')), value);
    expect(']');
  } while (consumeComma());
}

void DirectReader::readOperation(OpState& state, uint64_t tailKind) {
  switch (state.opcode) {
  case ll::Load:
  case ll::Store:
  case ll::AtomicRmw:
  case ll::CmpXchg:
  case ll::Fence: return readAccess(state);
  case ll::Gep: return readGep(state, /*isConstant=*/false);
  case ll::Br:
  case ll::Switch: return readBranch(state);
  case ll::Call: return readCall(state, tailKind);
  case ll::Unreachable: return;
  case ll::Return:
    if (!consume("void")) state.operands.push_back(readTypedValue());
    return;
  case ll::Alloca:
    state.attrs.set(ll::AllocaOp::Field::elemType, readType());
    state.operands.push_back(consumeComma() ? readTypedValue()
                                            : materialize({integerAttr(context, types::i32, 1)}, types::i32));
    state.resultTypes.push_back(genericPointer);
    return;
  default: return readArithmetic(state);
  }
}

/// What follows the operands. Without an alignment LLVM chooses one by rules of its own.
void DirectReader::readTrailer(OpState& state) {
  bool needsAlignment = opDef(state.opcode).field(Common::Alignment) >= 0;
  SmallVector<Attachment, 4> attachments;
  while (consume(',')) {
    if (peek() == '!') {
      attachments.push_back(readAttachment());
    } else if (std::exchange(needsAlignment, false) && consume("align")) {
      setCommon(state, Common::Alignment, readAlignment());
    } else {
      require(state.opcode == ll::Alloca && state.attrs.get(ll::AllocaOp::Field::alignment));
      expect("addrspace");
      state.resultTypes[0] = ll::pointerType(context, numberInParentheses(lastAddressSpace));
    }
  }
  require(!needsAlignment);
  if (!attachments.empty()) addMetadata(attachments, state);
}

/// Returns whether it ends its block.
bool DirectReader::readInstruction() {
  here = location();
  const std::string_view resultName = peek() == '%' ? name('%') : "";
  if (!resultName.empty()) expect('=');
  if (consume("phi")) {
    readPhi(resultName);
    return false;
  }
  const auto tailKind = consume("tail") ? ll::TailCallKind::tail : ll::TailCallKind::none;
  OpState state(context, opcodeFor(word()), here);
  require(tailKind == ll::TailCallKind::none || state.opcode == ll::Call);
  readOperation(state, static_cast<uint64_t>(tailKind));
  readTrailer(state);
  require(resultName.empty() || !state.resultTypes.empty());
  if (!state.successors.empty()) {
    locals->addBranch(current, std::move(state));
    return true;
  }
  const OpRef op = Builder(locals->body, current).add(state);
  if (op.resultType()) locals->define(resultName, op.result());
  return op.has(Terminator);
}

void DirectReader::readBody(ArrayRef<std::string_view> parameterNames, ArrayRef<Type> parameterTypes) {
  for (const auto [parameter, type] : llvm::zip(parameterNames, parameterTypes))
    locals->define(parameter, locals->body.addArgument(locals->entry(), type, here));
  expect('{');
  // Labels and the closing brace stand in the first column, which is where the outline took the body to end.
  for (endLine(); position()[-1] != '\n' || !consume('}');) {
    std::string_view label;
    if (position()[-1] == '\n') {
      label = bareName();
      expect(':');
      endLine();
    }
    current = locals->startBlock(label);
    for (bool isLast = false; !isLast; endLine()) isLast = readInstruction();
  }
}

} // namespace skerry::importing
