// Checks IR against its op tables and the rules that hold for all ops. Code after it may assume what it checks.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Throws an Error for the first fault in `root` or anything inside it.
void verify(OpRef root);

} // namespace skerry
