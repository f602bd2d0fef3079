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

  /// Whether the device has the extension, and that flag of its structure is on.
  bool has(std::string_view extension, size_t flag = 0) const;

  /// A chain for VkDeviceCreateInfo, from the front.
  std::deque<FeatureBlock> blocks;
  std::vector<const char*> extensions;

private:
  using Flags = ArrayRef<std::pair<size_t, spirv::Capability>>;

  const FeatureBlock& choose(int structure, Flags flags);
  void check() const;
  void checkExtension(llvm::StringRef name) const;

  const Device& device;
  const SpirvInterface& entry;
  /// The device's extensions among those that are known, each with its features if it has any.
  std::map<std::string_view, const FeatureBlock*> known;
};

} // namespace skerry::vulkan
