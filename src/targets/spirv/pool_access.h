// Loads, stores and atomics of any type, on an array of one type.
#pragma once

#include "passes/legalize/term.h"
#include "targets/spirv/pools.h"

namespace skerry::spirv {

/// Does what `access` does, at `position` units into the pool, whose array is at `array`. Gives what was read, if
/// anything was; for an llvm.cmpxchg, that alone.
legal::Term accessPool(OpRef access, const Pool& pool, legal::Term array, legal::Term position);

/// The same access at another address.
legal::Term repeatAccess(OpRef access, legal::Term address);

} // namespace skerry::spirv
