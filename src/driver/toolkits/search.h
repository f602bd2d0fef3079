// Looking for a toolkit's file in one place after another.
#pragma once

#include "ir/diagnostics.h"

namespace skerry {

/// The paths that match a shell's pattern, by name.
std::vector<std::string> pathsMatching(const std::string& pattern);

/// Remembers the places, so that the error can list them.
class Search {
public:
  /// Whether the place is a file or, given `fileInside`, a folder with that file. If so, it is `found`.
  bool tryPlace(std::string place, std::string_view fileInside = {});
  /// The environment variable's value. One that is not set is listed as such.
  std::string_view variable(const char* name);
  void list(std::string place);
  [[noreturn]] void giveUp(Location user, std::string_view problem) const;

  std::string found;

private:
  std::vector<std::string> places;
};

} // namespace skerry
