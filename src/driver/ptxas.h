// Running NVIDIA's assembler.
#pragma once

#include "ir/location.h"

namespace skerry {

/// The cubin that the program `ptxas` makes of `ptx`, for the chip in its `.target`. Its messages are errors at `user`.
std::string assemblePtx(const std::string& ptxas, std::string_view ptx, unsigned level, Location user);

} // namespace skerry
