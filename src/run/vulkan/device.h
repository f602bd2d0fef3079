// A Vulkan device with the features that one shader needs, and the objects made on it.
#pragma once

#include "run/driver_library.h"
#include "run/spirv_interface.h"

#include <vulkan/vulkan_core.h>

#include <functional>

namespace skerry::vulkan {

/// These need a Device called `device` in scope. The second throws unless the call succeeds.
#define SKERRY_VULKAN(name) SKERRY_DRIVER_FUNCTION(device.loader, name)
#define SKERRY_VULKAN_CHECKED(name, ...) device.check(#name, SKERRY_VULKAN(name)(__VA_ARGS__))

/// Destroys objects in the reverse of the order in which they were made, unless a kernel may still use them.
class Cleanups {
public:
  Cleanups() = default;
  Cleanups(const Cleanups&) = delete;
  Cleanups& operator=(const Cleanups&) = delete;
  ~Cleanups();

  std::vector<std::function<void()>> steps;
  bool abandoned = false;
};

class Device {
public:
  /// Throws if there is no such device, or if it lacks something that the shader needs.
  Device(const SpirvInterface& entry, std::string_view choice);

  void check(const char* call, VkResult result) const;
  /// Throws unless `needed` is within `limit`.
  void checkLimit(std::string_view what, uint64_t needed, uint64_t limit) const;

  /// The object that `make` makes, which lasts as long as the device.
  template <class Info, class Object>
  Object create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*),
                void (*destroy)(VkDevice, Object, const VkAllocationCallbacks*), const char* what,
                const std::type_identity_t<Info>& info) {
    Object object = {};
    check(what, make(handle, &info, nullptr, &object));
    cleanups.steps.emplace_back([=, handle = handle] { destroy(handle, object, nullptr); });
    return object;
  }

  Location user;
  DriverLibrary loader;
  Cleanups cleanups;
  VkPhysicalDevice physical = {};
  VkPhysicalDeviceProperties properties = {};
  VkDevice handle = {};
  VkQueue queue = {};
  uint32_t queueFamily = 0;
  /// The bits of a timestamp that count; 0 if there are none.
  uint64_t timestampMask = 0;
  uint64_t largestAllocation = 0;
  /// The kernel's own, or else the device's usual one.
  uint32_t subgroupSize = 0;
  /// The most in a work-group whose pipeline asks for their size; 0 if none can.
  uint32_t mostSubgroups = 0;
  bool hasFullSubgroups = false, hasReconvergence = false;

private:
  void choose(std::string_view choice);
  /// A structure of properties, which the device must know.
  template <class Properties>
  Properties query(VkStructureType type) const {
    Properties found = {type};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &found};
    SKERRY_DRIVER_FUNCTION(loader, vkGetPhysicalDeviceProperties2)(physical, &all);
    return found;
  }
  void checkSubgroups(const SpirvInterface& entry, bool hasSizeControl);
  void checkFloatModes(const SpirvInterface& entry) const;
  void open(const SpirvInterface& entry);
};

} // namespace skerry::vulkan
