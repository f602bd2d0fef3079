// Finds data races by remembering, for each piece of memory, its last write and two of its reads.
#pragma once

#include "run/cpu/happens_before.h"

#include <atomic>
#include <bit>
#include <cstring>

namespace skerry::cpu {

/// memcpy, without a call for the usual sizes.
inline void copySmall(void* to, const void* from, size_t size) {
  if (size == 4)
    std::memcpy(to, from, 4);
  else if (size == 8)
    std::memcpy(to, from, 8);
  else if (size == 2)
    std::memcpy(to, from, 2);
  else if (size == 1)
    std::memcpy(to, from, 1);
  else
    std::memcpy(to, from, size);
}

/// Whom an access cannot race with. Volatile accesses count as atomic, as they do in PTX.
enum class Atomicity : uint8_t { None, WithinGroup, WithinDevice };

struct Stamp {
  ThreadId thread = 0;
  Time time = 0;
  uint32_t site : 27 = 0;
  uint32_t atomicity : 2 = 0;
  uint32_t isSet : 1 = 0;
  /// Several threads stored this same value, so none of them races with a later read.
  uint32_t isRepeated : 1 = 0;
  /// A compare-and-swap races with no read: its loop starts with a plain one, whose value it then checks.
  uint32_t compares : 1 = 0;
};

/// Holds one page at a time, and keeps it while a warp's lanes stay in it.
class PageLock {
public:
  PageLock() = default;
  PageLock(const PageLock&) = delete;
  PageLock& operator=(const PageLock&) = delete;
  ~PageLock() { release(); }

  void hold(std::atomic<bool>& flag) {
    if (held == &flag) return;
    release();
    for (held = &flag; flag.exchange(true, std::memory_order_acquire);) wait();
  }

private:
  void release() {
    if (held) held->store(false, std::memory_order_release);
  }
  void wait() const;

  std::atomic<bool>* held = nullptr;
};

/// The thread that makes an access, and what is ordered before it.
struct Accessor {
  Stamp stamp;
  /// Up to its work-group's and its warp's last barriers.
  History group, warp;
  const Knowledge *groupKnowledge, *ownKnowledge;
  bool isInTileProgram;
  PageLock lock;

  bool followsPlainly(const Stamp& earlier) const {
    return earlier.isSet == 0 || group.has(earlier.thread, earlier.time) || earlier.thread == stamp.thread ||
           warp.has(earlier.thread, earlier.time);
  }
};

struct Race {
  explicit operator bool() const { return earlier != nullptr; }

  /// Null if there is none. It lasts while the accessor holds its page.
  const Stamp* earlier = nullptr;
  uint64_t offset : 63 = 0;
  uint64_t earlierWrote : 1 = 0;
};

class RaceDetector {
public:
  /// For global memory, host threads may call at once. Shared memory passes from one work-group to the next, and what
  /// the earlier ones did there is ignored.
  enum class Memory : uint8_t { Global, Shared };
  RaceDetector(size_t bytes, Memory memory) : pages(bytes / pageBytes + 1), memory(memory) {}

  [[gnu::always_inline]] Race read(Accessor& by, size_t offset, size_t size) {
    return forEachUnit(
        by, offset, size, false, [&](Page& page, size_t unit, size_t at) __attribute__((always_inline)) -> Race {
          if (page.writes && (page.writes[unit].isRepeated | page.writes[unit].compares) == 0 &&
              races(by, page.writes[unit]))
            return {&page.writes[unit], at, 1};
          Stamp& oldest = page.reads[2 * unit];
          (isStale(by, oldest) || by.followsPlainly(oldest) ? oldest : page.reads[2 * unit + 1]) = by.stamp;
          return {};
        });
  }

  /// Also copies `value` to `target`, the memory itself: whether that changes it decides whether two writes race.
  [[gnu::always_inline]] Race write(Accessor& by, size_t offset, size_t size, char* target, const char* value) {
    return forEachUnit(by, offset, size, true,
                       [&](Page& page, size_t unit, size_t at) __attribute__((always_inline)) -> Race {
                         const size_t bytes = size_t(1) << page.unitLog, skip = at - offset;
                         Stamp& last = page.writes[unit];
                         if (races(by, last)) {
                           if (std::memcmp(target + skip, value + skip, bytes) != 0) return {&last, at, 1};
                           last.isRepeated = 1;
                           return {};
                         }
                         for (size_t i = 2 * unit; page.reads && i < 2 * unit + 2; ++i)
                           if (races(by, page.reads[i]) && !mayOverwrite(by, page.reads[i]))
                             return {&page.reads[i], at, 0};
                         last = by.stamp;
                         copySmall(target + skip, value + skip, bytes);
                         return {};
                       });
  }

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
  [[gnu::always_inline]] Race forEachUnit(Accessor& by, size_t offset, size_t size, bool writing, Visit visit) {
    const auto unitLog = static_cast<unsigned>(std::countr_zero(offset | size));
    for (const size_t end = offset + size; offset < end;) {
      Page& page = pages[offset / pageBytes];
      if (memory == Memory::Global) by.lock.hold(page.locked);
      if (unitLog < page.unitLog || !(writing ? page.writes : page.reads)) prepare(page, unitLog, writing);
      if (const Race race = visit(page, offset % pageBytes >> page.unitLog, offset)) return race;
      offset += size_t(1) << page.unitLog;
    }
    return {};
  }
  static void prepare(Page& page, unsigned unitLog, bool writing);
  static void refine(Page& page, unsigned unitLog);
  bool isStale(const Accessor& by, const Stamp& earlier) const {
    return memory == Memory::Shared && earlier.thread - by.group.first >= by.group.count;
  }
  [[gnu::always_inline]] bool races(const Accessor& by, const Stamp& earlier) const {
    constexpr auto everywhere = static_cast<unsigned>(Atomicity::WithinDevice);
    if (by.followsPlainly(earlier) || isStale(by, earlier)) return false;
    return (earlier.atomicity != everywhere || by.stamp.atomicity != everywhere) && isUnordered(by, earlier);
  }
  bool mayOverwrite(const Accessor& by, const Stamp& read) const;
  bool isUnordered(const Accessor& by, const Stamp& earlier) const;

  std::vector<Page> pages;
  Memory memory;
};

} // namespace skerry::cpu
