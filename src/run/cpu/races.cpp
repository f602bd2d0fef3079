#include "run/cpu/races.h"

#include <thread>

namespace skerry::cpu {

void PageLock::wait() const {
  constexpr unsigned patience = 200;
  for (unsigned spins = 0; held->load(std::memory_order_relaxed); ++spins)
    if (spins > patience) std::this_thread::yield();
}

void RaceDetector::prepare(Page& page, unsigned unitLog, bool writing) {
  if (unitLog < page.unitLog) refine(page, unitLog);
  if (std::unique_ptr<Stamp[]>& stamps = writing ? page.writes : page.reads; !stamps)
    stamps = std::make_unique<Stamp[]>((writing ? pageBytes : 2 * pageBytes) >> page.unitLog);
}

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

/// In a tile program, a load comes before a later store of the same work-group, whichever threads make them.
bool RaceDetector::mayOverwrite(const Accessor& by, const Stamp& read) const {
  return by.stamp.compares != 0 || (by.isInTileProgram && memory == Memory::Global &&
                                    read.thread - by.group.first < by.group.count && read.site < by.stamp.site);
}

bool RaceDetector::isUnordered(const Accessor& by, const Stamp& earlier) const {
  const bool sameGroup = earlier.thread - by.group.first < by.group.count;
  const auto needed = static_cast<unsigned>(sameGroup ? Atomicity::WithinGroup : Atomicity::WithinDevice);
  if (earlier.atomicity >= needed && by.stamp.atomicity >= needed) return false;
  if (!sameGroup && (by.groupKnowledge->isUnbounded() || by.ownKnowledge->isUnbounded())) return false;
  return !by.groupKnowledge->has(earlier.thread, earlier.time) && !by.ownKnowledge->has(earlier.thread, earlier.time);
}

} // namespace skerry::cpu
