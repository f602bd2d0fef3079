// Refuses what LLVM's back ends would take hours or all memory over, since they expand it piece by piece.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

void checkSizesForLlvm(OpRef module);

} // namespace skerry
