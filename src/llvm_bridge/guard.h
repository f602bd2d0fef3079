// Keeps a failure inside LLVM from ending the process.
#pragma once

#include "ir/location.h"

namespace skerry {

/// From then on, LLVM's containers throw std::bad_alloc where they would abort, as the standard ones do.
void installLlvmErrorHandlers();

/// Runs `work`, which calls LLVM. A fatal error there, an abort, or a crash such as a stack overflow becomes an Error
/// at `location` that starts with `failure`. The LLVM objects that `work` touched must then be leaked, not destroyed.
void runGuarded(Location location, std::string_view failure, function_ref<void()> work);

} // namespace skerry
