// MLIR's gpu-module-to-binary.
#pragma once

#include "driver/named_passes/pass_registry.h"

namespace skerry {

/// Replaces each gpu.module directly inside `root` with a gpu.binary that has an object for each of its targets.
void compileGpuModules(OpRef root, const PassOptions& options);

} // namespace skerry
