// NVIDIA's chips, and the sets of them that have an instruction.
#pragma once

#include "ir/op_ref.h"

namespace skerry::nvvm {

/// A `.target` of PTX. One that ends in `f` adds its family's features to the plain chip's, and one that ends in `a`
/// adds its own as well. Neither kind carries over to later families.
// clang-format off
enum class Chip : uint8_t {
  sm_50, sm_52, sm_53, sm_60, sm_61, sm_62, sm_70, sm_72, sm_75, sm_80, sm_86, sm_87, sm_88, sm_89, sm_90, sm_90a,
  sm_100, sm_100f, sm_100a, sm_101, sm_101f, sm_101a, sm_103, sm_103f, sm_103a, sm_110, sm_110f, sm_110a,
  sm_120, sm_120f, sm_120a, sm_121, sm_121f, sm_121a, Count
};
// clang-format on

/// A version of the PTX ISA: 78 is 7.8.
using PtxVersion = unsigned;

std::optional<Chip> findChip(std::string_view name);
std::string_view toString(Chip chip);
/// 90 for sm_90 and sm_90a.
unsigned chipNumber(Chip chip);
/// The first version that accepts the chip as its `.target`.
PtxVersion lowestPtxVersion(Chip chip);

struct ChipSet {
  uint64_t bits = 0;

  static constexpr ChipSet only(Chip chip) { return {uint64_t(1) << static_cast<unsigned>(chip)}; }
  /// A plain chip and all later ones, whatever their suffix.
  static constexpr ChipSet since(Chip chip) { return {only(Chip::Count).bits - only(chip).bits}; }
  /// Two `f` chips that make a family, and their `a` variants.
  static constexpr ChipSet family(Chip first, Chip last) {
    const auto variants = [](Chip chip) { return ChipSet{only(chip).bits * 3}; };
    return variants(first) | variants(last);
  }
  static constexpr ChipSet all() { return since(Chip::sm_50); }

  constexpr bool has(Chip chip) const { return (bits & only(chip).bits) != 0; }
  constexpr bool empty() const { return bits == 0; }
  constexpr ChipSet operator&(ChipSet other) const { return {bits & other.bits}; }
  constexpr ChipSet operator|(ChipSet other) const { return {bits | other.bits}; }
};

/// What an instruction asks of its target.
struct Availability {
  ChipSet chips = ChipSet::all();
  PtxVersion version = 0;

  void require(Availability other) {
    chips = chips & other.chips;
    version = std::max(version, other.version);
  }
};

/// The chip of the set that runs on the same hardware as `asked`: itself, or else, for a plain chip, its `a` variant.
std::optional<Chip> variantIn(ChipSet chips, Chip asked);
/// The lowest chip of a set that is not empty, for messages. Of a chip's variants it prefers the plain one, then `a`.
Chip lowestChip(ChipSet chips);
/// The error for an op that `target` lacks. It names the lowest chip that has it.
[[noreturn]] void failUnavailable(OpRef op, ChipSet chips, std::string_view target);

} // namespace skerry::nvvm
