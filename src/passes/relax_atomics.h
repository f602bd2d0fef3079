// For `--relaxed-atomics`.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Makes each `atomicrmw seq_cst` in the module `monotonic`. Clang 22 gives that ordering to CUDA's atomicAdd and its
/// like, which promise none, and it costs a fence for each.
void relaxAtomics(OpRef module);

} // namespace skerry
