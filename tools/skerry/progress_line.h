// Shows how far a long job has come.
#pragma once

#include "commands.h"

#include <chrono>
#include <unistd.h>

namespace skerry {

/// A line on standard error, if that is a terminal and the job takes a while.
class ProgressLine {
public:
  explicit ProgressLine(std::string_view units) : units(units) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  void update(uint64_t done, uint64_t total) {
    if (Clock::now() < due || isatty(STDERR_FILENO) == 0) return;
    complain(format("\r{} of {} {}\x1b[K", done, total, units));
    isShown = true;
    due = Clock::now() + std::chrono::milliseconds(50);
  }
  void wipe() {
    if (std::exchange(isShown, false)) complain("\r\x1b[K");
  }

private:
  using Clock = std::chrono::steady_clock;

  std::string_view units;
  Clock::time_point due = Clock::now() + std::chrono::milliseconds(300);
  bool isShown = false;
};

} // namespace skerry
