// What a verified spirv.module must also satisfy to be a valid binary for an API, and not just a fragment.
#pragma once

#include "dialects/spirv/availability.h"

namespace skerry::spirv {

struct Environment {
  /// Vulkan or OpenCL.
  ClientAPI api;
  /// The latest version that the target takes.
  Version latest = latestVersion;
  /// What the device gives, if that is known.
  std::optional<Features> limits = {};
};

/// Checks versions, capabilities and extensions, entry points and their interfaces, layouts, and the structure of
/// control flow. An error names the op, and what it lacks.
void checkModule(OpRef module, const Environment& environment);

} // namespace skerry::spirv
