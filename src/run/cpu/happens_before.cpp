#include "run/cpu/happens_before.h"

namespace skerry::cpu {
namespace {

constexpr size_t mostHistories = 128;

/// Ranges are threads, warps and work-groups, so they nest. In this order, each follows those around it.
bool outermostFirst(const History& a, const History& b) {
  return std::tie(a.first, b.count, b.before) < std::tie(b.first, a.count, a.before);
}

/// Drops each history that a kept one covers.
void normalise(SmallVectorImpl<History>& histories) {
  if (!llvm::is_sorted(histories, outermostFirst)) llvm::sort(histories, outermostFirst);
  SmallVector<History, 3> around;
  llvm::erase_if(histories, [&](const History& next) {
    while (!around.empty() && next.first - around.back().first >= around.back().count) around.pop_back();
    if (!around.empty() && next.before <= around.back().before) return true;
    around.push_back(next);
    return false;
  });
}

} // namespace

bool Knowledge::has(ThreadId thread, Time time) const {
  return data && llvm::any_of(data->histories, [&](const History& history) { return history.has(thread, time); });
}

void Knowledge::add(ArrayRef<History> histories, uint32_t groupSpan) {
  SmallVector<History, 4> sorted(histories);
  normalise(sorted);
  merge(sorted, false, groupSpan);
}

void Knowledge::add(const Knowledge& other, uint32_t groupSpan) {
  if (!data)
    data = other.data;
  else if (other.data && other.data != data)
    merge(other.data->histories, other.data->unbounded, groupSpan);
}

void Knowledge::merge(ArrayRef<History> more, bool unbounded, uint32_t groupSpan) {
  Data merged{{}, unbounded || isUnbounded()};
  std::ranges::merge(data ? ArrayRef(data->histories) : ArrayRef<History>(), more, std::back_inserter(merged.histories),
                     outermostFirst);
  normalise(merged.histories);
  if (merged.histories.size() > mostHistories) {
    for (History& history : merged.histories)
      history = {history.first / groupSpan * groupSpan, groupSpan, history.before};
    normalise(merged.histories);
  }
  if (merged.histories.size() > mostHistories / 2 && merged.histories.front().count == groupSpan &&
      llvm::all_of(merged.histories, [&](const History& history) { return history.count == groupSpan; }))
    merged = {{}, true};
  data = std::make_shared<const Data>(std::move(merged));
}

} // namespace skerry::cpu
