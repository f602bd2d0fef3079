#include "driver/toolkits/rocm.h"

#include "driver/toolkits/search.h"

namespace skerry {
namespace {

/// Inside an installation: AMD's layout, conda's, and that of the libraries' own folder.
constexpr std::string_view layouts[] = {"/amdgcn/bitcode", "/lib/amdgcn/bitcode", ""};
/// AMD's versioned installations, and the packages of Debian and Fedora.
constexpr const char* patterns[] = {"/opt/rocm/amdgcn/bitcode", "/opt/rocm-*/amdgcn/bitcode",
                                    "/usr/lib/*-linux-gnu/amdgcn/bitcode", "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
                                    "/usr/lib64/amdgcn/bitcode"};

/// The last by name, which is the newest version; the pattern itself if nothing matches.
std::string lastMatch(const char* pattern) {
  const std::vector<std::string> paths = pathsMatching(pattern);
  return paths.empty() ? pattern : paths.back();
}

} // namespace

std::vector<std::string> findRocmLibraries(std::string_view given, Location user) {
  Search search;
  const auto tryRoot = [&](std::string_view root) {
    return !root.empty() && llvm::any_of(layouts, [&](std::string_view layout) {
      return search.tryPlace(format("{}{}", root, layout), "ocml.bc");
    });
  };
  const auto tryVariable = [&](const char* name) { return tryRoot(search.variable(name)); };
  const auto guess = [&] {
    return llvm::any_of(std::array{"ROCM_PATH", "ROCM_ROOT", "ROCM_HOME"}, tryVariable) ||
           llvm::any_of(patterns,
                        [&](const char* pattern) { return search.tryPlace(lastMatch(pattern), "ocml.bc"); }) ||
           tryVariable("CONDA_PREFIX");
  };
  // What the user names is never replaced by a guess.
  if (given.empty() ? !guess() : !tryRoot(given))
    search.giveUp(user, "cannot find ROCm's device libraries; set ROCM_PATH or pass --rocm-path");
  return {search.found + "/ocml.bc", search.found + "/ockl.bc"};
}

} // namespace skerry
