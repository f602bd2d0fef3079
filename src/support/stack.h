// More stack for the rare input that recurses deeply, so that a host's threads need little.
#pragma once

#include "support/adt.h"

namespace skerry {

/// Runs `work` on a stack of its own, and waits for it. What it throws is thrown here.
void runOnNewStack(function_ref<void()> work, size_t bytes = size_t(8) << 20);

bool isStackNearlyFull();

/// Finding the stack's bounds takes time, so a shallow recursion does not ask.
inline bool needsNewStack(unsigned depth) { return depth > 32 && isStackNearlyFull(); }

} // namespace skerry
