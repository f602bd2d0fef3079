#include "support/timing.h"

#include "support/format.h"

namespace skerry {

void Timings::add(std::string_view stage, Clock::duration time) {
  const auto known = llvm::find_if(totals, [&](const auto& entry) { return entry.first == stage; });
  if (known != totals.end())
    known->second += time;
  else
    totals.emplace_back(stage, time);
}

std::string Timings::table() const {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  Milliseconds total{};
  for (const auto& entry : totals) total += entry.second;
  const auto row = [&](std::string_view stage, Milliseconds time) {
    return format("{:10.3f} ms {:5.1f}%  {}\n", time.count(), total.count() > 0 ? 100 * (time / total) : 0.0, stage);
  };
  std::string text;
  for (const auto& [stage, time] : totals) text += row(stage, time);
  return text + row("total", total);
}

} // namespace skerry
