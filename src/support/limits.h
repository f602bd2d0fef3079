// The limits on input that docs/limits.md states.
#pragma once

#include <cstdint>

namespace skerry::limits {

/// How deep regions, types, attributes and locations may nest. Code may recurse this far and no further.
inline constexpr unsigned nesting = 500;

/// The widest integer type, as in MLIR.
inline constexpr unsigned integerWidth = (1U << 24) - 1;

/// The bytes of all the inputs that one context reads.
inline constexpr uint64_t sourceBytes = 0xF0000000;

} // namespace skerry::limits
