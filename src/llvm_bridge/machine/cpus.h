// The CPUs that Skerry compiles for.
#pragma once

#include "llvm_bridge/machine/machine.h"

namespace skerry {

/// The machine that this process runs on, with all its features.
Machine hostMachine();

/// RV64GCV, with the extensions that the module's VCIX ops need. Throws at one that RV64 cannot encode.
Machine riscvMachine(OpRef module);

} // namespace skerry
