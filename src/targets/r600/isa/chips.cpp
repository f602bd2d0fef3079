#include "targets/r600/isa/chips.h"

namespace skerry::r600 {
namespace {

using enum Generation;
using enum Chip::Trait;

constexpr Chip allChips[] = {
    {"r600", R600, 1, 64, VertexCache | IndexedWriteBug},
    {"r630", R600, 2, 32, VertexCache | IndexedWriteBug},
    {"rs880", R600, 3, 16},
    {"rv670", R600, 4, 64, VertexCache},
    {"rv710", R700, 5, 32},
    {"rv730", R700, 6, 32, VertexCache},
    {"rv770", R700, 7, 64, VertexCache},
    {"cedar", Evergreen, 8, 32, StackEdgeBug},
    {"cypress", Evergreen, 9, 64, VertexCache | Fma},
    {"juniper", Evergreen, 10, 64, VertexCache},
    {"redwood", Evergreen, 11, 64, VertexCache | StackEdgeBug},
    {"sumo", Evergreen, 12, 64, StackEdgeBug},
    {"barts", Evergreen, 13, 64, VertexCache | StackEdgeBug},
    {"caicos", Evergreen, 14, 64, StackEdgeBug},
    {"cayman", Cayman, 15, 64, Fma | NestedLoopBug},
    {"turks", Evergreen, 16, 64, VertexCache | StackEdgeBug},
};

const Chip* findChip(function_ref<bool(const Chip&)> matches) {
  const Chip* found = llvm::find_if(allChips, matches);
  return found == std::end(allChips) ? nullptr : found;
}

} // namespace

std::string_view toString(Generation generation) {
  constexpr std::string_view names[] = {"R600", "R700", "Evergreen", "Cayman"};
  return names[static_cast<size_t>(generation)];
}

unsigned Chip::stackElements(unsigned loops, unsigned pushes) const {
  if (loops + pushes == 0) return 0;
  const unsigned forMasks = pushes == 0 ? 0 : hasCompute() ? 1 : 2;
  return loops * loopElements() + pushes + forMasks + (isCayman() ? 2 : 0);
}

bool Chip::needsSeparatePush(unsigned loops, unsigned pushes) const {
  if (has(NestedLoopBug)) return loops > 1;
  return has(StackEdgeBug) && stackElements(loops, pushes) % loopElements() <= 1;
}

ArrayRef<Chip> chips() { return allChips; }

const Chip* chipNamed(std::string_view name) {
  return findChip([&](const Chip& chip) { return chip.name == name; });
}

const Chip* chipWithElfFlags(uint32_t flags) {
  return findChip([&](const Chip& chip) { return chip.elfFlags == (flags & 0xFF); });
}

} // namespace skerry::r600
