// Gives each variable a register, by a linear scan of each channel. A thread that is masked out keeps its registers,
// so the order of the text is all that matters, but for what a loop carries round.
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

constexpr uint32_t never = ~0U;

class Allocator {
public:
  explicit Allocator(MachineFunction& function) : function(function), intervals(function.variables.size()) {}

  bool run() {
    findReads();
    findIntervals();
    function.registerCount = function.inputRegisters;
    for (const MachineFunction::Array& array : function.arrays)
      for (unsigned i = 0; i < array.length; ++i) occupy(array.first + i, array.channel, never);
    listGroups();
    for (unsigned input = 0; input < function.inputRegisters; ++input) assign(members[input], input);
    for (const Variable variable : byBegin) {
      if (function[variable].reg != noRegister) continue;
      const Group group = function[variable].group;
      const ArrayRef<Variable> together = group ? ArrayRef<Variable>(members[group.index]) : ArrayRef(variable);
      unsigned reg = 0;
      while (!llvm::all_of(together, [&](Variable member) { return isFree(reg, member); })) ++reg;
      assign(together, reg);
      if (function.registerCount > usableRegisters) return false;
    }
    return function.registerCount <= usableRegisters;
  }

private:
  /// Reads are at even times, and writes at odd ones.
  struct Interval {
    uint32_t begin = never, end = 0;
    bool isRead = false;
    /// The clauses that fetch next, after the fetch that first writes it.
    ArrayRef<Clause> laterFetches = {};
  };

  void findReads() {
    const auto note = [&](Variable variable) { intervals[variable].isRead = true; };
    for (const MachineBlock& block : function.blocks)
      for (const Clause& clause : block.clauses) {
        for (const Operation& operation : clause.operations) forEachVariable(operation.usedSources(), note);
        for (const Instruction& instruction : clause.instructions) forEachVariable(instruction.sources, note);
      }
  }

  void extend(Variable variable, uint32_t at) {
    Interval& interval = intervals[variable];
    if (interval.begin == never) byBegin.push_back(variable);
    interval.begin = std::min(interval.begin, at);
    interval.end = std::max(interval.end, at);
  }

  void noteStep(ArrayRef<Operand> results, ArrayRef<Operand> sources) {
    forEachVariable(sources, [&](Variable variable) { extend(variable, time); });
    forEachVariable(results, [&](Variable variable) { extend(variable, time + 1); });
  }

  void noteClause(Clause& clause, ArrayRef<Clause> later) {
    for (Operation& operation : clause.operations) {
      // A value that is only ever forwarded needs no register, unless the instruction cannot help writing it.
      if (operation.result.isVariable() && !intervals[operation.result.variable()].isRead &&
          !info(operation.op).isOp3())
        operation.result = {};
      noteStep(operation.result, operation.usedSources());
      if (operation.endsBundle) time += 2;
    }
    for (const Instruction& instruction : clause.instructions) {
      forEachVariable(instruction.results, [&](Variable variable) {
        if (intervals[variable].begin != never) return;
        intervals[variable].laterFetches =
            later.take_front(function.chip.fetchesPerClause() - 1).take_while([](const Clause& next) {
              return next.kind == Clause::Kind::Fetch;
            });
      });
      noteStep(instruction.results, instruction.sources);
      time += 2;
    }
  }

  void findIntervals() {
    for (MachineBlock& block : function.blocks) {
      for (const Variable variable : block.liveIn) extend(variable, time);
      for (const auto [number, clause] : llvm::enumerate(block.clauses))
        noteClause(clause, ArrayRef(block.clauses).drop_front(number + 1));
      if (block.end == MachineBlock::End::EndLoop)
        for (const Variable variable : function.blocks[block.successors[0]].liveIn) extend(variable, time);
      time += 2;
    }
  }

  void listGroups() {
    members.resize(function.inputRegisters + function.groupCount);
    for (const Variable variable : byBegin)
      if (const Group group = function[variable].group) members[group.index].push_back(variable);
  }

  bool isFree(unsigned reg, Variable variable) const {
    // A fetch that took its address from a register that its clause has written would have to start another.
    const auto readsIt = [&](const Clause& fetch) {
      const Operand address = fetch.instructions[0].sources[0];
      return address.isVariable() && function.registerOf(address) == reg;
    };
    const Interval& interval = intervals[variable];
    return reg >= freeFrom.size() || (freeFrom[reg][function[variable].channel] <= interval.begin &&
                                      llvm::none_of(interval.laterFetches, readsIt));
  }

  void occupy(unsigned reg, unsigned channel, uint32_t until) {
    if (reg >= freeFrom.size()) freeFrom.resize(reg + 1);
    freeFrom[reg][channel] = until;
    function.registerCount = std::max(function.registerCount, reg + 1);
  }

  void assign(ArrayRef<Variable> variables, unsigned reg) {
    for (const Variable variable : variables) {
      function[variable].reg = reg;
      occupy(reg, function[variable].channel, intervals[variable].end + 1);
    }
  }

  MachineFunction& function;
  IdMap<Variable, Interval> intervals;
  std::vector<Variable> byBegin;
  std::vector<SmallVector<Variable, channelCount>> members;
  SmallVector<std::array<uint32_t, channelCount>, 16> freeFrom;
  uint32_t time = 0;
};

} // namespace

bool allocateRegisters(MachineFunction& function) { return Allocator(function).run(); }

} // namespace skerry::r600::codegen
