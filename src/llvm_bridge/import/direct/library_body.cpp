// A library function's body, in two passes. The first finds the blocks, and answers `__nvvm_reflect` and the branches
// on it. The second converts the blocks that remain, each after one that leads to it, and joins those that form a
// chain.
#include "dialects/llvm/intrinsics.ops.h"
#include "llvm_bridge/import/direct/library_reader.h"
#include "llvm_bridge/import/specialize.h"
#include "llvm_bridge/mappings.h"

#include <llvm/IR/LLVMContext.h>

namespace skerry::importing {
namespace {

using namespace llvm::bitc;

// By LLVM's codes.
constexpr Opcode integerOps[] = {ll::Add, ll::Sub,  ll::Mul,  ll::UDiv, ll::SDiv, ll::URem, ll::SRem,
                                 ll::Shl, ll::LShr, ll::AShr, ll::And,  ll::Or,   ll::Xor};
constexpr Opcode floatOps[] = {ll::FAdd, ll::FSub, ll::FMul, pseudo::Erased, ll::FDiv};
constexpr Opcode casts[] = {ll::Trunc,    ll::ZExt,    ll::SExt,         ll::FPToUI, ll::FPToSI,
                            ll::UIToFP,   ll::SIToFP,  ll::FPTrunc,      ll::FPExt,  ll::PtrToInt,
                            ll::IntToPtr, ll::Bitcast, ll::AddrSpaceCast};

/// Intrinsics that LLVM has renamed since.
constexpr std::pair<std::string_view, std::string_view> newNames[] = {
    {"llvm.nvvm.ex2.approx.f", "llvm.nvvm.ex2.approx.f32"},
    {"llvm.nvvm.ex2.approx.ftz.f", "llvm.nvvm.ex2.approx.ftz.f32"},
    {"llvm.nvvm.fabs.f", "llvm.nvvm.fabs.f32"},
    {"llvm.nvvm.fabs.ftz.f", "llvm.nvvm.fabs.ftz.f32"},
    {"llvm.memcpy.p0i8.p0i8.i64", "llvm.memcpy.p0.p0.i64"},
    {"llvm.nvvm.fabs.d", "llvm.nvvm.fabs.f64"}};

/// Integer intrinsics that LLVM has retired since, less their "llvm.nvvm.", and the ops that do the same.
constexpr std::pair<std::string_view, Opcode> retiredOps[] = {
    {"min.i", ll::IntrSmin},       {"min.ll", ll::IntrSmin},   {"min.ui", ll::IntrUmin},
    {"min.ull", ll::IntrUmin},     {"max.i", ll::IntrSmax},    {"max.ll", ll::IntrSmax},
    {"max.ui", ll::IntrUmax},      {"max.ull", ll::IntrUmax},  {"abs.i", ll::IntrAbs},
    {"abs.ll", ll::IntrAbs},       {"clz.i", ll::IntrCtlz},    {"clz.ll", ll::IntrCtlz},
    {"popc.i", ll::IntrCtpop},     {"popc.ll", ll::IntrCtpop}, {"brev32", ll::IntrBitreverse},
    {"brev64", ll::IntrBitreverse}};

std::optional<Opcode> replacementOf(llvm::StringRef intrinsic) {
  if (!intrinsic.consume_front("llvm.nvvm.")) return std::nullopt;
  for (const auto& [name, opcode] : retiredOps)
    if (name == std::string_view(intrinsic)) return opcode;
  return std::nullopt;
}

template <class T, size_t N>
T choose(const T (&table)[N], uint64_t code) {
  require(code < N);
  return table[code];
}

class BodyReader {
public:
  BodyReader(LibraryReader& reader, const BlockSpan& block, Type function, RegionRef region)
      : reader(reader), context(reader.context), record(reader.library.open(block)), draft(region), body(draft.body),
        parameterTypes(ll::parameterTypes(function)), globalCount(reader.library.globals.size()),
        firstParameter(globalCount + reader.constants.size()), firstConstant(firstParameter + parameterTypes.size()) {}

  void read() {
    survey();
    countEdges();
    values.resize(next - firstParameter);
    current = blocks[0].converted = body.addBlock(draft.region);
    for (const auto [i, type] : llvm::enumerate(parameterTypes))
      values[i] = body.addArgument(current, type, reader.here);
    for (pending.push_back(0); !pending.empty();) convertChain(pending.pop_back_val());
    for (const auto& [phi, from, value] : incoming) draft.addIncoming(phi, blocks[from].converted, valueOf(value));
    draft.finish();
  }

private:
  struct SourceBlock {
    uint64_t position, firstValue, firstInstruction;
    SmallVector<uint32_t, 2> successors = {}; ///< Those that reflection leaves.
    uint32_t predecessorCount = 0;
    Block converted = {};
  };
  struct Incoming {
    Value phi;
    uint32_t from;
    uint64_t value;
  };

  // The first pass.

  void survey() {
    next = firstConstant;
    uint64_t instructionCount = 0;
    for (bool startsBlock = true; record.next();) {
      if (record.isBlock) {
        surveyInnerBlock();
      } else if (record.code != FUNC_CODE_DECLAREBLOCKS) {
        if (startsBlock) blocks.push_back({record.start, next, instructionCount});
        startsBlock = surveyInstruction();
        next += reader.library.definesValue(record) ? 1 : 0;
        ++instructionCount;
      }
    }
  }

  void surveyInnerBlock() {
    if (record.inner.id == CONSTANTS_BLOCK_ID) {
      require(blocks.empty() && constants.empty());
      reader.readConstants(record.inner, constants);
      next += constants.size();
    } else if (record.inner.id == METADATA_ATTACHMENT_ID) {
      for (BlockCursor attachment = reader.library.open(record.inner); attachment.next();)
        for (size_t i = 1; attachment.operands.size() % 2 != 0 && i < attachment.operands.size(); i += 2)
          if (reader.library.version == 1 ? attachment.operands.size() == 3
                                          : attachment[i] == llvm::LLVMContext::MD_fpmath)
            attachments[uint32_t(attachment[0])] = attachment[i + 1];
    }
  }

  /// Returns whether it ends its block.
  bool surveyInstruction() {
    require(record.code != FUNC_CODE_DEBUG_LOC);
    if (record.code == FUNC_CODE_INST_CALL) {
      const size_t callee = LibraryIndex::callTypeField(record) + 1;
      if (isReflectionFunction(idAt(callee))) decided[next] = reader.reflect(variableUnder(idAt(callee + 1)));
    } else if (record.code == FUNC_CODE_INST_CMP2 && decided.contains(idAt(0))) {
      surveyComparison();
    } else if (record.code == FUNC_CODE_INST_SWITCH) {
      // Its type and value, the default block, and then pairs of a constant and a block.
      for (size_t i = 2; i < record.operands.size(); i += 2) blocks.back().successors.push_back(record[i]);
    } else if (record.code == FUNC_CODE_INST_BR) {
      const auto condition = record.operands.size() == 3 ? decided.find(idAt(2)) : decided.end();
      for (size_t i = 0; i < std::min<size_t>(2, record.operands.size()); ++i)
        if (condition == decided.end() || (condition->second != 0) == (i == 0))
          blocks.back().successors.push_back(record[i]);
    }
    return isBranch() || record.code == FUNC_CODE_INST_RET || record.code == FUNC_CODE_INST_UNREACHABLE;
  }

  bool isBranch() const { return record.code == FUNC_CODE_INST_BR || record.code == FUNC_CODE_INST_SWITCH; }

  void surveyComparison() {
    const ConstantRecord* other = constantAt(idAt(1));
    const Attr bound = other ? reader.constantAttr(*other) : Attr();
    require(bound.is(kind::Integer));
    const auto predicate = static_cast<llvm::CmpInst::Predicate>(record[2]);
    require(llvm::CmpInst::isIntPredicate(predicate));
    const APInt answer(bitsOf(bound).getBitWidth(), decided.lookup(idAt(0)), /*isSigned=*/true, /*implicitTrunc=*/true);
    decided[next] = llvm::ICmpInst::compare(answer, bitsOf(bound), predicate) ? 1 : 0;
  }

  bool isReflectionFunction(uint64_t id) const {
    return id < globalCount && reader.library.globals[id].bodyWord == 0 && isReflection(reader.use(id).bytes());
  }

  /// Looks through a cast, or a getelementptr that points at the start.
  uint64_t variableUnder(uint64_t id) const {
    const ConstantRecord* expression = constantAt(id);
    return expression && expression->operands.size() >= 3 ? expression->operands[2] : id;
  }

  void countEdges() {
    require(!blocks.empty());
    for (pending.push_back(0); !pending.empty();)
      for (const uint32_t successor : blocks[pending.pop_back_val()].successors) {
        require(successor != 0 && successor < blocks.size());
        if (blocks[successor].predecessorCount++ == 0) pending.push_back(successor);
      }
  }

  // Values.

  /// An operand is its distance from the next value to be defined. None here refers forwards, but for a phi's.
  uint64_t idAt(size_t field) const {
    require(record[field] != 0 && record[field] <= next);
    return next - record[field];
  }
  Value operand(size_t field) { return valueOf(idAt(field)); }

  const ConstantRecord* constantAt(uint64_t id) const {
    if (id >= globalCount && id < firstParameter) return &reader.constants[id - globalCount];
    return id >= firstConstant && id - firstConstant < constants.size() ? &constants[id - firstConstant] : nullptr;
  }

  Value valueOf(uint64_t id) {
    if (id >= firstParameter && id - firstParameter < values.size() && values[id - firstParameter])
      return values[id - firstParameter];
    if (id < globalCount) {
      const LibraryIndex::Global& variable = reader.library.globals[id];
      require(variable.code == MODULE_CODE_GLOBALVAR);
      const Type pointer = ll::pointerType(context, reader.library.fieldsOf(variable)[1] >> 2);
      return draft.constant(ll::AddressOf, pointer, reader.here, symbolRefAttr(context, reader.use(id)));
    }
    const ConstantRecord* constant = constantAt(id);
    require(constant);
    if (constant->code == CST_CODE_CE_INBOUNDS_GEP) return valueOf(variableStartedBy(*constant));
    const Type type = reader.type(constant->type);
    if (const Attr attr = reader.constantAttr(*constant)) return draft.constant(ll::Constant, type, reader.here, attr);
    if (constant->code == CST_CODE_AGGREGATE)
      return draft.constant(ll::Constant, type, reader.here, vectorAttr(type, *constant));
    require(constant->code == CST_CODE_NULL || isUndefined(*constant));
    const Opcode opcode = constant->code == CST_CODE_NULL    ? ll::Zero
                          : constant->code == CST_CODE_UNDEF ? ll::Undef
                                                             : ll::Poison;
    return draft.constant(opcode, type, reader.here);
  }

  /// A getelementptr has its element type, and then a type and a value for the variable and for each index.
  uint64_t variableStartedBy(const ConstantRecord& address) const {
    require(address.operands.size() >= 3 && address.operands.size() % 2 != 0 && address.operands[2] < globalCount);
    for (size_t i = 4; i < address.operands.size(); i += 2) {
      const ConstantRecord* index = constantAt(address.operands[i]);
      require(index && index->code == CST_CODE_NULL);
    }
    return address.operands[2];
  }

  static bool isUndefined(const ConstantRecord& constant) {
    return constant.code == CST_CODE_UNDEF || constant.code == CST_CODE_POISON;
  }

  /// Undefined lanes become -1, as a shuffle's mask has them.
  Attr vectorAttr(Type type, const ConstantRecord& constant) {
    require(isVector(type) && constant.operands.size() == laneCount(type));
    SmallVector<Attr, 16> lanes;
    for (const uint64_t id : constant.operands) {
      const ConstantRecord* lane = constantAt(id);
      require(lane && reader.type(lane->type) == elementType(type));
      lanes.push_back(isUndefined(*lane)
                          ? scalarAttr(context, elementType(type), APInt::getAllOnes(bitWidth(elementType(type))))
                          : reader.constantAttr(*lane));
      require(bool(lanes.back()));
    }
    return denseElementsAttr(context, type, lanes);
  }

  // The second pass.

  void convertChain(uint32_t number) {
    current = blocks[number].converted;
    for (bool isJoined = false;; isJoined = true) {
      SourceBlock& source = blocks[number];
      source.converted = current;
      record.reader.position = source.position;
      next = source.firstValue;
      uint64_t instruction = source.firstInstruction;
      for (; record.next() && !isBranch(); ++instruction) {
        require(!record.isBlock);
        if (const Value result =
                record.code == FUNC_CODE_INST_PHI ? convertPhi(number, isJoined) : convertInstruction(instruction))
          values[next - firstParameter] = result;
        next += reader.library.definesValue(record) ? 1 : 0;
        if (record.code == FUNC_CODE_INST_RET || record.code == FUNC_CODE_INST_UNREACHABLE) return;
      }
      if (source.successors.size() != 1 || blocks[source.successors[0]].predecessorCount != 1)
        return convertBranch(source, instruction);
      number = source.successors[0];
    }
  }

  void convertBranch(const SourceBlock& source, uint64_t instruction) {
    OpState state(context, source.successors.size() == 2 ? ll::CondBr : ll::Br, reader.here);
    if (record.code == FUNC_CODE_INST_SWITCH)
      describeSwitch(state);
    else if (state.opcode == ll::CondBr)
      state.operands.push_back(operand(2));
    for (const uint32_t successor : source.successors) {
      Block& converted = blocks[successor].converted;
      if (!converted) pending.push_back(successor);
      state.successors.push_back({converted ? converted : converted = body.addBlock(draft.region)});
    }
    // Of all metadata, only a loop's is worth keeping; a node of any other kind is not read as one.
    if (const auto found = attachments.find(instruction); found != attachments.end())
      reader.addMetadata({{"llvm.loop", reader.metadataNode(found->second)}}, state);
    draft.addBranch(current, std::move(state));
  }

  Value convertPhi(uint32_t block, bool isJoined) {
    const Value phi = isJoined ? Value() : body.addArgument(current, reader.type(record[0]), reader.here);
    for (size_t i = 1; i + 1 < record.operands.size(); i += 2) {
      const uint64_t from = record[i + 1], value = next - signedField(record[i]);
      require(from < blocks.size());
      if ((from != 0 && blocks[from].predecessorCount == 0) || !llvm::is_contained(blocks[from].successors, block))
        continue;
      if (isJoined) return valueOf(value);
      incoming.push_back({phi, static_cast<uint32_t>(from), value});
    }
    return phi;
  }

  /// What is decided has no value: only a branch may use it.
  Value convertInstruction(uint64_t instruction) {
    if (decided.contains(next) && reader.library.definesValue(record)) return {};
    OpState state(context, ll::Unreachable, reader.here);
    const Type type = describe(state);
    if (state.opcode == ll::Bitcast && type == body.type(state.operands[0])) return state.operands[0];
    if (type && !ll::isVoid(type)) state.resultTypes.push_back(type);
    if (const auto found = attachments.find(instruction); found != attachments.end() && reader.library.version >= 2)
      reader.addMetadata({{"fpmath", reader.metadataNode(found->second)}}, state);
    const OpRef op = Builder(body, current).add(state);
    return op.resultType() ? op.result() : Value();
  }

  /// Starts an op with the operands in these fields, and returns the first one's type.
  Type start(OpState& state, Opcode opcode, std::initializer_list<size_t> fields) {
    require(opcode != pseudo::Erased);
    become(context, state, opcode);
    for (const size_t field : fields) state.operands.push_back(operand(field));
    return body.type(state.operands[0]);
  }

  // These return the result's type, or null.

  Type describe(OpState& state) {
    switch (record.code) {
    case FUNC_CODE_INST_CALL: return describeCall(state);
    case FUNC_CODE_INST_BINOP: return describeArithmetic(state);
    case FUNC_CODE_INST_CMP2: return describeComparison(state);
    case FUNC_CODE_INST_GEP: return describeGep(state);
    case FUNC_CODE_INST_EXTRACTVAL:
    case FUNC_CODE_INST_INSERTVAL: return describeMember(state);
    case FUNC_CODE_INST_LOAD:
    case FUNC_CODE_INST_STORE: return describeAccess(state);
    case FUNC_CODE_INST_ALLOCA: return describeAlloca(state);
    case FUNC_CODE_INST_CAST: start(state, choose(casts, record[2]), {0}); return reader.type(record[1]);
    case FUNC_CODE_INST_VSELECT: start(state, ll::Select, {2, 0, 1}); return body.type(state.operands[1]);
    case FUNC_CODE_INST_UNOP: return start(state, ll::FNeg, {0});
    case FUNC_CODE_INST_FREEZE: return start(state, ll::Freeze, {0});
    case FUNC_CODE_INST_EXTRACTELT: return scalarType(start(state, ll::ExtractElement, {0, 1}));
    case FUNC_CODE_INST_INSERTELT: return start(state, ll::InsertElement, {0, 1, 2});
    case FUNC_CODE_INST_SHUFFLEVEC: return describeShuffle(state);
    case FUNC_CODE_INST_RET:
      become(context, state, ll::Return);
      if (!record.operands.empty()) state.operands.push_back(operand(0));
      return {};
    case FUNC_CODE_INST_UNREACHABLE: return {};
    default: throw GiveUp();
    }
  }

  void describeSwitch(OpState& state) {
    const Type type = start(state, ll::Switch, {1});
    SmallVector<Attr, 8> cases;
    for (size_t i = 3; i < record.operands.size(); i += 2) {
      const auto constant = body.definition(valueOf(record[i])).as<ll::ConstantOp>();
      require(constant && constant.resultType() == type);
      cases.push_back(constant.value());
    }
    require(isInteger(type) && !cases.empty());
    state.attrs.set(ll::SwitchOp::Field::caseValues,
                    denseElementsAttr(context, vectorType(context, {std::ssize(cases)}, type), cases));
  }

  Type describeShuffle(OpState& state) {
    const Type source = start(state, ll::ShuffleVector, {0, 1});
    const OpRef mask = body.definition(operand(2));
    require((mask.is(ll::Constant) || mask.is(ll::Zero)) && isVector(mask.resultType()));
    SmallVector<int32_t, 16> lanes(laneCount(mask.resultType()));
    for (size_t i = 0; i < lanes.size() && mask.is(ll::Constant); ++i)
      lanes[i] = static_cast<int32_t>(elementBits(ll::ConstantOp(mask).value(), i).getSExtValue());
    state.attrs.set(ll::ShuffleVectorOp::Field::mask, denseArrayAttr(context, lanes));
    return withElementType(context, mask.resultType(), scalarType(source));
  }

  /// But for the lowest bit, which is retired, the flags are in the dialect's order.
  static void setFastMath(OpState& state, uint64_t field) {
    if (opDef(state.opcode).field(Common::FastMath) >= 0) setCommon(state, Common::FastMath, field >> 1 & 0x7F);
  }

  Type describeComparison(OpState& state) {
    const auto predicate = static_cast<llvm::CmpInst::Predicate>(record[2]);
    const auto integer = fromLlvm(mappings::integerPredicates, predicate);
    const auto floating = fromLlvm(mappings::floatPredicates, predicate);
    require(integer || floating);
    const Type compared = start(state, integer ? ll::ICmp : ll::FCmp, {0, 1});
    if (integer) state.attrs.setNumber(ll::ICmpOp::Field::predicate, static_cast<uint64_t>(*integer));
    if (floating) state.attrs.setNumber(ll::FCmpOp::Field::predicate, static_cast<uint64_t>(*floating));
    return withElementType(context, compared, types::i1);
  }

  Type describeMember(OpState& state) {
    const bool inserts = record.code == FUNC_CODE_INST_INSERTVAL;
    const Type whole = inserts ? start(state, ll::InsertValue, {0, 1}) : start(state, ll::ExtractValue, {0});
    const uint64_t index = record.operands.back();
    require(record.operands.size() == state.operands.size() + 1 && ll::isAggregate(whole) &&
            index < ll::memberCount(whole));
    const auto position = static_cast<int64_t>(index);
    state.attrs.set(opDef(state.opcode).field("position"), denseArrayAttr(context, ArrayRef(position)));
    return inserts ? whole : ll::memberType(whole, index);
  }

  /// The address, the loaded type or the stored value, the alignment, and whether it is volatile.
  Type describeAccess(OpState& state) {
    require(record.operands.size() == 4 && record[3] == 0);
    if (record.code == FUNC_CODE_INST_LOAD)
      start(state, ll::Load, {0});
    else
      start(state, ll::Store, {1, 0});
    setAlignment(state, record[2]);
    return state.opcode == ll::Load ? reader.type(record[1]) : Type();
  }

  /// The count is not relative. Above the alignment are bits for `inalloca`, and for the type being the element's.
  Type describeAlloca(OpState& state) {
    require(record[3] >> 5 == 2);
    become(context, state, ll::Alloca);
    state.operands.push_back(valueOf(record[2]));
    state.attrs.set(ll::AllocaOp::Field::elemType, reader.type(record[0]));
    setAlignment(state, record[3]);
    return ll::pointerType(context, record.operands.size() > 4 ? record[4] : reader.stackSpace());
  }

  Type describeArithmetic(OpState& state) {
    const bool isFloating = isFloat(scalarType(body.type(operand(0))));
    const Type type = start(state, isFloating ? choose(floatOps, record[2]) : choose(integerOps, record[2]), {0, 1});
    if (record.operands.size() == 3) return type;
    if (isFloating)
      setFastMath(state, record[3]);
    else if (state.opcode == ll::Or)
      state.attrs.setNumber(ll::OrOp::Field::isDisjoint, record[3] >> PDI_DISJOINT & 1);
    else if (opDef(state.opcode).field(Common::Overflow) < 0)
      setCommon(state, Common::Exact, record[3] >> PEO_EXACT & 1);
    else
      setCommon(state, Common::Overflow,
                (record[3] >> OBO_NO_SIGNED_WRAP & 1) | (record[3] >> OBO_NO_UNSIGNED_WRAP & 1) << 1);
    return type;
  }

  Type describeGep(OpState& state) {
    const Type type = start(state, ll::Gep, {2});
    SmallVector<int32_t, 4> indices;
    for (size_t i = 3; i < record.operands.size(); ++i) {
      const std::optional<int64_t> number = ll::constantInteger(body, operand(i));
      const bool isInline = number && llvm::isIntN(constantIndexBits, *number);
      indices.push_back(isInline ? static_cast<int32_t>(*number) : ll::dynamicIndex);
      if (!isInline) state.operands.push_back(operand(i));
    }
    state.attrs.set(ll::GepOp::Field::rawConstantIndices, denseArrayAttr(context, indices));
    state.attrs.set(ll::GepOp::Field::elemType, reader.type(record[1]));
    state.attrs.setNumber(ll::GepOp::Field::noWrapFlags, (record[0] & 1) != 0 ? uint64_t(ll::GepFlags::inbounds) : 0);
    return type;
  }

  /// Its flags, then the text and the constraints, each after its length.
  void describeAssembly(ArrayRef<uint64_t> fields, OpState& state) {
    require(!fields.empty() && fields[0] <= 1);
    become(context, state, ll::InlineAsm);
    state.attrs.setNumber(ll::InlineAsmOp::Field::hasSideEffects, fields.consume_front());
    for (const unsigned field : {ll::InlineAsmOp::Field::asmString, ll::InlineAsmOp::Field::constraints}) {
      require(!fields.empty() && fields[0] < fields.size());
      const ArrayRef<uint64_t> text = fields.slice(1, fields[0]);
      state.attrs.set(field, reader.string(std::string(text.begin(), text.end())));
      fields = fields.drop_front(1 + text.size());
    }
  }

  /// No operand gives poison, and the count of a 64-bit number's bits has 32.
  Type describeRetired(Opcode opcode, Type result, OpState& state) {
    require(state.operands.size() == opDef(opcode).operands.size());
    become(context, state, opcode);
    if (opcode == ll::IntrAbs) state.attrs.setNumber(ll::IntrAbsOp::Field::isIntMinPoison, 0);
    if (opcode == ll::IntrCtlz) state.attrs.setNumber(ll::IntrCtlzOp::Field::isZeroPoison, 0);
    if (const Type given = body.type(state.operands[0]); given != result) {
      state.operands = {
          Builder(body, current, reader.here).add(opcode, given, state.operands, state.attrs.finish()).result()};
      become(context, state, ll::Trunc);
    }
    return result;
  }

  Type describeCall(OpState& state) {
    // Nothing but the bit for an explicit type, and perhaps the one for `tail`, which is a hint.
    require(reader.linkOptions.willInlineAll ||
            (record[1] | 1 << CALL_TAIL) == (1 << CALL_EXPLICIT_TYPE | 1 << CALL_TAIL));
    reader.attributes(record[0]);
    const size_t typeField = LibraryIndex::callTypeField(record);
    const Type type = reader.type(record[typeField]);
    require(type.is(ll::Function));
    const uint64_t callee = idAt(typeField + 1);
    for (size_t i = typeField + 2; i < record.operands.size(); ++i) state.operands.push_back(operand(i));
    if (const ConstantRecord* assembly = constantAt(callee)) {
      require(assembly->code == CST_CODE_INLINEASM_OLD2);
      describeAssembly(assembly->operands, state);
    } else if (Attr name = reader.use(callee); reader.library.globals[callee].bodyWord != 0) {
      become(context, state, ll::Call);
      state.attrs.set(ll::CallOp::Field::callee, symbolRefAttr(context, name));
    } else if (const std::optional<Opcode> opcode = replacementOf(name.bytes())) {
      return describeRetired(*opcode, ll::returnType(type), state);
    } else {
      for (const auto& [retired, renamed] : newNames)
        if (name.bytes() == retired) name = reader.string(renamed);
      become(context, state, ll::CallIntrinsic);
      state.attrs.set(ll::CallIntrinsicOp::Field::intrin, name);
      reader.intrinsics.raise(body, type, state);
    }
    if (typeField == 3) setFastMath(state, record[2]);
    state.groupSizes = {static_cast<uint32_t>(state.operands.size()), 0};
    return ll::returnType(type);
  }

  LibraryReader& reader;
  Context& context;
  BlockCursor record;
  BodyDraft draft;
  Body& body;
  ArrayRef<Type> parameterTypes;
  const uint64_t globalCount, firstParameter, firstConstant;
  std::vector<ConstantRecord> constants;
  std::vector<SourceBlock> blocks;
  /// The answers of reflection, and of the comparisons with them.
  DenseMap<uint64_t, int64_t> decided;
  /// By instruction.
  DenseMap<uint64_t, uint64_t> attachments;
  /// The number of the next value to be defined.
  uint64_t next = 0;
  /// From the first parameter on.
  SmallVector<Value, 0> values;
  SmallVector<uint32_t, 16> pending;
  SmallVector<Incoming, 16> incoming;
  Block current;
};

} // namespace

void readLibraryBody(LibraryReader& reader, const BlockSpan& block, Type function, RegionRef region) {
  BodyReader(reader, block, function, region).read();
}

} // namespace skerry::importing
