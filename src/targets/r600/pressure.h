// How many registers of each channel hold a value, as the scheduler goes through a block.
#pragma once

#include "targets/r600/machine.h"

namespace skerry::r600::codegen {

class Pressure {
public:
  explicit Pressure(MachineFunction& function) : function(function), uses(function.variables.size()) {}

  void start(const MachineBlock& block) {
    ++blockNumber;
    loads = {};
    for (const MachineFunction::Array& array : function.arrays) loads[array.channel] += array.length;
    for (const uint32_t successor : block.successors)
      for (const Variable variable : function.blocks[successor].liveIn) use(variable).readsLeft = 1;
    for (const Instruction& instruction : block.instructions)
      forEachVariable(instruction.sources, [&](Variable variable) { ++use(variable).readsLeft; });
    for (const Variable variable : block.liveIn) noteWrite(variable);
  }

  unsigned total() const { return loads[0] + loads[1] + loads[2] + loads[3]; }

  /// Whether more would be alive after the instruction than before.
  bool growsBy(const Instruction& instruction) {
    int growth = 0;
    forEachVariable(instruction.results, [&](Variable variable) { growth += use(variable).isHeld ? 0 : 1; });
    forEachVariable(instruction.sources, [&](Variable variable) { growth -= use(variable).readsLeft == 1 ? 1 : 0; });
    return growth > 0;
  }

  /// Writes and their addresses can be nowhere but in X, so it comes last.
  uint8_t emptiestOf(unsigned channels) const {
    uint8_t best = anyChannel;
    const auto cost = [&](unsigned channel) { return loads[channel] + (channel == 0 ? 1 : 0); };
    for (uint8_t channel = 0; channel < channelCount; ++channel)
      if ((channels >> channel & 1) != 0 && (best == anyChannel || cost(channel) <= cost(best))) best = channel;
    return best;
  }

  void noteRead(Variable variable) {
    if (--use(variable).readsLeft == 0 && std::exchange(use(variable).isHeld, false))
      --loads[function[variable].channel];
  }

  /// Gives it one of the `channels`, if it has none yet.
  void noteWrite(Variable variable, unsigned channels = ~0U) {
    uint8_t& channel = function[variable].channel;
    if (channel == anyChannel) channel = emptiestOf(channels);
    if (use(variable).readsLeft != 0 && !std::exchange(use(variable).isHeld, true)) ++loads[channel];
  }

private:
  struct Use {
    /// One that outlives the block never gets to 0.
    uint32_t block = 0, readsLeft = 0;
    bool isHeld = false;
  };

  Use& use(Variable variable) {
    if (uses[variable].block != blockNumber) uses[variable] = {blockNumber};
    return uses[variable];
  }

  MachineFunction& function;
  IdMap<Variable, Use> uses;
  std::array<unsigned, channelCount> loads = {};
  uint32_t blockNumber = 0;
};

} // namespace skerry::r600::codegen
