// Declares what a finished module needs.
#pragma once

#include "targets/spirv/target.h"

namespace skerry::spirv {

/// Gives the spirv.module its version, capabilities and extensions. Throws at the first op that needs what the options
/// do not allow.
void declareCapabilities(OpRef module, const Options& options);

} // namespace skerry::spirv
