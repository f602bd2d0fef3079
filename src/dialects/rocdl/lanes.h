// Which lane each lane reads in AMD's fixed permutations, after the "CDNA3 Instruction Set Architecture".
#pragma once

#include <optional>

namespace skerry::rocdl {

/// Outside the wave where there is none; nothing for a control that does not exist.
std::optional<int> dppSource(int control, int lane);
/// Whether a DPP op's masks let the lane be written.
inline bool dppWrites(unsigned rows, unsigned banks, int lane) {
  return (rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) != 0;
}
/// Nothing for ds_swizzle's rotating and FFT modes.
std::optional<int> swizzleSource(int pattern, int lane);

} // namespace skerry::rocdl
