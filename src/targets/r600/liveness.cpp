// Which variables a thread may still read when it enters each block.
#include "ir/diagnostics.h"
#include "targets/r600/passes.h"

namespace skerry::r600::codegen {
namespace {

using End = MachineBlock::End;

/// Coalescing may still make two variables one, so this is more than the registers hold. It keeps the work linear.
constexpr size_t mostAlive = 2 * usableRegisters * channelCount;

void linkBlocks(std::vector<MachineBlock>& blocks) {
  SmallVector<uint32_t, 8> open, breaks, firstBreaks;
  for (uint32_t number = 0; number < blocks.size(); ++number) {
    MachineBlock& block = blocks[number];
    const uint32_t next = number + 1;
    block.successors.clear();
    if (block.end == End::If || block.end == End::EndIf || block.end == End::Loop) block.successors.push_back(next);
    if (block.end == End::Else || block.end == End::EndIf || block.end == End::Break)
      blocks[open.pop_back_val()].successors.push_back(next);
    if (block.end == End::Break) breaks.push_back(number);
    if (block.end == End::Loop) firstBreaks.push_back(breaks.size());
    if (block.end == End::EndLoop) {
      block.successors.push_back(open.pop_back_val() + 1);
      for (const size_t first = firstBreaks.pop_back_val(); breaks.size() > first;)
        blocks[breaks.pop_back_val()].successors.push_back(next);
    }
    if (block.end == End::If || block.end == End::Else || block.end == End::Loop) open.push_back(number);
  }
}

struct Access {
  Variable variable;
  /// Otherwise the block reads the value that it starts with.
  bool writes;
  uint32_t block;

  bool operator<(const Access& other) const {
    return std::tuple(variable, !writes, block) < std::tuple(other.variable, !other.writes, other.block);
  }
};

/// Of the variables that are alive between blocks: for each, its writes and then its reads.
std::vector<Access> listAccesses(const MachineFunction& function) {
  struct Marks {
    uint32_t lastWriter = ~0U, lastReader = ~0U;
  };
  IdMap<Variable, Marks> marks(function.variables.size());
  std::vector<Access> accesses;
  for (uint32_t number = 0; number < function.blocks.size(); ++number)
    for (const Instruction& instruction : function.blocks[number].instructions) {
      forEachVariable(instruction.sources, [&](Variable variable) {
        if (marks[variable].lastWriter != number && std::exchange(marks[variable].lastReader, number) != number)
          accesses.push_back({variable, false, number});
      });
      forEachVariable(instruction.results, [&](Variable variable) {
        if (std::exchange(marks[variable].lastWriter, number) != number) accesses.push_back({variable, true, number});
      });
    }
  std::erase_if(accesses, [&](const Access& access) { return marks[access.variable].lastReader == ~0U; });
  llvm::sort(accesses, std::less<>());
  return accesses;
}

} // namespace

void analyzeLiveness(MachineFunction& function) {
  std::vector<MachineBlock>& blocks = function.blocks;
  linkBlocks(blocks);
  std::vector<SmallVector<uint32_t, 2>> predecessors(blocks.size());
  for (const auto [number, block] : llvm::enumerate(blocks)) {
    block.liveIn.clear();
    for (const uint32_t successor : block.successors) predecessors[successor].push_back(number);
  }

  std::vector<Variable> written(blocks.size());
  SmallVector<uint32_t, 16> pending;
  for (const auto [variable, writes, start] : listAccesses(function)) {
    if (writes)
      written[start] = variable;
    else
      pending.push_back(start);
    while (!pending.empty()) {
      const uint32_t number = pending.pop_back_val();
      SmallVectorImpl<Variable>& liveIn = blocks[number].liveIn;
      if (!liveIn.empty() && liveIn.back() == variable) continue;
      liveIn.push_back(variable);
      if (liveIn.size() > mostAlive)
        fail(function.location, "'{}' runs out of registers: it keeps more than {} words at once, and {} has {}",
             function.name, mostAlive, function.chip.name, usableRegisters * channelCount);
      for (const uint32_t predecessor : predecessors[number])
        if (written[predecessor] != variable) pending.push_back(predecessor);
    }
  }
}

} // namespace skerry::r600::codegen
