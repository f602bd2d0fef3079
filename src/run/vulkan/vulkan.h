// Runs a compute shader through the Vulkan loader, which is loaded when it is first needed.
#pragma once

#include "run/driver_library.h"
#include "run/spirv_interface.h"

namespace skerry::vulkan {

/// Copies the buffers back after the last launch. Returns each launch's milliseconds.
std::vector<float> run(const SpirvInterface& entry, const SpirvLaunch& fitted, const DeviceOptions& options);

} // namespace skerry::vulkan
