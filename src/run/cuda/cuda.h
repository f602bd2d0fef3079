// Runs PTX on an NVIDIA GPU, through the CUDA driver, which is loaded when it is first needed.
#pragma once

#include "run/driver_library.h"

namespace skerry::cuda {

/// The first GPU, with its primary context current on this thread. Throws if there is no driver or no GPU.
class Gpu {
public:
  Gpu();
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  /// Such as "sm_90".
  std::string chip() const;

  /// Launches `repeat` times, each on the buffers as they were given, and copies them back after the last.
  /// `byValue` says which arguments are buffers whose bytes are the parameter. Returns each launch's milliseconds.
  std::vector<float> run(const std::string& ptx, const Launch& launch, ArrayRef<bool> byValue, unsigned repeat,
                         const Deadline& deadline, Location kernel);

private:
  template <class... Arguments>
  int tryCall(const char* name, Arguments... arguments) const;
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const;
  void check(const char* name, int status, std::string_view detail = {}) const;
  void* loadModule(const std::string& ptx) const;
  void waitFor(void* event, const Deadline& deadline);

  DriverLibrary library;
  int (*releaseContext)(int) = nullptr;
  int device = 0;
  Location user;
  /// A kernel is still running, so freeing anything would wait for it.
  bool abandoned = false;
};

} // namespace skerry::cuda
