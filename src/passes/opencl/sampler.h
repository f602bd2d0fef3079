// The bits of a sampler in OpenCL C.
#pragma once

#include <cstdint>

namespace skerry::opencl::sampler {

enum : uint8_t {
  normalized = 1,
  addressing = 14,
  edge = 2,
  border = 4,
  repeat = 6,
  mirror = 8,
  nearest = 16,
  linear = 32
};

/// The number of the addressing mode, as SPIR-V and OpenCL's host API both count them.
constexpr uint32_t addressingOf(uint64_t bits) { return (bits & addressing) >> 1; }

} // namespace skerry::opencl::sampler
