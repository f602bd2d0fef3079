// What the executors on real devices share: a driver that is loaded at run time, choosing a device, and waiting.
#pragma once

#include "run/launch.h"

#include <functional>

namespace skerry {

/// It is never unloaded, as drivers leave threads behind.
class DriverLibrary {
public:
  /// `what` is such as "Vulkan loader". Throws if there is no such file.
  DriverLibrary(const char* file, std::string_view what, Location user);

  /// Throws if the library has no function of that name.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

private:
  void* address(const char* name) const;

  void* handle;
  std::string_view what;
  Location user;
};

/// A function of a DriverLibrary, with the type that its header declares.
#define SKERRY_DRIVER_FUNCTION(library, name) (library).function<decltype(name)>(#name)

struct DeviceOptions {
  /// A device's number or a part of its name; empty for the best one.
  std::string choice;
  /// How often to launch, each time on the original buffers.
  unsigned repeat = 1;
  StopRule stop;
  /// Gets what the kernel printed, unless the driver prints that itself.
  std::function<void(std::string_view)> print;
};

struct DeviceCandidate {
  std::string name;
  /// The highest is the default.
  int rank = 0;
  /// Why it cannot be used, to follow its name; empty if it can.
  std::string flaw = {};
};

/// The index of the device that `choice` means. Throws, with the list, if there is none that can be used.
size_t chooseDevice(ArrayRef<DeviceCandidate> devices, std::string_view choice, std::string_view api, Location user);

/// Polls `isDone`. If the deadline comes first, sets `abandoned` and throws: the kernel is still running then, so
/// freeing anything would wait for it.
void waitForKernel(function_ref<bool()> isDone, const Deadline& deadline, bool& abandoned, Location user);

} // namespace skerry
