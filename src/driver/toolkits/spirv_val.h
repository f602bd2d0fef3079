// Runs Khronos's validator on a binary: `skerry compile --validate`.
#pragma once

#include "spirv_binary/check.h"

namespace skerry {

/// An error at `user` if spirv-val refuses the binary, or is neither in $SPIRV_TOOLS nor on the PATH.
void validateSpirv(std::string_view binary, const spirv::Environment& environment, double mostSeconds, Location user);

} // namespace skerry
