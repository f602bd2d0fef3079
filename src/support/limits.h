// The limits on input that docs/limits.md states.
#pragma once

#include <cstdint>

namespace skerry::limits {

/// How deep regions, types, attributes and locations may nest. Code may recurse this far and no further.
inline constexpr unsigned nesting = 500;

/// Aliases can chain locations further than that. Export follows calls and fusions this far.
inline constexpr unsigned locationChain = 2000;

/// The digits of a number in text. Converting them takes quadratic time.
inline constexpr unsigned digits = 100'000;

/// The widest integer type, as in MLIR.
inline constexpr unsigned integerWidth = (1U << 24) - 1;

/// The bytes of all the inputs that one context reads.
inline constexpr uint64_t sourceBytes = 0xF0000000;

/// The bound on the ids of a SPIR-V binary, as the standard has it; one with more words than this may have as many ids.
inline constexpr uint32_t spirvIdBound = 4194303;

/// What ptxas or spirv-val may print.
inline constexpr uint64_t toolLogBytes = 1 << 26;

// What the CPU executor simulates.
inline constexpr uint64_t simulatedVariableBytes = uint64_t(1) << 32;
inline constexpr uint64_t simulatedSharedBytes = 1 << 20;
inline constexpr uint64_t simulatedStackBytes = 1 << 20;
inline constexpr unsigned simulatedCallDepth = 4096;
inline constexpr unsigned simulatedGroupThreads = 1024;
/// The scalars in one vector or aggregate value.
inline constexpr unsigned simulatedValuePieces = 16384;

} // namespace skerry::limits
