// Spreads a launch's work-groups over host threads, and watches over them.
#pragma once

#include "run/cpu/device.h"
#include "run/cpu/run.h"

namespace skerry::cpu {

/// Runs every work-group of the device's launch. Throws the fault of the first one, in their order, that has any.
void runWorkGroups(Device& device, const Options& options);

} // namespace skerry::cpu
