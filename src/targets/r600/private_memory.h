// Stack slots that the optimiser has left become arrays of registers, since the chips have no memory for a stack.
#pragma once

#include "dialects/llvm/data_layout.h"
#include "ir/dominance.h"
#include "targets/r600/builder.h"

namespace skerry::r600::codegen {

/// A number that is known at run time, which may be none, plus one that is known now.
struct Place {
  Operand base = {};
  int32_t offset = 0;
};

class PrivateMemory {
public:
  PrivateMemory(MachineBuilder& builder, const Cfg& cfg, const ll::DataLayout& layout);

  uint32_t addressOf(OpRef alloca) const { return addresses.lookup(alloca.result()); }
  // `word` is the pointer, counted in words.
  Operand read(Value pointer, Place word);
  void write(Value pointer, Place word, Operand value);

private:
  /// The slots that one range of addresses holds. Its words go round `arrayCount` arrays: one, or one in each channel.
  struct Area {
    OpRef firstSlot;
    uint64_t bytes = 0;
    unsigned firstArray = 0, arrayCount = 1;
  };

  bool needsOneArea(RegionRef region) const;
  void placeInRegisters(Area& area);
  const Area* areaOf(Value pointer) const;
  Operand access(unsigned array, Place row, std::optional<Operand> written);

  MachineBuilder& builder;
  /// For each pointer, the index of the slot that it points into, or a label.
  IdMap<Value, uint32_t> origins;
  SmallVector<Area, 2> areas;
  DenseMap<uint32_t, unsigned> areaByOrigin;
  DenseMap<Value, uint32_t> addresses;
  std::array<uint64_t, channelCount> rowsTaken = {};
};

} // namespace skerry::r600::codegen
