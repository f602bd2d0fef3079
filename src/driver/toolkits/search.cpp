#include "driver/toolkits/search.h"

#include "support/environment.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <glob.h>

namespace skerry {

std::vector<std::string> pathsMatching(const std::string& pattern) {
  glob_t matches{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

bool Search::tryPlace(std::string place, std::string_view fileInside) {
  if (llvm::sys::fs::is_regular_file(fileInside.empty() ? place : format("{}/{}", place, fileInside))) found = place;
  list(std::move(place));
  return !found.empty();
}

std::string_view Search::variable(const char* name) {
  if (environment(name).empty()) list(format("${} (not set)", name));
  return environment(name);
}

void Search::list(std::string place) {
  if (!llvm::is_contained(places, place)) places.push_back(std::move(place));
}

void Search::giveUp(Location user, std::string_view problem) const {
  fail(user, "{}. Skerry looked in:\n  {}", problem, llvm::join(places, "\n  "));
}

} // namespace skerry
