// What an ALU clause may hold: slots, read ports, constants, and the state that passes from bundle to bundle.
#include "run/r600/rules.h"
#include "support/format.h"

#include <bitset>

namespace skerry::r600::sim {
namespace {

using namespace isa;

constexpr std::string_view slotNames = "XYZWT";

bool isConstant(const Operand& operand) {
  return operand.window() || (operand.select >= select::Zero && operand.select <= select::Literal);
}

/// The ports through which one bundle reads registers and constants.
class ReadPorts {
public:
  ReadPorts(const Program& program, const CfInstruction& clause) : program(program), clause(clause) {}

  void reserve(const AluInstruction& instruction) {
    const bool isTrans = instruction.slot == transSlot;
    const ArrayRef<ReadCycles> swizzles = isTrans ? ArrayRef(transReadCycles) : vectorReadCycles;
    if (instruction.bankSwizzle >= swizzles.size())
      program.refuse(instruction.address,
                     format("slot {} has no bank swizzle {}", slotNames[instruction.slot], instruction.bankSwizzle));
    const ArrayRef<Operand> sources = instruction.sources();
    const size_t constantCycles = isTrans ? llvm::count_if(sources, isConstant) : 0;
    if (constantCycles > 2) program.refuse(instruction.address, "slot T reads at most two constants");
    for (const auto [i, source] : llvm::enumerate(sources)) {
      const unsigned cycle = swizzles[instruction.bankSwizzle][i];
      if ((source.isGpr() || source.select == select::PreviousVector || source.select == select::PreviousScalar) &&
          cycle < constantCycles)
        program.refuse(instruction.address,
                       format("slot T reads a constant in cycle {}, and so cannot read source {} then", cycle, i));
      const bool repeatsFirst =
          !isTrans && i == 1 && portOf(source) == portOf(sources[0]) && source.channel == sources[0].channel;
      if (source.isGpr() && !repeatsFirst) reserveGpr(instruction, source, cycle);
      if (source.window()) reserveConstant(instruction, source);
    }
  }

private:
  using Port = std::pair<unsigned, bool>;
  static Port portOf(const Operand& operand) { return {operand.select, operand.isRelative}; }

  void reserveGpr(const AluInstruction& instruction, const Operand& source, unsigned cycle) {
    std::optional<Port>& port = gprs[cycle][source.channel];
    if (port && port != portOf(source))
      program.refuse(instruction.address, format("the read port of channel {} is taken by T{} in cycle {}",
                                                 slotNames[source.channel], port->first, cycle));
    port = portOf(source);
  }

  void reserveConstant(const AluInstruction& instruction, const Operand& source) {
    const bool readsHalves = program.chip().generation != Generation::R600;
    const std::array<unsigned, 3> place = {clause.windows[*source.window()].buffer, clause.constantIndex(source),
                                           readsHalves ? source.channel / 2U : source.channel};
    if (!llvm::is_contained(constants, place)) constants.push_back(place);
    if (constants.size() > (readsHalves ? 2 : 4))
      program.refuse(instruction.address, readsHalves ? "a bundle reads at most two halves (XY or ZW) of constants"
                                                      : "a bundle reads at most four constants");
  }

  const Program& program;
  const CfInstruction& clause;
  /// By cycle and channel.
  std::optional<Port> gprs[3][4];
  SmallVector<std::array<unsigned, 3>, 5> constants;
};

class ClauseChecker {
public:
  ClauseChecker(const Program& program, const CfInstruction& clause)
      : program(program), clause(clause), chip(program.chip()) {}

  void check() {
    for (const Bundle& bundle : clause.bundles) {
      checkSlots(bundle);
      ReadPorts ports(program, clause);
      for (const AluInstruction& instruction : bundle.instructions) {
        checkCompanions(instruction, bundle);
        checkModifiers(instruction);
        checkEffects(instruction, bundle);
        for (const Operand& source : instruction.sources()) checkSource(instruction, source);
        ports.reserve(instruction);
      }
      advance(bundle);
    }
    if (queued[0] + queued[1] > 0)
      program.refuse(clause.address, "the clause ends with a value on the LDS queue, which does not outlive it");
  }

private:
  void require(bool holds, const AluInstruction& instruction, std::string_view rule) const {
    if (!holds) program.refuse(instruction.address, rule);
  }

  void checkSlots(const Bundle& bundle) const {
    for (size_t i = 1; i < bundle.instructions.size(); ++i) {
      const AluInstruction& instruction = bundle.instructions[i];
      for (const AluInstruction& earlier : ArrayRef(bundle.instructions).take_front(i)) {
        if (earlier.slot == instruction.slot)
          program.refuse(instruction.address, format("slot {} of the bundle is taken", slotNames[instruction.slot]));
        require(!earlier.writes || !instruction.writes || earlier.destination != instruction.destination ||
                    (earlier.predication != instruction.predication && earlier.predication != Predication::Off &&
                     instruction.predication != Predication::Off),
                instruction, "the bundle writes this register twice");
      }
      require(bundle.instructions[i - 1].slot < instruction.slot, instruction,
              "a bundle's slots must be in the order X, Y, Z, W, T");
    }
  }

  /// For the instructions that take several slots.
  void checkCompanions(const AluInstruction& instruction, const Bundle& bundle) const {
    const AluInfo& row = info(instruction.op);
    const Slots slots = row.slots(chip.generation);
    const size_t needed = slots == Slots::Four ? 4 : slots == Slots::Trans && chip.isCayman() ? 3 : 0;
    const bool isRepeated = !row.has(AluInfo::Reduces) && instruction.op != AluOp::CUBE;
    for (size_t i = 0; i < needed; ++i) {
      const AluInstruction* other = i < bundle.instructions.size() ? &bundle.instructions[i] : nullptr;
      if (!other || other->slot != i || other->op != instruction.op ||
          (isRepeated && other->sources() != instruction.sources()))
        program.refuse(instruction.address, format("it must fill slots X to {}{}", slotNames[needed - 1],
                                                   isRepeated ? ", each with the same sources" : ""));
    }
    if (instruction.op == AluOp::MBCNT_32LO_ACCUM_PREV_INT)
      require(instruction.slot < 3 && &instruction != &bundle.instructions.back() &&
                  (&instruction + 1)->slot == instruction.slot + 1,
              instruction, "it adds the result of the next vector slot, which is empty");
  }

  void checkModifiers(const AluInstruction& instruction) const {
    const AluInfo& row = info(instruction.op);
    require(row.has(AluInfo::FloatOut) || (!instruction.clamps && instruction.outputModifier == 0), instruction,
            "only a float result can be scaled or clamped");
    require(row.has(AluInfo::Predicate) || (!instruction.updatesMask && !instruction.updatesPredicate), instruction,
            "only a PRED_SET instruction can update the mask or the predicate");
    require(instruction.predication != Predication::Reserved, instruction, "its predicate select is reserved");
    require(instruction.predication == Predication::Off || hasPredicate, instruction,
            "no earlier bundle of the clause sets the predicate");
  }

  void checkEffects(const AluInstruction& instruction, const Bundle& bundle) const {
    const AluInfo& row = info(instruction.op);
    const auto isOnly = [&](unsigned traits) {
      return (row.traits & traits) == 0 || llvm::none_of(bundle.instructions, [&](const AluInstruction& other) {
               return &other < &instruction && (info(other.op).traits & traits) != 0;
             });
    };
    require(isOnly(AluInfo::Predicate | AluInfo::Kill), instruction, "a bundle has at most one PRED_SET or KILL");
    require(isOnly(AluInfo::Lds), instruction, "a bundle has at most one LDS instruction");
    require(isOnly(AluInfo::SetsAddress), instruction, "a bundle sets AR at most once");
    require(instruction.op != AluOp::FMA || chip.has(Chip::Fma), instruction, "this chip has no FMA");
    require(!wroteIndexed || !chip.has(Chip::IndexedWriteBug) || instruction.op == AluOp::NOP, instruction,
            "on this chip the bundle after a write to an indexed register must hold only NOPs");
    require((!instruction.updatesMask && !row.has(AluInfo::Kill)) || &bundle == &clause.bundles.back(), instruction,
            "a bundle that kills pixels or updates the mask must end its clause");
    require(!row.has(AluInfo::Kill) || (program.entry.stage == Stage::Pixel && program.entry.killsPixels), instruction,
            "only a pixel shader whose configuration says so may kill");
    require((!row.has(AluInfo::Lds) && instruction.op != AluOp::GROUP_BARRIER) || program.entry.stage == Stage::Kernel,
            instruction, "only a kernel has local memory and barriers");
    if (instruction.op == AluOp::GROUP_BARRIER)
      require(bundle.instructions.size() == 1 && queued[0] + queued[1] == 0, instruction,
              "a barrier must be alone in its bundle, with the LDS queue empty");
    if (row.has(AluInfo::SetsAddress))
      require(chip.isCayman() ? instruction.destination.select == 0
                              : instruction.destination.channel == 0 || chip.hasCompute(),
              instruction, "Skerry knows no address register but AR.x");
    const auto isRelative = [](const Operand& operand) { return operand.isRelative; };
    if (llvm::any_of(instruction.sources(), isRelative) || (instruction.writes && instruction.destination.isRelative)) {
      require(instruction.indexMode == 0, instruction, "Skerry knows no index but AR.x");
      require(llvm::none_of(bundle.instructions,
                            [](const AluInstruction& other) { return info(other.op).has(AluInfo::SetsAddress); }),
              instruction, "AR cannot be used in a bundle that sets it");
      require(hasAddress, instruction, "no earlier bundle of the clause sets AR");
    }
    if (instruction.writes && instruction.destination.select < firstClauseTemporary)
      checkGpr(program, instruction.address, instruction.destination.select);
  }

  void checkSource(const AluInstruction& instruction, const Operand& source) const {
    require(!source.isRelative || source.isGpr(), instruction, "Skerry knows no indexed source but a register");
    if (source.select < firstClauseTemporary) return checkGpr(program, instruction.address, source.select);
    if (source.isGpr())
      return require(temporaries[temporaryOf(source)], instruction,
                     "it reads a clause temporary that the clause has not written");
    if (const std::optional<unsigned> window = source.window())
      return require(source.indexInWindow() < clause.windows[*window].lines * kcacheLineConstants, instruction,
                     "it reads a constant that the clause has not locked");
    switch (source.select) {
    case select::PreviousVector:
    case select::PreviousScalar:
      return require(forwarded[source.select == select::PreviousScalar ? transSlot : source.channel], instruction,
                     "the previous bundle of the clause leaves no result in that slot");
    case select::QueueA:
    case select::QueueAPop: return require(queued[0] > 0, instruction, "no earlier bundle has filled LDS queue A");
    case select::QueueB:
    case select::QueueBPop: return require(queued[1] > 0, instruction, "no earlier bundle has filled LDS queue B");
    default:
      require(isConstant(source) ||
                  (chip.hasCompute() && (source.select == select::WaveId || source.select == select::EngineId)),
              instruction, "Skerry does not know one of its sources");
    }
  }

  static unsigned temporaryOf(const Operand& gpr) { return (gpr.select - firstClauseTemporary) * 4 + gpr.channel; }

  void advance(const Bundle& bundle) {
    queued[0] -= bundle.reads(select::QueueAPop);
    queued[1] -= bundle.reads(select::QueueBPop);
    forwarded.reset();
    wroteIndexed = false;
    for (const AluInstruction& instruction : bundle.instructions) {
      const AluInfo& row = info(instruction.op);
      forwarded[instruction.slot] =
          row.sources > 0 && !row.has(AluInfo::Lds) && (!row.has(AluInfo::Reduces) || instruction.slot == 0);
      queued[0] += row.has(AluInfo::Queues);
      queued[1] += instruction.op == AluOp::LDS_READ2_RET;
      hasPredicate |= instruction.updatesPredicate;
      hasAddress |= row.has(AluInfo::SetsAddress);
      wroteIndexed |= instruction.writes && instruction.destination.isRelative;
      if (instruction.writes && instruction.destination.select >= firstClauseTemporary)
        temporaries.set(temporaryOf(instruction.destination));
    }
  }

  const Program& program;
  const CfInstruction& clause;
  const Chip& chip;

  // What the earlier bundles leave.
  std::bitset<5> forwarded;
  std::bitset<4 * (gprCount - firstClauseTemporary)> temporaries;
  std::array<unsigned, 2> queued = {};
  bool hasPredicate = false, hasAddress = false, wroteIndexed = false;
};

} // namespace

void checkAluClause(const Program& program, const CfInstruction& clause) { ClauseChecker(program, clause).check(); }

} // namespace skerry::r600::sim
