// What a compile made, and how long it took.
#pragma once

#include "driver/compile.h"
#include "support/timing.h"

namespace skerry {

/// `file` names the input.
std::string reportAsTable(std::string_view file, const Compiled& compiled, const Timings& timings);
/// One line.
std::string reportAsJson(std::string_view file, const Compiled& compiled, const Timings& timings);

} // namespace skerry
