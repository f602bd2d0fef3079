// A rough price of ops, in machine instructions, for the passes that trade size against speed.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

unsigned runningCost(OpRef op);
/// About how many instructions of the target's assembly the op is, with a long sequence counted as a few.
unsigned codeSize(OpRef op);

} // namespace skerry
