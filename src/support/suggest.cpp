#include "support/suggest.h"

#include "support/format.h"

namespace skerry {

std::string didYouMean(std::string_view wrong, ArrayRef<std::string_view> known, std::string_view prefix) {
  constexpr size_t longestName = 200;
  if (wrong.size() > longestName) return {};
  std::string_view best;
  size_t bestDistance = wrong.size() / 2 + 2;
  for (const std::string_view name : known) {
    const unsigned distance = llvm::StringRef(wrong).edit_distance(name);
    if (distance >= bestDistance) continue;
    best = name;
    bestDistance = distance;
  }
  return best.empty() ? "" : format("; did you mean '{}{}'?", prefix, best);
}

} // namespace skerry
