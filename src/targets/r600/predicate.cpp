// A branch costs two clauses and as many bundles, however little is under it. So a short arm is run by all threads:
// what the others would miss is put back by a select, and a write to local memory is predicated.
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;
using End = MachineBlock::End;
using Selector = Instruction::Selector;

/// In slots: about what the clauses of a branch take the time of.
constexpr unsigned budget = 16;

class Predicator {
public:
  explicit Predicator(MachineFunction& function) : function(function), blocks(function.blocks) {}

  void run() {
    std::vector<MachineBlock> old = std::exchange(blocks, {});
    for (MachineBlock& next : old) {
      if (endsWith({End::If, End::EndIf}) && removeBranch(1, next)) continue;
      if (endsWith({End::If, End::Else, End::EndIf}) && removeBranch(2, next)) continue;
      if (endsWith({End::Else, End::EndIf})) hoistElse();
      if (endsWith({End::If, End::Break, End::EndLoop})) hoistLoopEnd(next);
      if (endsWith({End::EndIf}) || endsWith({End::Break})) branches.pop_back();
      if (next.end == End::If) branches.push_back(blocks.size());
      blocks.push_back(std::move(next));
    }
  }

private:
  bool endsWith(std::initializer_list<End> ends) const {
    return blocks.size() >= ends.size() &&
           std::ranges::equal(ArrayRef(blocks).take_back(ends.size()), ends, {}, &MachineBlock::end);
  }

  static bool isAmong(Operand result, ArrayRef<Variable> sorted) {
    return result.isVariable() && std::ranges::binary_search(sorted, result.variable());
  }

  unsigned costOf(const Instruction& instruction) const {
    if (instruction.kind == Instruction::Kind::Undefine) return 0;
    const auto isElement = [](Operand operand) { return operand.isElement(); };
    if (instruction.kind != Instruction::Kind::Alu || instruction.selector != Selector::None ||
        llvm::any_of(instruction.results, isElement) || instruction.results.size() > 1 ||
        (instruction.effect != Instruction::Effect::None && !isLocalWrite(instruction)))
      return budget + 1;
    const Slots slots = info(instruction.op).slots(function.chip.generation);
    return slots == Slots::Trans || slots == Slots::Four || isLocalWrite(instruction) ? 4 : 1;
  }

  unsigned costOf(const MachineBlock& block) const {
    unsigned total = 0;
    for (const Instruction& instruction : block.instructions)
      if ((total += costOf(instruction)) > budget) break;
    return total;
  }

  static bool isLocalWrite(const Instruction& instruction) {
    return instruction.has(AluInfo::Lds) && !instruction.has(AluInfo::Queues);
  }

  /// Appends the arm to `head`. The threads that do not take it keep the variables `preserved`.
  void flatten(MachineBlock& arm, MachineBlock& head, Operand mask, Selector taken, ArrayRef<Variable> preserved) {
    for (Instruction& instruction : arm.instructions) {
      if (isLocalWrite(instruction)) {
        instruction.selector = taken;
        instruction.sources.push_back(mask);
      }
      if (instruction.results.empty() || !isAmong(instruction.results[0], preserved)) {
        head.instructions.push_back(std::move(instruction));
        continue;
      }
      if (instruction.kind == Instruction::Kind::Undefine) continue;
      const Operand result = instruction.results[0];
      Operand value = instruction.sources[0];
      if (instruction.op != MOV || value.isModified() || value.isElement()) {
        value = instruction.results[0] = Operand::of(function.addVariable({.channel = function.channelOf(result)}));
        head.instructions.push_back(std::move(instruction));
      }
      head.instructions.push_back(taken == Selector::IfTrue
                                      ? Instruction::alu(CNDE_INT, result, {mask, result, value})
                                      : Instruction::alu(CNDE_INT, result, {mask, value, result}));
    }
  }

  /// Makes one block of an If, its `armCount` arms, which end the blocks so far, and the block that follows them.
  bool removeBranch(size_t armCount, MachineBlock& next) {
    const MutableArrayRef<MachineBlock> arms = MutableArrayRef(blocks).take_back(armCount);
    if (costOf(arms.front()) + (armCount == 2 ? costOf(arms.back()) : 0) > budget) return false;
    MachineBlock& head = blocks[branches.pop_back_val()];
    Instruction& test = head.instructions.back();
    const Operand mask = Operand::of(function.addVariable({}));
    test.op = comparisonOf(test.op)->mask;
    test.results = {mask};
    flatten(arms.front(), head, mask, Selector::IfTrue, armCount == 2 ? arms.back().liveIn : next.liveIn);
    if (armCount == 2) flatten(arms.back(), head, mask, Selector::IfFalse, next.liveIn);
    std::ranges::move(next.instructions, std::back_inserter(head.instructions));
    head.end = next.end;
    blocks.resize(blocks.size() - armCount);
    if (head.end == End::If) branches.push_back(blocks.size() - 1);
    return true;
  }

  /// Moves all of `arm` before the test that ends `head`, if that changes none of the variables `preserved`.
  bool hoist(MachineBlock& arm, MachineBlock& head, ArrayRef<Variable> preserved) const {
    const ArrayRef<Operand> tested = head.instructions.back().sources;
    const auto isHarmless = [&](const Instruction& instruction) {
      return !isLocalWrite(instruction) && !isAmong(instruction.results[0], preserved) &&
             llvm::none_of(tested, [&](Operand source) { return source.unmodified() == instruction.results[0]; });
    };
    if (costOf(arm) > budget / 2 || !llvm::all_of(arm.instructions, isHarmless)) return false;
    head.instructions.insert(head.instructions.end() - 1, arm.instructions.begin(), arm.instructions.end());
    arm.instructions.clear();
    return true;
  }

  void hoistElse() {
    if (!hoist(blocks.back(), blocks[branches.back()], blocks[branches.back() + 1].liveIn)) return;
    blocks.pop_back();
    blocks.back().end = End::EndIf;
  }

  /// A loop that ends in a test leaves copies on either side of it, which fit in the free slots before it.
  void hoistLoopEnd(const MachineBlock& after) {
    MachineBlock &head = blocks[blocks.size() - 3], &leaving = blocks[blocks.size() - 2], &staying = blocks.back();
    hoist(staying, head, hoist(leaving, head, staying.liveIn) ? after.liveIn : leaving.liveIn);
  }

  MachineFunction& function;
  std::vector<MachineBlock>& blocks;
  /// The blocks whose If has not ended yet.
  SmallVector<size_t, 8> branches;
};

} // namespace

void predicate(MachineFunction& function) {
  analyzeLiveness(function);
  Predicator(function).run();
  analyzeLiveness(function);
}

} // namespace skerry::r600::codegen
