// Values, constants and control flow.
#include "targets/r600/select.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "analysis/uses.h"
#include "dialects/llvm/constant_image.h"
#include "dialects/llvm/globals.ops.h"

namespace skerry::r600::codegen {
namespace {

using End = MachineBlock::End;

/// Twice what the registers hold.
constexpr uint64_t mostWords = 1024;

bool isLoneBranch(Body& body, const Sequence& arm) {
  const ArrayRef<Op> ops = body.ops(arm.front().block);
  return arm.size() == 1 && ops.size() == 1 && body.operands(ops.front()).empty();
}

void appendLiterals(const APInt& bits, Words& words) {
  const unsigned width = bits.getBitWidth();
  for (unsigned bit = 0; bit < width; bit += 32)
    words.push_back(Operand::literal(width == 1 ? bits.getSExtValue()
                                                : bits.extractBitsAsZExtValue(std::min(32U, width - bit), bit)));
}

/// Of the value of that type that starts at `bit` of the image.
void appendLiterals(const ll::ConstantImage& image, uint64_t bit, Type type, const ll::DataLayout& layout,
                    Words& words) {
  if (ll::isAggregate(type)) {
    for (uint64_t i = 0; i < ll::memberCount(type) && layout.size(type) != 0; ++i)
      appendLiterals(image, bit + 8 * layout.offsetOf(type, i), ll::memberType(type, i), layout, words);
    return;
  }
  const uint64_t width = layout.bits(scalarType(type));
  for (unsigned lane = 0; lane < laneCount(type); ++lane)
    appendLiterals(image.bitsAt(bit + lane * width, width), words);
}

} // namespace

InstructionSelector::InstructionSelector(const Shared& module, OpRef function, MachineFunction& machine,
                                         uint32_t implicitArguments)
    : module(module), layout(module.target.layout), chip(machine.chip), function(function),
      body(*function.region().body), cfg(function.region()), implicitArguments(implicitArguments), builder(machine),
      useCounts(countUses(function.region())), privateMemory(builder, cfg, layout), ranges(body.nodeCount()) {}

void InstructionSelector::run(const Sequence& statements) {
  defineInputs();
  declareExports();
  selectSequence(statements);
  appendExports();
}

unsigned InstructionSelector::wordCount(Type type, Location user) const {
  if (ll::isAggregate(type) && hasFixedSize(type) && layout.size(type) == 0) return 0;
  uint64_t count = 0;
  if (type.is(ll::Struct))
    for (const Type field : ll::structFields(type)) count += wordCount(field, user);
  else if (type.is(ll::Array) || (isVector(type) && !isScalable(type)))
    count = std::min(isVector(type) ? laneCount(type) : ll::arrayLength(type), mostWords + 1) *
            wordCount(elementType(type), user);
  else if (isInteger(type) || isFloat(type) || ll::isPointer(type))
    count = llvm::divideCeil(layout.bits(type), 32);
  else
    fail(user, "a value of type {} is not supported on {}", type, chip.name);
  if (count > mostWords) fail(user, "a value of type {} does not fit in the registers of {}", type, chip.name);
  return count;
}

Words InstructionSelector::words(Value value) const {
  return Words(ArrayRef(pool).slice(ranges[value].first, ranges[value].count));
}

void InstructionSelector::define(Value value, ArrayRef<Operand> words) {
  ranges[value] = {static_cast<uint32_t>(pool.size()), static_cast<uint32_t>(words.size())};
  llvm::append_range(pool, words);
}

/// A shader has each parameter in a register. A kernel has its ids there, and by now loads its parameters.
void InstructionSelector::defineInputs() {
  const auto input = [&](unsigned reg, unsigned channel, unsigned bits) {
    return builder.newVariable(bits, {Group(reg), static_cast<uint8_t>(channel)});
  };
  if (builder.function.stage == Stage::Kernel) {
    for (unsigned i = 0; i < 6; ++i)
      ids.push_back(input(i / 3, i % 3, std::bit_width((i < 3 ? largestGroup : mostGroups) - 1)));
    return;
  }
  for (const auto [reg, parameter] : llvm::enumerate(body.arguments(function.region().entry()))) {
    const Type type = body.type(parameter);
    if (laneCount(type) > channelCount || (scalarType(type) != types::f32 && scalarType(type) != types::i32))
      fail(function, "has a parameter of type {}, but a shader's inputs are up to four f32 or i32", type);
    Words lanes;
    for (unsigned channel = 0; channel < laneCount(type); ++channel) lanes.push_back(input(reg, channel, 32));
    define(parameter, lanes);
  }
}

void InstructionSelector::selectSequence(const Sequence& statements) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::Loop) enterLoop(statement.block);
    selectBlock(statement.block);
    if (statement.kind == Statement::Kind::If) selectIf(statement);
    if (statement.kind != Statement::Kind::Loop) continue;
    selectSequence(statement.body);
    builder.endBlock(End::EndLoop);
  }
}

/// The back edge writes the header's variables while their old values may still be needed, so the loop uses copies.
void InstructionSelector::enterLoop(Block header) {
  builder.endBlock(End::Loop);
  for (const Value argument : body.arguments(header)) {
    Words copies;
    for (const Operand carried : words(argument)) builder.assign(copies.emplace_back(builder.newVariable()), carried);
    define(argument, copies);
  }
}

/// The arm that does not leave a loop is put after the If, since the other's threads are masked out by then.
void InstructionSelector::selectIf(const Statement& statement) {
  const auto breaks = [](const Sequence& arm) { return arm.back().kind == Statement::Kind::Break; };
  const bool isInverted =
      breaks(statement.otherwise) || (!breaks(statement.body) && isLoneBranch(body, statement.body));
  const Sequence &first = isInverted ? statement.otherwise : statement.body,
                 &second = isInverted ? statement.body : statement.otherwise;
  builder.branchOn(word(body.terminator(statement.block).operand(0)), !isInverted);
  selectSequence(first);
  builder.endBlock(breaks(first) ? End::Break : isLoneBranch(body, second) ? End::EndIf : End::Else);
  selectSequence(second);
  if (!breaks(first) && !isLoneBranch(body, second)) builder.endBlock(End::EndIf);
}

void InstructionSelector::selectBlock(Block block) {
  for (const Op id : body.ops(block).drop_back()) selectOp(body[id]);
  const OpRef terminator = body.terminator(block);
  if (terminator.is(ll::Br)) passArguments(terminator);
  if (terminator.is(ll::Return) && !terminator.operands().empty())
    fail(terminator, "gives a value, which no kernel or shader may on {}", chip.name);
}

void InstructionSelector::passArguments(OpRef branch) {
  const Block target = branch.successors()[0].block;
  for (const auto [argument, passed] : llvm::zip(body.arguments(target), branch.operands())) {
    if (cfg.predecessors(target).size() == 1) {
      ranges[argument] = ranges[passed];
      continue;
    }
    const auto [known, isNew] = incoming.try_emplace(argument, words(passed));
    if (isNew) {
      for (Operand& variable : known->second) variable = builder.newVariable();
      define(argument, known->second);
    }
    for (const auto [variable, value] : llvm::zip(known->second, words(passed))) builder.assign(variable, value);
  }
}

void InstructionSelector::selectOp(OpRef op) {
  if (op.is(ll::Store)) return selectStore(op);
  if (op.is(ll::Fence))
    return builder.append({.kind = Instruction::Kind::Fence, .effect = Instruction::Effect::Writes});
  const Words result = selectValue(op);
  if (op.resultType()) define(op.result(), result);
}

Words InstructionSelector::selectConstant(OpRef op) {
  const unsigned count = wordCount(op.resultType(), op.location());
  if (!op.is(ll::Constant)) return Words(count, op.is(ll::Zero) ? Operand::literal(0) : Operand());
  Words result;
  if (const std::optional<APInt> scalar = ll::constantBits(body, op.result()))
    appendLiterals(*scalar, result);
  else
    appendLiterals(ll::imageOf(op, layout), 0, op.resultType(), layout, result);
  return result;
}

/// Reads or replaces a lane of a vector, or a member of an aggregate.
Words InstructionSelector::selectMember(OpRef op) {
  Type type = op.operandType(0);
  SmallVector<int64_t, 2> position;
  if (isVector(type))
    position = {static_cast<int64_t>(ll::constantBits(body, op.operands().back()).value_or(APInt()).getZExtValue())};
  else
    llvm::append_range(position, op.attr("position").bytesAs<int64_t>());
  size_t first = 0;
  for (const int64_t index : position) {
    for (const Type field : type.is(ll::Struct) ? ll::structFields(type).take_front(index) : ArrayRef<Type>())
      first += wordCount(field, op.location());
    if (!type.is(ll::Struct)) first += index * wordCount(elementType(type), op.location());
    type = type.is(ll::Struct) ? ll::memberType(type, index) : elementType(type);
  }
  Words whole = words(op.operand(0));
  if (op.is(ll::ExtractElement) || op.is(ll::ExtractValue))
    return Words(ArrayRef(whole).slice(first, wordCount(type, op.location())));
  llvm::copy(words(op.operand(1)), whole.begin() + first);
  return whole;
}

Words InstructionSelector::selectValue(OpRef op) {
  switch (op.opcode()) {
  case ll::Constant:
  case ll::Zero:
  case ll::Undef:
  case ll::Poison: return selectConstant(op);
  case ll::ExtractElement:
  case ll::InsertElement:
  case ll::ExtractValue:
  case ll::InsertValue: return selectMember(op);
  case ll::Bitcast: return words(op.operand(0));
  case ll::AddrSpaceCast: return {castSpace(operand(op, 0), ll::addressSpace(op.operandType(0)), op.resultType())};
  case ll::Freeze:
  case ll::Select: {
    Words result = words(op.operands().back());
    const Words chosen = words(op.operand(op.is(ll::Select) ? 1 : 0));
    for (const auto [each, other] : llvm::zip(result, chosen))
      each = op.is(ll::Select) ? choose(operand(op, 0), other, each, op.resultType() == types::f32)
             : each            ? each
                               : Operand::literal(0);
    return result;
  }
  case ll::Trunc:
  case ll::ZExt:
  case ll::SExt: {
    // Both types have the same number of words.
    Words result = words(op.operand(0));
    const unsigned topBits = bitWidth(op.operandType(0)) - 32 * (result.size() - 1);
    if (op.resultType() == types::i1) return {lowestBit(result[0])};
    if (!op.is(ll::Trunc) && !(op.is(ll::SExt) && op.operandType(0) == types::i1))
      result.back() = extend(result.back(), topBits, op.is(ll::SExt));
    return result;
  }
  case ll::AddressOf: return {addressOfGlobal(op)};
  case ll::Alloca: return {castSpace(Operand::literal(privateMemory.addressOf(op)), space::Private, op.resultType())};
  case ll::Gep: return {sum(addIndices(split(operand(op, 0)), op, 1))};
  case ll::Load: return selectLoad(op);
  case ll::AtomicRmw:
  case ll::CmpXchg: return selectAtomic(op);
  case ll::CallIntrinsic: return selectIntrinsic(ll::CallIntrinsicOp(op));
  case ll::Call: rejectCall(op);
  default: break;
  }
  for (const auto family :
       {&InstructionSelector::selectInteger, &InstructionSelector::selectFloat, &InstructionSelector::selectConversion})
    if (const Operand result = (this->*family)(op)) return {result};
  module.target.reject(op);
}

void InstructionSelector::rejectCall(OpRef call) const {
  const Attr name = calleeName(call);
  if (!name) fail(call, "calls through a pointer, but {} has no calls", chip.name);
  const OpRef callee = module.symbols.find(name);
  if (!callee.is(ll::Func) || callee.region().empty())
    fail(call, "calls '{}', which neither the module nor libclc defines for {}", name.bytes(), chip.name);
  fail(call, "calls '{}', but {} has no calls, and it cannot be inlined: it is recursive, variadic or too large",
       name.bytes(), chip.name);
}

} // namespace skerry::r600::codegen
