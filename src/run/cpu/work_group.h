// A work-group's warps, shared memory and barriers. A host thread runs one for a while, and then reuses it.
#pragma once

#include "run/cpu/warp.h"

namespace skerry::cpu {

/// One warp's arrival at a barrier.
struct Arrival {
  enum class Reduction : uint8_t { None, Count, All, Any };

  Word barrier = 0;
  /// The threads that the barrier waits for; 0 for the whole work-group.
  Word threadCount = 0;
  bool waits = true;
  /// Every thread of the work-group must arrive at this same instruction.
  bool sameInstruction = false;
  /// What output 0 gets of the threads' votes, of which `votes` has this warp's.
  Reduction reduction = Reduction::None;
  LaneMask votes = 0;
};

/// The state of a PTX mbarrier, which is opaque in shared memory.
struct MemoryBarrier {
  int64_t expected = 0, pending = 0, transferBytes = 0;
  Word phase = 0;
  /// What the current phase has gathered, and what the last complete one did.
  Knowledge gathering, completed;
};

class WorkGroup {
public:
  enum class Status : uint8_t {
    Running,
    Finished,
    Waiting, ///< It has polled memory for long, and changed none.
    Stuck,   ///< The same, and it has come back to an earlier state: only others can end that.
  };

  explicit WorkGroup(Device& device);
  void start(uint32_t groupIndex);
  /// Gives each warp that can run a slice. Throws if none can.
  Status runRound();
  /// Memory may have changed, so what it showed of being stuck no longer counts.
  void forgetStates() { samples = 0; }
  /// Throws an Error that says where its first thread that can run is.
  [[noreturn]] void faultWhereRunning(std::string_view message) const;

  /// Returns whether the lanes go on at once.
  bool arrive(Exchange& exchange, const Arrival& arrival);
  void warpExited();
  /// `lane` of `warp` waits for the thread with that index in the work-group, which will never come.
  [[noreturn]] void faultMissingThread(const Warp& warp, unsigned lane, uint32_t missing) const;

  /// It only has to go forwards, so that waiting loops end.
  Word readClock() { return cycles += 1000; }

  Time tick();
  /// All that the thread has done or seen done.
  Knowledge release(Warp& warp, LaneMask lanes);
  void acquire(Warp& warp, LaneMask lanes, const Knowledge& released);
  /// Orders the accesses of some lanes of one warp.
  void synchronise(Warp& warp, LaneMask lanes);

  Device& device;
  uint32_t index = 0;
  Dimensions position = {};
  /// Its threads, up to their last barrier.
  History everyone;
  Time time = 0;
  /// What all its threads know.
  Knowledge knowledge;

  std::vector<char> shared, sharedState;
  RaceDetector sharedRaces;
  Releases sharedReleases;
  DenseMap<Word, MemoryBarrier> memoryBarriers;
  /// By site: in a tile program, the faults that count only if the value that they spoil is used.
  std::map<uint32_t, Error> deferredFaults;
  /// A value from each thread, during one of OpenCL's work-group functions.
  std::vector<Cell> gathered;

  /// Counts its writes to shared and global memory, except for atomics that leave a value as it was.
  uint64_t changes = 0;
  bool polled = false;
  /// What its clock reads.
  Word cycles = 0;

private:
  struct Barrier {
    void reset() {
      arrivals.clear();
      released = {};
    }

    std::vector<std::pair<Exchange, Arrival>> arrivals;
    Knowledge released;
  };

  void completeIfReady(Barrier& barrier);
  void checkWholeGroupArrived(const Barrier& barrier) const;
  void synchroniseEveryone();
  [[noreturn]] void faultDeadlock() const;
  void lookForRace();
  Status judgeIdleRound();

  std::deque<Warp> warps;
  unsigned liveWarps = 0;
  /// Lanes that spin on one address all learn the same.
  struct {
    Knowledge own, gained, sum;
  } lastAcquire;
  std::array<Barrier, 16> barriers;
  uint64_t idleRounds = 0, samples = 0, savedState = 0;
};

} // namespace skerry::cpu
