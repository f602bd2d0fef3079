// A rough price of ops, in machine instructions, for the passes that trade size against speed.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

unsigned runningCost(OpRef op);

} // namespace skerry
