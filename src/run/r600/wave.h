// A wavefront: its registers, masks and stack, and the instructions that it runs.
#pragma once

#include "run/r600/device.h"
#include "run/r600/run.h"

#include <deque>

namespace skerry::r600::sim {

/// It is safe on any decoded program, whether or not that keeps the rules.
class Wave {
public:
  enum class Status : uint8_t { Running, AtBarrier, Finished };

  Wave(Device& device, const Options& options);

  /// Takes on `count` consecutive items of the launch. `serial` numbers the wavefronts of the launch.
  void start(uint64_t first, unsigned count, uint64_t serial);
  /// Until it ends, reaches a barrier, or has had its turn.
  void run();

  /// The address of the barrier that it waits at.
  uint32_t place() const;
  std::string nameOf(unsigned lane) const;
  [[noreturn]] void fault(uint32_t address, unsigned lane, std::string_view why) const;
  [[noreturn]] void stop(std::string_view why) const;

  Status status = Status::Finished;

private:
  struct Frame {
    LaneMask active;
    bool isLoop = false;
    /// Those of the loop around this one.
    LaneMask broken = 0, continued = 0;
  };
  using Sources = std::array<const Lanes*, 3>;

  // wave.cpp
  void loadKernelIds();
  void loadShaderInputs();
  /// Returns the address of the next instruction.
  uint32_t runControl(const isa::CfInstruction& instruction);
  uint32_t leaveIteration(const isa::CfInstruction& instruction);
  uint32_t endIteration(const isa::CfInstruction& instruction);
  void push(const isa::CfInstruction& instruction, Frame frame);
  void pop(const isa::CfInstruction& instruction);
  const Frame& top(const isa::CfInstruction& instruction, bool isLoop) const;

  // wave_alu.cpp
  /// Stops after a barrier, and goes on from there when called again.
  void runAluClause(const isa::CfInstruction& clause);
  void runBundle(const isa::CfInstruction& clause, const isa::Bundle& bundle);
  const Lanes& read(const isa::CfInstruction& clause, const isa::Bundle& bundle, const isa::AluInstruction& instruction,
                    const isa::Operand& source, Lanes& scratch);
  uint32_t readConstant(const isa::CfInstruction& clause, uint32_t address, const isa::Operand& source) const;
  void combineSlots(const isa::AluInstruction& first, Lanes* results) const;
  void commit(const isa::AluInstruction& instruction, Lanes& result, LaneMask lanes);
  LaneMask lanesOf(const isa::AluInstruction& instruction, LaneMask truths) const;
  void runLds(const isa::AluInstruction& instruction, const Sources& sources);

  // wave_memory.cpp
  /// For the instruction at `address`: the bytes at `at`.
  char* access(const AddressSpace& space, uint32_t address, unsigned lane, uint64_t at, unsigned size,
               const char* verb) const {
    char* place = space.find(at, size);
    if (!place || ((at & (size - 1)) != 0 && options.checks)) refuseAccess(space, address, lane, at, size, verb);
    return place;
  }
  [[noreturn]] void refuseAccess(const AddressSpace& space, uint32_t address, unsigned lane, uint64_t at, unsigned size,
                                 const char* verb) const;
  void runFetch(const isa::Fetch& fetch);
  void fetchVertices(const isa::Fetch& fetch, MutableArrayRef<Vector> values) const;
  void fetchReturned(const isa::Fetch& fetch, MutableArrayRef<Vector> values) const;
  void fetchTexels(const isa::Fetch& fetch, const Image& image, MutableArrayRef<Vector> values) const;
  void runRat(const isa::CfInstruction& instruction);
  void runAtomic(const isa::CfInstruction& instruction, const AddressSpace& global, unsigned lane);
  void runExport(const isa::CfInstruction& instruction);
  Vector swizzled(unsigned gpr, isa::Swizzle swizzle, unsigned lane) const;
  template <class Map>
  const typename Map::mapped_type& bound(const Map& map, unsigned slot, uint32_t address, std::string_view kind) const {
    const auto found = map.find(slot);
    if (found == map.end()) program.refuse(address, format("no argument gives {} {}", kind, slot));
    return found->second;
  }

  Lanes& gpr(unsigned number, unsigned channel) { return registers[4 * number + channel]; }
  const Lanes& gpr(unsigned number, unsigned channel) const { return registers[4 * number + channel]; }

  Device& device;
  const isa::Program& program;
  const Options& options;

  uint64_t firstItem = 0;
  /// Which of the chip's wavefronts it is: 256 on each of two engines.
  unsigned hardwareId = 0;
  std::vector<Lanes> registers;
  uint32_t next = 0;
  /// `present` are the lanes that have an item. A killed pixel goes on, for its neighbours' gradients.
  LaneMask present = 0, active = 0, broken = 0, continued = 0, killed = 0;
  std::vector<Frame> stack;

  // The state of an ALU clause.
  size_t nextBundle = 0;
  LaneMask predicate = 0, activeAfterClause = 0;
  Lanes addressRegister = {};
  /// The results of each slot in this bundle and in the one before, which swap places.
  Lanes slotResults[2][5] = {};
  unsigned current = 0;
  std::array<std::deque<Lanes>, 2> queues;

  /// What each lane's last returning atomic found, and where in the return buffer it asked for that.
  Lanes returned = {}, returnSlots = {};
  LaneMask hasReturned = 0, awaitsReturn = 0;
};

} // namespace skerry::r600::sim
