#include "run/cpu/races.h"

#include <bit>
#include <cstring>
#include <thread>

namespace skerry::cpu {
namespace {

class SpinLock {
public:
  SpinLock(std::atomic<bool>& flag, bool needed) : flag(needed ? &flag : nullptr) {
    while (needed && flag.exchange(true, std::memory_order_acquire))
      for (unsigned spins = 0; flag.load(std::memory_order_relaxed); ++spins)
        if (spins > 200) std::this_thread::yield();
  }
  ~SpinLock() {
    if (flag) flag->store(false, std::memory_order_release);
  }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

private:
  std::atomic<bool>* flag;
};

} // namespace

void RaceDetector::refine(Page& page, unsigned unitLog) {
  const auto split = [&](std::unique_ptr<Stamp[]>& stamps, size_t perUnit) {
    if (!stamps) return;
    const size_t units = pageBytes >> unitLog;
    auto finer = std::make_unique<Stamp[]>(units * perUnit);
    for (size_t unit = 0; unit < units; ++unit)
      std::copy_n(&stamps[(unit >> (page.unitLog - unitLog)) * perUnit], perUnit, &finer[unit * perUnit]);
    stamps = std::move(finer);
  };
  split(page.writes, 1);
  split(page.reads, 2);
  page.unitLog = static_cast<uint8_t>(unitLog);
}

bool RaceDetector::races(const Accessor& by, const Stamp& earlier) const {
  if (by.followsPlainly(earlier)) return false;
  const bool sameGroup = earlier.thread - by.group.first < by.group.count;
  const auto needed = static_cast<unsigned>(sameGroup ? Atomicity::WithinGroup : Atomicity::WithinDevice);
  if (earlier.atomicity >= needed && by.stamp.atomicity >= needed) return false;
  if (!sameGroup && (memory == Memory::Shared || by.groupKnowledge->isUnbounded() || by.ownKnowledge->isUnbounded()))
    return false;
  return !by.groupKnowledge->has(earlier.thread, earlier.time) && !by.ownKnowledge->has(earlier.thread, earlier.time);
}

template <class Visit>
std::optional<Race> RaceDetector::forEachUnit(size_t offset, size_t size, bool writing, Visit visit) {
  const auto unitLog = static_cast<unsigned>(std::countr_zero(offset | size));
  for (const size_t end = offset + size; offset < end;) {
    Page& page = pages[offset / pageBytes];
    const SpinLock lock(page.locked, memory == Memory::Global);
    if (unitLog < page.unitLog) refine(page, unitLog);
    if (std::unique_ptr<Stamp[]>& stamps = writing ? page.writes : page.reads; !stamps)
      stamps = std::make_unique<Stamp[]>((writing ? pageBytes : 2 * pageBytes) >> page.unitLog);
    do {
      if (const std::optional<Race> race = visit(page, offset % pageBytes >> page.unitLog, offset)) return race;
      offset += size_t(1) << page.unitLog;
    } while (offset < end && offset % pageBytes != 0);
  }
  return std::nullopt;
}

std::optional<Race> RaceDetector::read(const Accessor& by, size_t offset, size_t size) {
  return forEachUnit(offset, size, false, [&](Page& page, size_t unit, size_t at) -> std::optional<Race> {
    if (page.writes && page.writes[unit].isRepeated == 0 && races(by, page.writes[unit]))
      return Race{page.writes[unit], true, at};
    Stamp& oldest = page.reads[2 * unit];
    const bool isStale = memory == Memory::Shared && oldest.thread - by.group.first >= by.group.count;
    (isStale || by.followsPlainly(oldest) ? oldest : page.reads[2 * unit + 1]) = by.stamp;
    return std::nullopt;
  });
}

std::optional<Race> RaceDetector::write(const Accessor& by, size_t offset, size_t size, char* target,
                                        const char* value) {
  return forEachUnit(offset, size, true, [&](Page& page, size_t unit, size_t at) -> std::optional<Race> {
    const size_t bytes = size_t(1) << page.unitLog, skip = at - offset;
    Stamp& last = page.writes[unit];
    if (races(by, last)) {
      if (std::memcmp(target + skip, value + skip, bytes) != 0) return Race{last, true, at};
      last.isRepeated = 1;
      return std::nullopt;
    }
    for (size_t i = 2 * unit; page.reads && i < 2 * unit + 2; ++i)
      if (races(by, page.reads[i])) return Race{page.reads[i], false, at};
    last = by.stamp;
    std::memcpy(target + skip, value + skip, bytes);
    return std::nullopt;
  });
}

} // namespace skerry::cpu
