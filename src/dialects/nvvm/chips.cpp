// The facts about each chip.
#include "dialects/nvvm/chips.h"

#include <bit>

namespace skerry::nvvm {
namespace {

struct ChipFacts {
  char name[8];
  uint8_t number;
  uint8_t version;
};

constexpr ChipFacts chipFacts[] = {
    {"sm_50", 50, 40},    {"sm_52", 52, 41},    {"sm_53", 53, 42},    {"sm_60", 60, 50},    {"sm_61", 61, 50},
    {"sm_62", 62, 50},    {"sm_70", 70, 60},    {"sm_72", 72, 61},    {"sm_75", 75, 63},    {"sm_80", 80, 70},
    {"sm_86", 86, 71},    {"sm_87", 87, 74},    {"sm_88", 88, 90},    {"sm_89", 89, 78},    {"sm_90", 90, 78},
    {"sm_90a", 90, 80},   {"sm_100", 100, 86},  {"sm_100f", 100, 88}, {"sm_100a", 100, 86}, {"sm_101", 101, 86},
    {"sm_101f", 101, 88}, {"sm_101a", 101, 86}, {"sm_103", 103, 88},  {"sm_103f", 103, 88}, {"sm_103a", 103, 88},
    {"sm_110", 110, 90},  {"sm_110f", 110, 90}, {"sm_110a", 110, 90}, {"sm_120", 120, 87},  {"sm_120f", 120, 88},
    {"sm_120a", 120, 87}, {"sm_121", 121, 88},  {"sm_121f", 121, 88}, {"sm_121a", 121, 88},
};
static_assert(std::size(chipFacts) == static_cast<size_t>(Chip::Count));

const ChipFacts& factsOf(Chip chip) { return chipFacts[static_cast<size_t>(chip)]; }

bool isPlain(Chip chip) { return toString(chip).back() <= '9'; }

/// The variant with the most features: the `a` one, where there is one.
Chip richestVariant(Chip chip) {
  auto last = static_cast<size_t>(chip);
  while (last + 1 < std::size(chipFacts) && chipFacts[last + 1].number == chipNumber(chip)) ++last;
  return static_cast<Chip>(last);
}

} // namespace

std::optional<Chip> findChip(std::string_view name) {
  for (const ChipFacts& facts : chipFacts)
    if (name == facts.name) return static_cast<Chip>(&facts - chipFacts);
  return std::nullopt;
}

std::string_view toString(Chip chip) { return factsOf(chip).name; }
unsigned chipNumber(Chip chip) { return factsOf(chip).number; }
PtxVersion lowestPtxVersion(Chip chip) { return factsOf(chip).version; }

std::optional<Chip> variantIn(ChipSet chips, Chip asked) {
  if (chips.has(asked)) return asked;
  if (isPlain(asked) && chips.has(richestVariant(asked))) return richestVariant(asked);
  return std::nullopt;
}

Chip lowestChip(ChipSet chips) {
  assert(!chips.empty());
  const auto first = static_cast<Chip>(std::countr_zero(chips.bits));
  return isPlain(first) ? first : richestVariant(first);
}

void failUnavailable(OpRef op, ChipSet chips, std::string_view target) {
  if (chips.empty()) fail(op, "has no PTX instruction in this form, on any chip");
  fail(op, "is not available on {}; the lowest chip that has it is {}", target, lowestChip(chips));
}

} // namespace skerry::nvvm
