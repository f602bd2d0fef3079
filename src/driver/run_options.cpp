#include "driver/run_options.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using Text = const std::string&;

Dimensions dimensionsValue(std::string_view name, Text text) {
  Dimensions sizes = {1, 1, 1};
  size_t axis = 0;
  for (const llvm::StringRef part : llvm::split(text, ','))
    if (axis == 3 || part.getAsInteger(10, sizes[axis]) || sizes[axis++] == 0)
      fail(Location(), "--{} needs one to three positive numbers, not '{}'", name, text);
  return sizes;
}

void setBlock(RunRequest& request, Text text) {
  request.launch.block = dimensionsValue("block", text);
  request.launch.isBlockDefault = false;
}

constexpr NamedOption<RunRequest> table[] = {
    {"kernel", "NAME", "The kernel; by default, the only one",
     [](RunRequest& r, Text text) { r.launch.kernel = text; }},
    {"grid", "X[,Y,Z]", "The work-groups",
     [](RunRequest& r, Text text) { r.launch.grid = dimensionsValue("grid", text); }},
    {"block", "X[,Y,Z]", "The threads of each; a SPIR-V module may state that", setBlock},
    {"shared-bytes", "N", "Dynamic shared memory",
     [](RunRequest& r, Text text) { r.launch.sharedBytes = countValue("shared-bytes", text, 0); }},
    {"on", "WHERE", "cpu (the default), cuda, vulkan, opencl or r600",
     [](RunRequest& r, Text text) { r.options.executor = executorNamed(text); }},
    {"device", "D", "A Vulkan or OpenCL device's number, or a part of its name",
     [](RunRequest& r, Text text) { r.options.device = text; }},
    {"no-check", "", "Do not look for races, uninitialised values and the like",
     [](RunRequest& r, Text text) { r.options.cpu.checks = !flagValue(text); }},
    {"keep-denormals", "", "On r600, do not take denormal floats for zero",
     [](RunRequest& r, Text text) { r.options.keepsDenormals = flagValue(text); }},
    {"subgroup-size", "N", "Of OpenCL kernels and shaders on the CPU; 32 by default",
     [](RunRequest& r, Text text) { r.options.subGroupSize = countValue("subgroup-size", text, 1); }},
    {"timeout", "X", "Stop the kernel after so many seconds",
     [](RunRequest& r, Text text) { r.options.cpu.stop.seconds = realValue("timeout", text); }},
    {"threads", "N", "Host threads; by default, one for each core",
     [](RunRequest& r, Text text) { r.options.cpu.threads = countValue("threads", text, 0); }},
};

} // namespace

ArrayRef<NamedOption<RunRequest>> runOptions() { return table; }

void setRunOption(RunRequest& request, std::string_view name, const std::string& value) {
  for (const NamedOption<RunRequest>& option : table)
    if (option.name == name) return option.set(request, value);
  setCompileOption(request.options.compile, name, value);
}

uint32_t countValue(std::string_view name, const std::string& text, uint32_t least) {
  uint32_t count = 0;
  if (llvm::StringRef(text).getAsInteger(10, count) || count < least || count > INT32_MAX)
    fail(Location(), "--{} cannot be {}", name, text);
  return count;
}

double realValue(std::string_view name, const std::string& text) {
  double number = 0;
  if (llvm::StringRef(text).getAsDouble(number) || !(number >= 0)) fail(Location(), "--{} cannot be '{}'", name, text);
  return number;
}

} // namespace skerry
