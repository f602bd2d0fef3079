// MLIR's strip-debuginfo.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Makes the location of every op and block argument unknown. Messages still name their place in the input.
void stripDebugInfo(OpRef root);

} // namespace skerry
