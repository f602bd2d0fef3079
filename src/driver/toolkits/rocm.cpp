#include "driver/toolkits/rocm.h"

#include "ir/diagnostics.h"
#include "support/environment.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <glob.h>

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
  glob_t matches{};
  std::string found = glob(pattern, 0, nullptr, &matches) == 0 ? matches.gl_pathv[matches.gl_pathc - 1] : pattern;
  globfree(&matches);
  return found;
}

} // namespace

std::vector<std::string> findRocmLibraries(std::string_view given, Location user) {
  std::vector<std::string> tried;
  const auto tryFolder = [&](std::string folder) {
    return llvm::sys::fs::is_regular_file(tried.emplace_back(std::move(folder)) + "/ocml.bc");
  };
  const auto tryRoot = [&](std::string_view root) {
    return llvm::any_of(layouts, [&](std::string_view layout) { return tryFolder(format("{}{}", root, layout)); });
  };
  const auto tryVariable = [&](const char* name) {
    if (!environment(name).empty()) return tryRoot(environment(name));
    tried.push_back(format("${} (not set)", name));
    return false;
  };
  const auto search = [&] {
    return llvm::any_of(std::array{"ROCM_PATH", "ROCM_ROOT", "ROCM_HOME"}, tryVariable) ||
           llvm::any_of(patterns, [&](const char* pattern) { return tryFolder(lastMatch(pattern)); }) ||
           tryVariable("CONDA_PREFIX");
  };
  // What the user names is never replaced by a guess.
  if (given.empty() ? !search() : !tryRoot(given))
    fail(user, "cannot find ROCm's device libraries; set ROCM_PATH or pass --rocm-path. Skerry looked in:\n  {}",
         llvm::join(tried, "\n  "));
  return {tried.back() + "/ocml.bc", tried.back() + "/ockl.bc"};
}

} // namespace skerry
