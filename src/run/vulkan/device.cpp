#include "run/vulkan/device.h"

#include "run/vulkan/features.h"

namespace skerry::vulkan {
namespace {

constexpr std::pair<VkResult, std::string_view> resultNames[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, "the host is out of memory"},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, "the device is out of memory"},
    {VK_ERROR_INITIALIZATION_FAILED, "it could not be initialised"},
    {VK_ERROR_DEVICE_LOST, "the device was lost, perhaps to a fault in the kernel, which --on cpu would find"},
    {VK_ERROR_EXTENSION_NOT_PRESENT, "an extension is missing"},
    {VK_ERROR_FEATURE_NOT_PRESENT, "a feature is missing"},
    {VK_ERROR_INCOMPATIBLE_DRIVER, "there is no driver; Mesa's lavapipe is one for the CPU"},
    {VK_ERROR_UNKNOWN, "the driver gives no reason; spirv-val may, for a shader"},
};

constexpr std::pair<spirv::Capability, VkSubgroupFeatureFlagBits> subgroupFeatures[] = {
    {spirv::Capability::GroupNonUniformVote, VK_SUBGROUP_FEATURE_VOTE_BIT},
    {spirv::Capability::GroupNonUniformArithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
    {spirv::Capability::GroupNonUniformBallot, VK_SUBGROUP_FEATURE_BALLOT_BIT},
    {spirv::Capability::GroupNonUniformShuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
    {spirv::Capability::GroupNonUniformShuffleRelative, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
    {spirv::Capability::GroupNonUniformClustered, VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
    {spirv::Capability::GroupNonUniformQuad, VK_SUBGROUP_FEATURE_QUAD_BIT},
};

/// The highest minor version of SPIR-V that each minor version of Vulkan takes.
constexpr uint32_t spirvVersions[] = {0, 3, 5, 6};

int rankOf(VkPhysicalDeviceType type) {
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : 1;
}

} // namespace

Cleanups::~Cleanups() {
  if (abandoned) return;
  for (const std::function<void()>& step : llvm::reverse(steps)) step();
}

Device::Device(const SpirvInterface& entry, std::string_view choice)
    : user(entry.user), loader("libvulkan.so.1", "Vulkan loader", user) {
  choose(choice);
  const uint32_t version = entry.minorVersion(), most = spirvVersions[VK_API_VERSION_MINOR(properties.apiVersion)];
  if (version > most)
    fail(user, "the module is SPIR-V 1.{}, and {} takes 1.{} at most", version, properties.deviceName, most);
  open(entry);
}

void Device::check(const char* call, VkResult result) const {
  if (result >= 0) return;
  const auto* known = llvm::find_if(resultNames, [&](const auto& row) { return row.first == result; });
  fail(user, "Vulkan's {} failed: {}", call,
       known == std::end(resultNames) ? format("error {}", static_cast<int>(result)) : std::string(known->second));
}

void Device::checkLimit(std::string_view what, uint64_t needed, uint64_t limit) const {
  if (needed > limit)
    fail(user, "the launch needs {} {}, and {} allows {}", needed, what, properties.deviceName, limit);
}

void Device::choose(std::string_view choice) {
  const Device& device = *this;
  const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "skerry", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = {};
  SKERRY_VULKAN_CHECKED(vkCreateInstance, &info, nullptr, &instance);
  cleanups.steps.emplace_back([instance, destroy = SKERRY_VULKAN(vkDestroyInstance)] { destroy(instance, nullptr); });

  uint32_t count = 0;
  // The loader reports an error when no driver has a device.
  if (SKERRY_VULKAN(vkEnumeratePhysicalDevices)(instance, &count, nullptr) < 0) count = 0;
  std::vector<VkPhysicalDevice> all(count);
  if (count > 0) SKERRY_VULKAN_CHECKED(vkEnumeratePhysicalDevices, instance, &count, all.data());
  std::vector<DeviceCandidate> candidates;
  for (VkPhysicalDevice one : all) {
    SKERRY_VULKAN(vkGetPhysicalDeviceProperties)(one, &properties);
    candidates.push_back({properties.deviceName, rankOf(properties.deviceType),
                          properties.apiVersion < VK_API_VERSION_1_1 ? "lacks Vulkan 1.1" : ""});
  }
  physical = all[chooseDevice(candidates, choice, "Vulkan", user)];
  SKERRY_VULKAN(vkGetPhysicalDeviceProperties)(physical, &properties);
  properties.apiVersion = std::min(properties.apiVersion, application.apiVersion);
}

void Device::checkSubgroups(const SpirvInterface& entry, bool hasSizeControl) {
  using Sizes = VkPhysicalDeviceSubgroupSizeControlProperties;
  const Sizes sizes =
      hasSizeControl ? query<Sizes>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) : Sizes();
  const auto subgroups =
      query<VkPhysicalDeviceSubgroupProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  const bool canChoose = (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  const uint32_t least = canChoose ? sizes.minSubgroupSize : subgroups.subgroupSize,
                 most = canChoose ? sizes.maxSubgroupSize : subgroups.subgroupSize;
  if (entry.subgroupSize != 0 && (entry.subgroupSize < least || entry.subgroupSize > most))
    fail(user, "the kernel needs a subgroup width of {}, which {} lacks: it has {}", entry.subgroupSize,
         properties.deviceName, least == most ? format("{}", least) : format("{} to {}", least, most));
  subgroupSize = entry.subgroupSize != 0 ? entry.subgroupSize : subgroups.subgroupSize;
  mostSubgroups = canChoose ? sizes.maxComputeWorkgroupSubgroups : 0;
  for (const auto& [capability, flag] : subgroupFeatures)
    if (entry.needs(capability) && (subgroups.supportedOperations & flag) == 0)
      fail(user, "the module needs the subgroup capability {}, which {} lacks", capability, properties.deviceName);
}

void Device::checkFloatModes(const SpirvInterface& entry) const {
  using enum spirv::ExecutionMode;
  const auto has =
      query<VkPhysicalDeviceFloatControlsProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
#define BY_WIDTH(mode)                                                                                                 \
  {                                                                                                                    \
    mode, { has.shader##mode##Float16, has.shader##mode##Float32, has.shader##mode##Float64 }                          \
  }
  const std::pair<spirv::ExecutionMode, std::array<VkBool32, 3>> rows[] = {
      BY_WIDTH(DenormPreserve), BY_WIDTH(DenormFlushToZero), BY_WIDTH(SignedZeroInfNanPreserve),
      BY_WIDTH(RoundingModeRTE), BY_WIDTH(RoundingModeRTZ)};
#undef BY_WIDTH
  for (const auto& [mode, width] : entry.modes)
    for (const auto& [known, flags] : rows)
      if (known == mode && flags[std::min(width / 32, 2U)] == 0)
        fail(user, "the module needs {} for floats of {} bits, which {} lacks", mode, width, properties.deviceName);
}

void Device::open(const SpirvInterface& entry) {
  const Device& device = *this;
  const Features features(device, entry);
  checkSubgroups(entry, features.has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME));
  checkFloatModes(entry);
  hasFullSubgroups = features.has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, 1);
  hasReconvergence = features.has("VK_KHR_shader_maximal_reconvergence");
  largestAllocation =
      query<VkPhysicalDeviceMaintenance3Properties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
          .maxMemoryAllocationSize;

  std::array<VkQueueFamilyProperties, 16> families = {};
  auto count = static_cast<uint32_t>(families.size());
  SKERRY_VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(physical, &count, families.data());
  while (queueFamily < count && (families[queueFamily].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++queueFamily;
  if (queueFamily == count) fail(user, "{} has no compute queue", properties.deviceName);
  timestampMask = llvm::maskTrailingOnes<uint64_t>(families[queueFamily].timestampValidBits);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = queueFamily,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features.blocks.front(),
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queueInfo,
                                   .enabledExtensionCount = static_cast<uint32_t>(features.extensions.size()),
                                   .ppEnabledExtensionNames = features.extensions.data()};
  SKERRY_VULKAN_CHECKED(vkCreateDevice, physical, &info, nullptr, &handle);
  cleanups.steps.emplace_back([this, destroy = SKERRY_VULKAN(vkDestroyDevice)] { destroy(handle, nullptr); });
  SKERRY_VULKAN(vkGetDeviceQueue)(handle, queueFamily, 0, &queue);
}

} // namespace skerry::vulkan
