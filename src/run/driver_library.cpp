#include "run/driver_library.h"

#include <dlfcn.h>
#include <thread>

namespace skerry {

DriverLibrary::DriverLibrary(const char* file, std::string_view what, Location user)
    : handle(dlopen(file, RTLD_NOW | RTLD_LOCAL)), what(what), user(user) {
  if (!handle) fail(user, "there is no {} ({}); --on cpu needs none", what, dlerror());
}

void* DriverLibrary::address(const char* name) const {
  void* found = dlsym(handle, name);
  if (!found) fail(user, "the {} has no {}", what, name);
  return found;
}

size_t chooseDevice(ArrayRef<DeviceCandidate> devices, std::string_view choice, std::string_view api, Location user) {
  if (devices.empty()) fail(user, "there is no {} device; --on cpu needs none", api);
  size_t number = 0;
  const bool isByNumber = !llvm::StringRef(choice).getAsInteger(10, number);
  std::optional<size_t> best;
  std::string list;
  for (const auto [i, device] : llvm::enumerate(devices)) {
    list += format("\n  {}: {}{}{}", i, device.name, device.flaw.empty() ? "" : ", which ", device.flaw);
    const bool isMeant = isByNumber ? i == number : llvm::StringRef(device.name).contains_insensitive(choice);
    if (isMeant && device.flaw.empty() && (!best || device.rank > devices[*best].rank)) best = i;
  }
  if (best) return *best;
  fail(user, "no {} device{} can be used; there are:{}", api, choice.empty() ? "" : format(" like '{}'", choice), list);
}

void waitForKernel(function_ref<bool()> isDone, const Deadline& deadline, bool& abandoned, Location user) {
  while (!isDone()) {
    const std::string reason = deadline.reasonToStop();
    abandoned = !reason.empty();
    if (abandoned) fail(user, "{}", reason);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

} // namespace skerry
