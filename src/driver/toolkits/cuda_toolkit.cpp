#include "driver/toolkits/cuda_toolkit.h"

#include "driver/toolkits/search.h"
#include "support/environment.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace skerry {
namespace {

struct Part {
  std::string_view name;
  std::string_view flag;
  /// Where it lies in a toolkit; NVIDIA's wheels and conda's packages have the same layout.
  std::string_view inToolkit;
  /// Where Debian's nvidia-cuda-toolkit puts it.
  std::string_view inSystem;
  /// Where Triton's wheel keeps its copy.
  std::string_view inTriton;
};

constexpr Part libdevice{"libdevice", "--libdevice", "nvvm/libdevice/libdevice.10.bc",
                         "/usr/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc", "lib/libdevice.10.bc"};
constexpr Part ptxas{"ptxas", "--ptxas", "bin/ptxas", "/usr/bin/ptxas", "bin/ptxas"};

SmallVector<llvm::StringRef, 16> foldersIn(const char* variable) {
  SmallVector<llvm::StringRef, 16> folders;
  llvm::StringRef(environment(variable)).split(folders, ':', -1, /*KeepEmpty=*/false);
  return folders;
}

class CudaSearch : public Search {
public:
  explicit CudaSearch(const Part& part) : part(part) {}

  bool tryToolkit(std::string_view root) { return !root.empty() && tryPlace(format("{}/{}", root, part.inToolkit)); }

  bool tryVariables() {
    return llvm::any_of(std::array{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"},
                        [&](const char* name) { return tryToolkit(variable(name)); });
  }

  bool tryPath() {
    list(&part == &ptxas ? "PATH" : "the toolkit of a ptxas on PATH");
    return llvm::any_of(foldersIn("PATH"), [&](llvm::StringRef folder) {
      const std::string program = (folder + "/ptxas").str();
      return llvm::sys::fs::exists(program) && tryBeside(program);
    });
  }

  /// In the toolkit that holds this ptxas, which may be a link.
  bool tryBeside(const std::string& program) {
    if (&part == &ptxas) return tryPlace(program);
    llvm::SmallString<128> real;
    return !llvm::sys::fs::real_path(program, real) &&
           tryToolkit(llvm::sys::path::parent_path(llvm::sys::path::parent_path(real)));
  }

  bool trySystem() {
    return tryToolkit("/usr/local/cuda") || tryToolkit("/opt/cuda") || tryToolkit(environment("CONDA_PREFIX")) ||
           tryPlace(std::string(part.inSystem));
  }

  bool tryWheels() {
    const auto tryPackages = [&](std::string_view folder) {
      return tryPattern(format("{}/nvidia/cu*/{}", folder, part.inToolkit)) ||
             tryPattern(format("{}/triton/backends/nvidia/{}", folder, part.inTriton));
    };
    const std::string home = environment("HOME").empty() ? "" : format("{}/.local", environment("HOME"));
    const std::string_view prefixes[] = {environment("VIRTUAL_ENV"), environment("CONDA_PREFIX"), home, "/usr/local"};
    return llvm::any_of(foldersIn("PYTHONPATH"), tryPackages) || llvm::any_of(prefixes, [&](std::string_view prefix) {
             return !prefix.empty() && tryPackages(format("{}/lib/python3*/*-packages", prefix));
           });
  }

private:
  bool tryPattern(std::string pattern) {
    if (const std::vector<std::string> paths = pathsMatching(pattern); !paths.empty()) found = paths.front();
    list(std::move(pattern));
    return !found.empty();
  }

  const Part& part;
};

std::string find(const Part& part, const std::string& file, const CudaPaths& given, Location user) {
  CudaSearch search(part);
  // What the user names is never replaced by a guess.
  if (!file.empty())
    search.tryPlace(file);
  else if (!given.toolkit.empty())
    search.tryToolkit(given.toolkit);
  else if ((!given.ptxas.empty() && search.tryBeside(given.ptxas)) || search.tryVariables() || search.tryPath() ||
           search.trySystem() || search.tryWheels())
    return search.found;
  if (search.found.empty())
    search.giveUp(user, format("cannot find CUDA's {}; set CUDA_HOME or pass {}", part.name, part.flag));
  return search.found;
}

} // namespace

std::string findLibdevice(const CudaPaths& given, Location user) {
  return find(libdevice, given.libdevice, given, user);
}

std::string findPtxas(const CudaPaths& given, Location user) { return find(ptxas, given.ptxas, given, user); }

} // namespace skerry
