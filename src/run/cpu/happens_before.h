// Which accesses are ordered before a thread's next one. Barriers are so common that a warp and a work-group keep
// the time of their last one as a number; this is for all other synchronisation.
#pragma once

#include "support/adt.h"

namespace skerry::cpu {

/// Threads are numbered through the whole launch, a work-group after another. Each work-group has a clock of its own,
/// which ticks whenever its threads synchronise.
using ThreadId = uint32_t;
using Time = uint32_t;

/// All that these threads did before this time.
struct History {
  ThreadId first = 0;
  uint32_t count = 0;
  Time before = 0;

  bool has(ThreadId thread, Time time) const { return thread - first < count && time < before; }
  auto operator<=>(const History&) const = default;
};

/// An immutable set of histories. Its size is bounded: past that it claims more than it knows, so that a race may be
/// missed, but none is made up.
class Knowledge {
public:
  /// Whether they are the very same copy.
  bool operator==(const Knowledge&) const = default;
  bool empty() const { return !data; }
  /// It has lost track, and stands for every access of every other work-group.
  bool isUnbounded() const { return data && data->unbounded; }
  bool has(ThreadId thread, Time time) const;

  /// `groupSpan` is the number of thread ids that each work-group takes.
  void add(ArrayRef<History> histories, uint32_t groupSpan);
  void add(const Knowledge& other, uint32_t groupSpan);

private:
  struct Data {
    SmallVector<History, 4> histories;
    bool unbounded = false;

    bool operator==(const Data&) const = default;
  };

  void merge(ArrayRef<History> more, bool unbounded, uint32_t groupSpan);

  std::shared_ptr<const Data> data;
};

} // namespace skerry::cpu
