// Finds the parts of the CUDA toolkit that Skerry uses.
#pragma once

#include "ir/location.h"

namespace skerry {

/// What the user said on the command line; each may be empty.
struct CudaPaths {
  std::string toolkit;
  std::string libdevice;
  std::string ptxas;
};

// These look in `given`, $CUDA_HOME, $CUDA_PATH, $CUDA_ROOT, beside a ptxas on PATH, /usr/local/cuda, the system's
// packages and NVIDIA's Python wheels. If there is none, they throw at `user` with a list of the places.
std::string findLibdevice(const CudaPaths& given, Location user = {});
std::string findPtxas(const CudaPaths& given, Location user = {});

} // namespace skerry
