// Runs the encoded bytes of an R600 object, and checks them. docs/r600-simulator.md describes the model.
#pragma once

#include "run/launch.h"
#include "targets/r600/isa/object.h"

#include <functional>

namespace skerry::r600::sim {

struct Options {
  /// Without checks, the rules of the hardware, alignment and barrier divergence are let go; an access out of bounds is
  /// not.
  bool checks = true;
  /// Mesa has arithmetic treat a denormal as zero.
  bool keepsDenormals = false;
  StopRule stop;
  /// Called about ten times a second with the work-groups that are done and their total.
  std::function<void(uint64_t, uint64_t)> progress;
};

/// Runs the kernel or shader that the launch names, or the only one. Throws an Error for the first fault.
void run(Context& context, const isa::Object& object, const Launch& launch, const Options& options);

} // namespace skerry::r600::sim
