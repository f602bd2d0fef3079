// Finds ROCm's device libraries.
#pragma once

#include "ir/location.h"

namespace skerry {

/// The paths of ocml.bc and ockl.bc. Looks in `given`, or if that is empty in $ROCM_PATH, $ROCM_ROOT, $ROCM_HOME,
/// /opt/rocm*, $CONDA_PREFIX and the system's packages. If there are none, throws at `user` with a list of the places.
std::vector<std::string> findRocmLibraries(std::string_view given, Location user);

} // namespace skerry
