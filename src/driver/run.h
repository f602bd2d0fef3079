// From a module's text to a finished launch: what `skerry run` does.
#pragma once

#include "driver/compile.h"
#include "run/cpu/run.h"

namespace skerry {

enum class Executor : uint8_t { Cpu, Cuda, R600, Vulkan, OpenCl };

std::string_view toString(Executor executor);
std::vector<std::string_view> allExecutors();
/// Throws if there is none of that name.
Executor executorNamed(std::string_view name);

struct RunOptions {
  Executor executor = Executor::Cpu;
  cpu::Options cpu;
  /// For a GPU; the target is by default its chip. The CPU uses only the choice of module and the paths.
  CompileOptions compile;
  /// For the R600 simulator, which takes its other options from `cpu`.
  bool keepsDenormals = false;
  /// How often to launch on a GPU, each time on the original buffers.
  unsigned repeat = 1;
  /// On the CPU, for an OpenCL kernel or a shader that requires none.
  unsigned subGroupSize = 32;
  /// For Vulkan and OpenCL: a device's number or a part of its name; empty for the best one.
  std::string device;
};

/// `source` is anything that `readModule` takes, or PTX. Returns the milliseconds of each launch on a GPU.
std::vector<float> runKernel(Context& context, const Source& source, Launch launch, const RunOptions& options);

} // namespace skerry
