// A SPIR-V module as the input of a compile or a run for something other than its own API.
#pragma once

#include "driver/compile.h"
#include "run/spirv_interface.h"

namespace skerry {

/// Makes the spirv.module a builtin.module of OpenCL kernels, and verifies it.
void convertSpirvToKernels(OpRef module, const spirv::Specializations& specializations);

/// The same for the one in `root`, if there is one, unless the target takes it as it is.
void convertForeignSpirv(OpRef root, const CompileOptions& options);

/// `launch` is fitted to the entry point that `kernel` was converted from. Adds the arguments that only the kernel has.
Launch launchOfConverted(const SpirvInterface& entry, Launch launch, OpRef kernel);

/// For a module that has none: throws if the options give any.
void refuseSpecializations(OpRef module, const CompileOptions& options);

} // namespace skerry
