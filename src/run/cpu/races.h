// Finds data races by remembering, for each piece of memory, its last write and two of its reads.
#pragma once

#include "run/cpu/happens_before.h"

#include <atomic>

namespace skerry::cpu {

/// Whom an access cannot race with. Volatile accesses count as atomic, as they do in PTX.
enum class Atomicity : uint8_t { None, WithinGroup, WithinDevice };

struct Stamp {
  ThreadId thread = 0;
  Time time = 0;
  uint32_t site : 28 = 0;
  uint32_t atomicity : 2 = 0;
  uint32_t isSet : 1 = 0;
  /// Several threads stored this same value, so none of them races with a later read.
  uint32_t isRepeated : 1 = 0;
};

/// The thread that makes an access, and what is ordered before it.
struct Accessor {
  Stamp stamp;
  /// Up to its work-group's and its warp's last barriers.
  History group, warp;
  const Knowledge *groupKnowledge, *ownKnowledge;

  bool followsPlainly(const Stamp& earlier) const {
    return earlier.isSet == 0 || group.has(earlier.thread, earlier.time) || earlier.thread == stamp.thread ||
           warp.has(earlier.thread, earlier.time);
  }
};

struct Race {
  Stamp earlier;
  bool earlierWrote = false;
  size_t offset = 0;
};

class RaceDetector {
public:
  /// For global memory, host threads may call at once. Shared memory passes from one work-group to the next, and what
  /// the earlier ones did there is ignored.
  enum class Memory : uint8_t { Global, Shared };
  RaceDetector(size_t bytes, Memory memory) : pages(bytes / pageBytes + 1), memory(memory) {}

  std::optional<Race> read(const Accessor& by, size_t offset, size_t size);
  /// Also copies `value` to `target`, the memory itself: whether that changes it decides whether two writes race.
  std::optional<Race> write(const Accessor& by, size_t offset, size_t size, char* target, const char* value);

private:
  static constexpr size_t pageBytes = 1024;

  /// Its records are as coarse as the accesses so far allow, and each array is made when it is first needed.
  struct Page {
    std::unique_ptr<Stamp[]> writes;
    std::unique_ptr<Stamp[]> reads; ///< Two for each unit: the oldest that may still race, and the latest.
    uint8_t unitLog = 4;
    std::atomic<bool> locked = false;
  };

  template <class Visit>
  std::optional<Race> forEachUnit(size_t offset, size_t size, bool writing, Visit visit);
  static void refine(Page& page, unsigned unitLog);
  bool races(const Accessor& by, const Stamp& earlier) const;

  std::vector<Page> pages;
  Memory memory;
};

} // namespace skerry::cpu
