// The process's environment variables.
#pragma once

#include <cstdlib>
#include <string_view>

namespace skerry {

/// Empty if it is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

} // namespace skerry
