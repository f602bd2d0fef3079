#include "targets/r600/builder.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;

constexpr uint32_t signBit = 1U << 31;

std::pair<uint64_t, uint64_t> keyOf(MachineBuilder::Definition definition) {
  const auto form = [](Operand operand) {
    return static_cast<uint64_t>(operand.kind) << 2 | uint64_t(operand.isNegated) << 1 | uint64_t(operand.isAbsolute);
  };
  const auto [op, a, b, c] = definition;
  const uint64_t forms = static_cast<uint64_t>(op) << 24 | form(a) << 16 | form(b) << 8 | form(c);
  return {uint64_t(a.value) << 32 | b.value, forms << 32 | c.value};
}

} // namespace

Operand negated(Operand operand) {
  if (operand.isLiteral()) return Operand::literal(operand.isNegated ? operand.value : operand.value ^ signBit);
  operand.isNegated = operand && !operand.isNegated;
  return operand;
}

Operand absolute(Operand operand) {
  if (operand.isLiteral()) return Operand::literal(operand.value & ~signBit);
  return operand ? Operand{operand.value, operand.kind, false, true} : operand;
}

Operand MachineBuilder::newVariable(unsigned activeBits, MachineFunction::VariableFacts given) {
  const Variable variable = function.addVariable(given);
  facts.grow(variable).activeBits = std::min(activeBits, 32U);
  return Operand::of(variable);
}

unsigned MachineBuilder::activeBits(Operand operand) const {
  if (operand.isLiteral()) return std::bit_width(operand.value);
  if (function.stage == Stage::Kernel && operand.isUniform() && !operand.isModified() &&
      operand.value / 3 == groupSizeWord / 3)
    return std::bit_width(largestGroup);
  return operand.isVariable() && !operand.isModified() ? facts[operand.variable()].activeBits : 32;
}

MachineBuilder::Definition MachineBuilder::definitionOf(Operand operand) const {
  if (!operand.isVariable() || operand.isModified() || facts[operand.variable()].block != function.blocks.size())
    return {};
  const Instruction& instruction = function.blocks.back().instructions[facts[operand.variable()].position];
  const auto source = [&](size_t i) { return i < instruction.sources.size() ? instruction.sources[i] : Operand(); };
  return {instruction.op, source(0), source(1), source(2)};
}

Operand MachineBuilder::alu(AluOp op, Operand a, Operand b, Operand c) {
  const AluInfo& about = info(op);
  std::array sources{a, b, c};
  const MutableArrayRef<Operand> used(sources.data(), about.sources);
  for (Operand& source : used)
    source = !source ? Operand::literal(0) : about.has(AluInfo::FloatIn) ? source : plain(source);
  // A literal comes last, and the order of the others does not hide that two ops are the same.
  const auto rank = [](Operand operand) { return std::tuple(operand.isLiteral(), operand.kind, operand.value); };
  if (about.has(AluInfo::Commutes) && rank(sources[1]) < rank(sources[0])) std::swap(sources[0], sources[1]);

  const Definition wanted{op, sources[0], sources[1], sources[2]};
  if (const Operand combined = combine(wanted)) return combined;
  if (const Operand known = computed.lookup(keyOf(wanted))) return known;
  const Operand result = newVariable(activeBitsOf(wanted));
  append(Instruction::alu(op, result, used));
  facts[result.variable()].block = function.blocks.size();
  facts[result.variable()].position = function.blocks.back().instructions.size() - 1;
  return computed[keyOf(wanted)] = result;
}

Operand MachineBuilder::plain(Operand operand) {
  if (!operand.isModified()) return operand;
  return operand.isLiteral() ? negated(operand.unmodified()) : alu(MOV, operand);
}

Operand MachineBuilder::inVariable(Operand operand) {
  return operand.isVariable() && !operand.isModified() ? operand : alu(MOV, operand);
}

void MachineBuilder::fitSources(Instruction& instruction) {
  const AluInfo& about = info(instruction.op);
  // A bundle reads two halves of constants.
  SmallVector<uint32_t, 2> halves;
  for (Operand& source : instruction.sources) {
    if (!source) source = Operand::literal(0);
    if (!about.has(AluInfo::FloatIn) || (about.isOp3() && source.isAbsolute)) source = plain(source);
    if (about.has(AluInfo::FloatIn) && (source == Operand::real(-1) || source == Operand::real(-0.5)))
      source = {source.value ^ signBit, Operand::Kind::Literal, true};
    if (!source.isUniform() || llvm::is_contained(halves, source.value / 2)) continue;
    if (halves.size() == 2)
      source = alu(MOV, source);
    else
      halves.push_back(source.value / 2);
  }
}

void MachineBuilder::append(Instruction instruction) {
  if (instruction.kind == Instruction::Kind::Alu) fitSources(instruction);
  function.blocks.back().instructions.push_back(std::move(instruction));
}

void MachineBuilder::assign(Operand variable, Operand value) {
  append(value ? Instruction::alu(MOV, variable, {value})
               : Instruction{.kind = Instruction::Kind::Undefine, .results = {variable}});
}

void MachineBuilder::branchOn(Operand mask, bool wantsOnes) {
  Definition test = definitionOf(mask);
  if (test.op == NOT_INT) {
    mask = test.a;
    test = definitionOf(mask);
    wantsOnes = !wantsOnes;
  }
  const Comparison* comparison = comparisonOf(test.op);
  if (!comparison || (!wantsOnes && comparison->opposite == NOP)) {
    test = {SETNE_INT, mask, Operand::literal(0)};
    comparison = comparisonOf(test.op);
  }
  if (!wantsOnes && comparison->oppositeSwaps) std::swap(test.a, test.b);
  if (!wantsOnes) comparison = comparisonOf(comparison->opposite);
  append(Instruction::alu(comparison->predicate, {}, {test.a, test.b}));
  endBlock(MachineBlock::End::If);
}

void MachineBuilder::endBlock(MachineBlock::End end) {
  function.blocks.back().end = end;
  function.blocks.emplace_back();
  computed.clear();
}

} // namespace skerry::r600::codegen
