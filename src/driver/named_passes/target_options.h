// The options of --nvvm-attach-target and --rocdl-attach-target.
#pragma once

#include "driver/named_passes/pass_registry.h"

namespace skerry {

void attachNvvmTarget(OpRef root, const PassOptions& options);
void attachSpirvTarget(OpRef root, const PassOptions& options);
void attachRocdlTarget(OpRef root, const PassOptions& options);

} // namespace skerry
