// Which of AMD's chips have an intrinsic.
#pragma once

#include <span>
#include <string_view>

namespace skerry::rocdl {

struct Availability {
  /// In full, without an overload suffix.
  std::string_view intrinsic;
  /// The starts of the chips' names, between spaces: "gfx90a gfx11".
  std::string_view chips;
};

/// Generated from the rows that have a `chips` column, and sorted by intrinsic.
extern const std::span<const Availability> availabilityOfRows;

/// The `chips` of the longest entry that the name is, or continues after a dot. Empty if every chip has it.
std::string_view chipsWith(std::string_view intrinsic);

/// Every chip is among an empty list.
bool isAmong(std::string_view chip, std::string_view chips);

} // namespace skerry::rocdl
