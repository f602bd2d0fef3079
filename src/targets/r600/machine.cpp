#include "targets/r600/machine.h"

#include "support/format.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry::r600::codegen {
namespace {

using enum AluOp;

constexpr Comparison comparisons[] = {
    {SETE_INT, PRED_SETE_INT, SETNE_INT, false},
    {SETNE_INT, PRED_SETNE_INT, SETE_INT, false},
    {SETGT_INT, PRED_SETGT_INT, SETGE_INT, true},
    {SETGE_INT, PRED_SETGE_INT, SETGT_INT, true},
    {SETGT_UINT, PRED_SETGT_UINT, SETGE_UINT, true},
    {SETGE_UINT, PRED_SETGE_UINT, SETGT_UINT, true},
    {SETE_DX10, PRED_SETE, SETNE_DX10, false},
    {SETNE_DX10, PRED_SETNE, SETE_DX10, false},
    {SETGT_DX10, PRED_SETGT, NOP, false},
    {SETGE_DX10, PRED_SETGE, NOP, false},
};

constexpr std::string_view slotNames = "xyzwt";

class Printer {
public:
  explicit Printer(const MachineFunction& function) : function(function) {}
  std::string print();

private:
  std::string ofVariable(Variable variable) const;
  std::string ofUnmodified(Operand operand) const;
  std::string ofOperands(ArrayRef<Operand> operands) const;
  void printLine(std::string_view prefix, ArrayRef<Operand> results, std::string_view name, ArrayRef<Operand> sources);
  void printInstruction(const Instruction& instruction);
  void printClause(const Clause& clause);

  const MachineFunction& function;
  std::string text;
};

std::string Printer::ofVariable(Variable variable) const {
  const MachineFunction::VariableFacts facts = function[variable];
  std::string name = facts.reg != noRegister ? format("T{}", unsigned(facts.reg))
                     : facts.group           ? format("%{}@g{}", variable.index, facts.group.index)
                                             : format("%{}", variable.index);
  return facts.channel == anyChannel ? name : format("{}.{}", name, slotNames[facts.channel]);
}

std::string Printer::ofUnmodified(Operand operand) const {
  const uint32_t value = operand.value;
  switch (operand.kind) {
  case Operand::Kind::None: return "_";
  case Operand::Kind::Variable: return ofVariable(operand.variable());
  case Operand::Kind::Literal: return value < 4096 ? format("{}", value) : format("{:#x}", value);
  case Operand::Kind::Table: return format("tables+{}", value);
  case Operand::Kind::Uniform:
    return format("CB{}[{}].{}", value / Operand::bufferWords, value % Operand::bufferWords / channelCount,
                  slotNames[value % channelCount]);
  case Operand::Kind::Special: return value == select::QueueAPop ? "OQAP" : format("select{}", value);
  case Operand::Kind::Element: return format("array{}[{}]", operand.array(), value % Operand::arrayWords);
  case Operand::Kind::IndexedElement: return format("array{}[AR+{}]", operand.array(), value % Operand::arrayWords);
  case Operand::Kind::Forwarded: return value == transSlot ? "PS" : format("PV.{}", slotNames[value]);
  }
  return {};
}

std::string Printer::ofOperands(ArrayRef<Operand> operands) const {
  const auto ofOperand = [&](Operand operand) {
    const std::string_view bar = operand.isAbsolute ? "|" : "";
    return format("{}{}{}{}", operand.isNegated ? "-" : "", bar, ofUnmodified(operand), bar);
  };
  return llvm::join(llvm::map_range(operands, ofOperand), ", ");
}

void Printer::printLine(std::string_view prefix, ArrayRef<Operand> results, std::string_view name,
                        ArrayRef<Operand> sources) {
  text += format("  {}{}{}{}{}{}\n", prefix, ofOperands(results), results.empty() ? "" : " = ", name,
                 sources.empty() ? "" : " ", ofOperands(sources));
}

void Printer::printInstruction(const Instruction& instruction) {
  constexpr std::string_view selectors[] = {"", "at", "if", "unless"};
  const Transfer& transfer = instruction.transfer;
  const auto withResource = [&](std::string_view name) {
    return format("{} #{}+{}", name, unsigned(transfer.resource), transfer.offset);
  };
  const std::string names[] = {std::string(info(instruction.op).name),
                               withResource(info(transfer.fetch).name),
                               withResource(info(transfer.write).name),
                               withResource("EXPORT"),
                               "undefined",
                               "fence"};
  const std::string prefix = instruction.selector == Instruction::Selector::None
                                 ? ""
                                 : format("({} {}) ", selectors[static_cast<size_t>(instruction.selector)],
                                          ofUnmodified(instruction.sources.back()));
  printLine(prefix, instruction.results, names[static_cast<size_t>(instruction.kind)], instruction.aluSources());
}

void Printer::printClause(const Clause& clause) {
  if (clause.kind == Clause::Kind::Alu) text += format(" ALU clause of {} slots\n", clause.slots);
  if (clause.kind == Clause::Kind::Fetch) text += " fetch clause\n";
  for (const Instruction& instruction : clause.instructions) printInstruction(instruction);
  bool startsBundle = true;
  for (const Operation& operation : clause.operations) {
    const std::string prefix =
        format("{} {}: {}", startsBundle ? '*' : ' ', slotNames[operation.isTrans ? transSlot : operation.channel],
               operation.guard == Operation::Guard::None ? "" : "(predicated) ");
    printLine(prefix, ArrayRef(&operation.result, operation.result ? 1 : 0), info(operation.op).name,
              operation.usedSources());
    startsBundle = operation.endsBundle;
  }
}

std::string Printer::print() {
  constexpr std::string_view ends[] = {"if", "else", "end if", "break", "loop", "end loop", "return"};
  text = format("function {}\n", function.name);
  for (const auto [number, control] : llvm::enumerate(function.control)) {
    text += format("{}: {}", number, info(control.op).name);
    text += control.clause ? "\n" : format(" to {}, pop {}\n", control.target, unsigned(control.pops));
    if (control.clause) printClause(*control.clause);
  }
  if (!function.control.empty()) return std::move(text);
  for (const MachineBlock& block : function.blocks) {
    if (block.clauses.empty())
      for (const Instruction& instruction : block.instructions) printInstruction(instruction);
    for (const Clause& clause : block.clauses) printClause(clause);
    text += format("{}\n", ends[static_cast<size_t>(block.end)]);
  }
  return std::move(text);
}

} // namespace

std::optional<unsigned> Operand::inlineSelect() const {
  switch (value) {
  case 0: return select::Zero;
  case 1: return select::OneInt;
  case ~0U: return select::MinusOneInt;
  case std::bit_cast<uint32_t>(1.0F): return select::OneFloat;
  case std::bit_cast<uint32_t>(0.5F): return select::Half;
  default: return std::nullopt;
  }
}

Instruction Instruction::alu(AluOp op, Operand result, ArrayRef<Operand> sources) {
  Instruction instruction{.op = op};
  if (result) instruction.results.push_back(result);
  instruction.sources.assign(sources.begin(), sources.end());
  return instruction;
}

const Comparison* comparisonOf(AluOp op) {
  const Comparison* found =
      llvm::find_if(comparisons, [&](const Comparison& row) { return row.mask == op || row.predicate == op; });
  return found == std::end(comparisons) ? nullptr : found;
}

std::string toText(const MachineFunction& function) { return Printer(function).print(); }

} // namespace skerry::r600::codegen
