// Gives loops the shape that ptxas recognises, and so can unroll: a test at the end that is true to go round again.
#pragma once

#include "passes/state.h"

namespace skerry {

/// Tests a short innermost loop's condition once before it, and then at its end. So its body is certain to run once it
/// is entered.
bool rotateLoops(FunctionState& function);

/// Inverts the compare of a latch that goes round again when it is false, and leaves the old one for
/// `eliminateDeadCode`. An equality with a variable stays: a front end has unrolled that loop as far as it pays.
bool orientLatches(FunctionState& function);

} // namespace skerry
