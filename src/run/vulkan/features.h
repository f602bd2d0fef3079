// The Vulkan features and extensions that SPIR-V's capabilities and extensions ask for.
#pragma once

#include "run/vulkan/device.h"

#include <deque>

namespace skerry::vulkan {

/// Every structure of features has this shape, with so many flags or fewer.
struct FeatureBlock {
  VkStructureType type;
  void* next;
  std::array<VkBool32, sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32)> flags;
};

struct Features {
  /// Throws if the device lacks one that the shader needs.
  Features(const Device& device, const SpirvInterface& entry);

  /// Whether the first flag of that structure is on.
  bool has(VkStructureType type) const;

  /// A chain for VkDeviceCreateInfo, from the front.
  std::deque<FeatureBlock> blocks;
  std::vector<const char*> extensions;
};

} // namespace skerry::vulkan
