// A word in each lane of a wavefront, and sets of lanes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace skerry::r600::sim {

/// A narrower wavefront leaves the upper lanes inactive.
inline constexpr unsigned laneCount = 64;
using Lanes = std::array<uint32_t, laneCount>;
using LaneMask = uint64_t;
/// The four channels of a register, in one lane.
using Vector = std::array<uint32_t, 4>;

/// What undefined state holds, so that a program that depends on it is likely to be seen to fail.
inline constexpr uint32_t junk = 0xDEADBEEF;

inline float asFloat(uint32_t bits) { return std::bit_cast<float>(bits); }
inline uint32_t asBits(float value) { return std::bit_cast<uint32_t>(value); }

template <class Visit>
void forEachLane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

} // namespace skerry::r600::sim
