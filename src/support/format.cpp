// Debian ships fmt as a shared library only, and loading one more would slow every start.
#define FMT_HEADER_ONLY
#define FMT_CONSTEVAL
#include "support/format.h"

#include <fmt/format.h>

namespace skerry {

std::string formatArguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

} // namespace skerry
