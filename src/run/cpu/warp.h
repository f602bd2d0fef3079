// The threads that run each instruction together.
//
// Each lane has a program counter of its own, and lanes at the same place form a path. The path that is deepest in
// calls, and then earliest in the code, runs first. Blocks are laid out so that this makes paths meet again as soon
// as they can. A path that waits or spins gives way to the others, as on chips since Volta.
#pragma once

#include "run/cpu/device.h"

namespace skerry::cpu {

class WorkGroup;
class Exchange;

// The faults that the work-group tells apart.
struct UndefinedUse : Error {
  using Error::Error;
};
struct DataRace : Error {
  using Error::Error;
};

/// What is known of each byte of shared and local memory: the mask of its uninitialised bits, or else one of two masks
/// that no bit-field leaves.
enum ByteState : char { Defined = 0, Uninitialised = '\xFF', Poison = 0x55, Unallocated = 0x59 };

/// A `cp.async` that has been read but not yet written.
struct PendingCopy {
  Word target;
  uint32_t size, site;
  uint32_t commitGroup;
  std::array<char, 16> data;
};

/// An argument of a printf that is sent in parts.
struct MessagePart {
  Word number = 0;
  std::string text;
};

struct Thread {
  void popStack(size_t top) {
    stack.resize(std::min(top, stack.size()));
    stackState.resize(stack.size());
  }

  Dimensions localId = {};
  /// Its local memory, whose size is the top of the stack.
  std::vector<char> stack, stackState;
  Knowledge knowledge;
  /// What its last fence released, for its next atomic write to pass on.
  Knowledge fenced;
  std::vector<PendingCopy> copies;
  uint32_t commitGroups = 0;
  std::vector<MessagePart> message;
};

struct Frame {
  const Function* function = nullptr;
  std::vector<Word> registers;
  Frame* caller = nullptr;
  /// In the caller; its outputs take the results.
  const Instruction* call = nullptr;
  LaneMask lanes = 0;
  unsigned depth = 0;
  std::array<uint32_t, mostLanes> stackTops = {};
};

/// An instruction at which lanes wait for each other. It is the start of the instruction's closure.
struct Collective {
  /// Does the work. Returns false if the lanes wait on, until someone calls `Warp::resume`.
  bool (*complete)(Exchange&, const Collective&) = nullptr;
  /// Lanes may meet at different instructions if those have the same name, unless it is `aligned`.
  std::string_view name;
  /// The first input says which lanes take part; without it, the whole warp does.
  bool hasMask = false;
  bool aligned = false;
};

class Warp {
public:
  Warp(WorkGroup& group, unsigned index);
  /// Puts every thread at the start of the kernel.
  void start();
  /// Runs until all lanes wait or have exited, or its time is up.
  void runSlice();
  bool canRun() const { return !ready.empty(); }

  Register operator[](Reg reg) const {
    const auto offset = static_cast<uint32_t>(reg);
    return {bases[offset / constantBit] + offset % constantBit, laneCount};
  }
  ThreadId threadId(unsigned lane) const { return firstThread + lane; }
  /// Within the work-group.
  uint32_t localIndex(unsigned lane) const { return index * laneCount + lane; }
  const Dimensions& localId(unsigned lane) const { return threads[lane].localId; }
  /// What a lane gets from a lane that does not take part.
  Cell undefinedAt(uint32_t site) const { return {0, device.program.checked ? lowBits(32) : 0, uninitialisedAt(site)}; }

  // Control flow, for the active lanes.
  void jump(uint32_t label);
  /// Sends some lanes to `label`; the others go on, and must jump next.
  void branchOff(LaneMask lanes, uint32_t label);
  void call(const Function& callee, const Instruction& instruction, ArrayRef<Reg> arguments, LaneMask lanes);
  void returnValues(ArrayRef<Reg> values);
  void exit();
  void skip(size_t instructions) { next += instructions; }
  /// Notes a read that another thread may change, so that a loop around it gives way sooner.
  void poll();
  /// Ends its slice here, so that the other warps run.
  void giveWay();

  /// The active lanes wait at a collective instruction.
  void arrive(const Instruction& instruction);
  void resume(LaneMask lanes);
  /// Where the lane waits or will run next; null if it has exited.
  const Instruction* positionOf(unsigned lane) const;
  /// Of all that decides what the warp does next, other than memory that it shares.
  uint64_t stateHash() const;

  /// Throws an Error at the site that names the thread.
  [[noreturn]] void fault(uint32_t site, unsigned lane, const std::string& message) const;
  Error errorAt(uint32_t site, unsigned lane, const std::string& message) const;
  /// `use` is what the value reaches: "a branch".
  [[noreturn]] void faultUndefined(uint32_t site, unsigned lane, Origin origin, std::string_view use) const;
  void requireDefined(Reg reg, const Instruction& user, std::string_view use) const {
    for (const unsigned lane : Lanes((*this)[reg].tainted() & active))
      faultUndefined(user.site, lane, (*this)[reg].get(lane).origin, use);
  }

  WorkGroup& group;
  Device& device;
  const unsigned index, laneCount;
  /// The lanes that have a thread, those that have not exited, those that run now, and those that wait.
  const LaneMask present;
  LaneMask live = 0, active = 0, waiting = 0;
  ThreadId firstThread = 0;
  /// Of the last time that all its lanes synchronised.
  Time syncTime = 0;
  /// AMD's mode in which a conversion that overflows gives the largest number.
  bool clampsOverflow = false;
  std::vector<Thread> threads;

private:
  friend class Exchange;

  struct Path {
    Frame* frame = nullptr;
    const Instruction* next = nullptr;
    LaneMask lanes = 0;
    /// It spins, so the others run before it.
    bool parked = false;
  };
  struct Waiter {
    Frame* frame = nullptr;
    const Instruction* at = nullptr;
    LaneMask members = 0;
  };

  void addPath(Path path);
  void takeBestPath();
  Frame& newFrame(const Function& function, LaneMask lanes);
  Register registerIn(Frame& owner, Reg reg) const;
  void completeCollectives();
  bool allHaveArrived(unsigned lane) const;

  /// The current frame's registers, and the constants.
  std::array<Word*, 2> bases = {};
  Frame* frame = nullptr;
  const Instruction* next = nullptr;
  SmallVector<Path, 4> ready;
  std::vector<Waiter> waiters;
  /// Waiting lanes whose collective is complete within the warp.
  LaneMask held = 0;
  std::vector<std::unique_ptr<Frame>> frames;
  std::vector<Frame*> spareFrames;
  int budget = 0;
  bool polled = false, isTimeUp = false;
  uint64_t changesAtStart = 0;
};

/// The lanes of one collective, each with the registers of the instruction that it waits at.
class Exchange {
public:
  Exchange(Warp& warp, LaneMask lanes) : warp(warp), lanes(lanes) {}

  unsigned firstLane() const { return std::countr_zero(lanes); }
  const Instruction& instruction(unsigned lane) const { return *warp.waiters[lane].at; }
  uint32_t site() const { return instruction(firstLane()).site; }

  Cell in(size_t i, unsigned lane) const {
    return warp.registerIn(*warp.waiters[lane].frame, instruction(lane).input(i)).get(lane);
  }
  /// The same, for an input that must not be undefined. `use` is as for `Warp::faultUndefined`.
  Word defined(size_t i, unsigned lane, std::string_view use) const;
  /// Does nothing if the lane's instruction has no such output.
  void out(size_t i, unsigned lane, Cell cell) const {
    if (i < instruction(lane).outputCount)
      warp.registerIn(*warp.waiters[lane].frame, instruction(lane).output(i)).set(lane, cell);
  }

  Warp& warp;
  LaneMask lanes;
};

} // namespace skerry::cpu
