// How long each stage of a run takes, for --time-passes.
#pragma once

#include "support/adt.h"

#include <chrono>

namespace skerry {

class Timings {
public:
  using Clock = std::chrono::steady_clock;

  /// Adds to the stage's total.
  void add(std::string_view stage, Clock::duration time);
  /// In the order in which they first ran.
  ArrayRef<std::pair<std::string, Clock::duration>> stages() const { return totals; }
  /// The same with their shares.
  std::string table() const;

private:
  std::vector<std::pair<std::string, Clock::duration>> totals;
};

/// Times its own scope, unless `timings` is null. Scopes should not nest.
class StageTimer {
public:
  StageTimer(Timings* timings, std::string_view stage)
      : timings(timings), stage(stage), start(timings ? Timings::Clock::now() : Timings::Clock::time_point()) {}
  ~StageTimer() {
    if (timings) timings->add(stage, Timings::Clock::now() - start);
  }
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;

private:
  Timings* timings;
  std::string_view stage;
  Timings::Clock::time_point start;
};

} // namespace skerry
