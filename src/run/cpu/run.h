// Runs a kernel on the CPU with a GPU's semantics, and checks it. docs/running.md describes the model.
#pragma once

#include "run/launch.h"

#include <functional>

namespace skerry::cpu {

struct Options {
  /// Without checks, only what the host could not survive is a fault, such as an access out of bounds.
  bool checks = true;
  /// Host threads; 0 for one on each core.
  unsigned threads = 0;
  StopRule stop;
  /// The lanes of a warp on AMD's chips.
  unsigned waveSize = 64;
  /// The lanes of an OpenCL kernel's sub-groups, a power of two from 2 to 64; 0 if it uses none.
  unsigned subGroupSize = 0;
  /// Whether the AMD chip's 8-bit floats are OCP's.
  bool hasOcpFloats = false;
  /// Called about ten times a second, on the caller's thread, with the work-groups that are done and their total.
  std::function<void(uint64_t, uint64_t)> progress;
  /// Gets what the kernel printed, in the order of the work-groups, also after a fault.
  std::function<void(std::string_view)> print;
};

/// Whether the executor knows a function of this name without its body: libdevice's and OCML's math, printf and so on.
bool isBuiltIn(std::string_view name);

/// `kernel` is from `findKernel`, in a verified module whose PTX has been lifted (ptx_reader/inline_ptx.h).
/// Throws an Error for the first fault, and for anything in the kernel that the executor does not support.
void run(OpRef kernel, const Launch& launch, const Options& options);

} // namespace skerry::cpu
