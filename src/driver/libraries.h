// Links the vendors' libraries for those who have most of their functions already.
#pragma once

#include "driver/compile.h"
#include "llvm_bridge/amdgpu/amdgpu.h"

namespace skerry {

/// Gives a body to each function of the options' libraries, libdevice and ROCm's that the module calls, unless it
/// `isProvided`. So most kernels need neither to be installed. `amdChip` may be any text if the module is not AMD's.
void linkWhatIsNotProvided(OpRef module, bool (*isProvided)(std::string_view), std::string_view amdChip,
                           const CompileOptions& options);

/// What a module of AMD's was written for: `chip`, or a usual one if that is none of AMD's.
amdgpu::Target amdTargetOf(OpRef module, std::string_view chip, std::string_view features);

} // namespace skerry
