// Runs PTX on an NVIDIA GPU, through the CUDA driver, which is loaded when it is first needed.
#pragma once

#include "run/driver_library.h"

namespace skerry::cuda {

/// The driver reads `size` bytes for each parameter, whatever it is given.
struct Parameter {
  size_t size;
  /// A buffer's bytes are the parameter, and not its address.
  bool isByValue;
};

/// The GPU that holds some of the arguments, or else the first. While this lives, its primary context is current on
/// this thread, in place of any that the caller had. Throws if there is no driver or no GPU.
class Gpu {
public:
  explicit Gpu(ArrayRef<KernelArgument> arguments);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  /// Such as "sm_90". For a chip that Skerry does not know, the last before it, whose PTX it takes.
  std::string chip() const;

  /// Launches `repeat` times, each on the host's buffers as they were given, and copies them back after the last.
  /// Returns each launch's milliseconds.
  std::vector<float> run(const std::string& ptx, const Launch& launch, ArrayRef<Parameter> parameters, unsigned repeat,
                         const Deadline& deadline, Location kernel);

private:
  template <class... Arguments>
  int tryCall(const char* name, Arguments... arguments) const;
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const;
  void check(const char* name, int status, std::string_view detail = {}) const;
  int numberOfGpuWith(ArrayRef<KernelArgument> arguments) const;
  void* loadModule(const std::string& ptx) const;
  void waitFor(void* event, const Deadline& deadline);

  DriverLibrary library;
  int (*popContext)(void**);
  int (*releaseContext)(int);
  int device = 0;
  Location user;
  /// A kernel is still running, so freeing anything would wait for it.
  bool abandoned = false;
};

} // namespace skerry::cuda
