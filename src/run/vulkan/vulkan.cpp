#include "run/vulkan/vulkan.h"

#include "run/vulkan/device.h"

#include <llvm/Support/Endian.h>

#include <cstring>

namespace skerry::vulkan {
namespace {

using Form = SpirvParameter::Form;

#define CREATE(Object, ...)                                                                                            \
  device.create(SKERRY_VULKAN(vkCreate##Object), SKERRY_VULKAN(vkDestroy##Object), "vkCreate" #Object, __VA_ARGS__)

constexpr VkShaderStageFlagBits compute = VK_SHADER_STAGE_COMPUTE_BIT;

/// An array of the host, its copy on the device, and the mapped buffer through which they are copied.
struct Mirror {
  MutableArrayRef<char> host;
  VkBuffer onDevice = {}, staging = {};
  void* mapped = nullptr;

  /// A shader may reach the last bytes by a wider access.
  VkDeviceSize size() const { return llvm::alignTo(std::max<size_t>(host.size(), 1), 16); }
};

struct Descriptor {
  SpirvParameter place;
  Mirror buffer;

  VkDescriptorType type() const {
    return place.isUniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }
};

MutableArrayRef<char> arrayIn(std::string& bytes) { return {bytes.data(), bytes.size()}; }

/// Lengthens `block` as needed, by whole words.
void place(std::string& block, uint64_t offset, std::string_view bytes) {
  block.resize(std::max<size_t>(block.size(), llvm::alignTo(offset + bytes.size(), 4)));
  block.replace(offset, bytes.size(), bytes);
}

class Dispatch {
public:
  Dispatch(const SpirvInterface& entry, const SpirvLaunch& fitted, const DeviceOptions& options)
      : entry(entry), fitted(fitted), launch(fitted.launch), device(entry, options.choice),
        limits(device.properties.limits), hasAddresses(entry.hasAddresses()) {
    checkShape();
    bindArguments();
    createLayout();
    record(createPipeline());
  }

  /// Returns the milliseconds that the dispatch took.
  float submit(const Deadline& deadline) {
    for (const Mirror& mirror : mirrors) {
      std::memset(mirror.mapped, 0, mirror.size());
      llvm::copy(mirror.host, static_cast<char*>(mirror.mapped));
    }
    VkFence fence = CREATE(Fence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    SKERRY_VULKAN_CHECKED(vkQueueSubmit, device.queue, 1, &info, fence);
    const auto isDone = [&] {
      const VkResult status = SKERRY_VULKAN(vkGetFenceStatus)(device.handle, fence);
      device.check("dispatch", status);
      return status == VK_SUCCESS;
    };
    waitForKernel(isDone, deadline, device.cleanups.abandoned, entry.user);
    std::array<uint64_t, 2> ticks = {};
    if (device.timestampMask != 0)
      SKERRY_VULKAN_CHECKED(vkGetQueryPoolResults, device.handle, timestamps, 0, 2, sizeof(ticks), ticks.data(),
                            sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    return static_cast<float>((ticks[1] - ticks[0]) & device.timestampMask) * limits.timestampPeriod / 1e6F;
  }

  void copyBack() const {
    for (const Mirror& mirror : mirrors)
      std::copy_n(static_cast<const char*>(mirror.mapped), mirror.host.size(), mirror.host.begin());
  }

  spirv::Log log() const { return moduleData.empty() ? spirv::Log() : spirv::readLog(entry.data, moduleData); }

private:
  uint64_t subgroupCount() const { return llvm::divideCeil(volume(launch.block), device.subgroupSize); }

  void checkShape() const {
    if (entry.block == Dimensions{})
      fail(entry.user, "{} does not state the size of its work-groups, as Vulkan needs", entry.name);
    device.checkLimit("threads in a work-group", volume(launch.block), limits.maxComputeWorkGroupInvocations);
    for (size_t axis = 0; axis < 3; ++axis) {
      device.checkLimit(format("threads along {}", "xyz"[axis]), launch.block[axis],
                        limits.maxComputeWorkGroupSize[axis]);
      device.checkLimit(format("work-groups along {}", "xyz"[axis]), launch.grid[axis],
                        limits.maxComputeWorkGroupCount[axis]);
    }
    if (entry.subgroupSize != 0 && device.mostSubgroups != 0)
      device.checkLimit("subgroups in a work-group", subgroupCount(), device.mostSubgroups);
    device.checkLimit("bytes of shared memory", llvm::SaturatingAdd(entry.staticSharedBytes, fitted.sharedBytes),
                      limits.maxComputeSharedMemorySize);
  }

  /// Vulkan promises a type with the flags that are wanted here. The host reads one that it caches much faster.
  uint32_t chooseMemory(uint32_t allowed, VkMemoryPropertyFlags wanted) const {
    VkPhysicalDeviceMemoryProperties kinds = {};
    SKERRY_VULKAN(vkGetPhysicalDeviceMemoryProperties)(device.physical, &kinds);
    const bool isMapped = (wanted & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
    for (const VkMemoryPropertyFlags flags : {isMapped ? wanted | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : wanted, wanted})
      for (uint32_t kind = 0; kind < kinds.memoryTypeCount; ++kind)
        if ((allowed >> kind & 1) != 0 && (kinds.memoryTypes[kind].propertyFlags & flags) == flags) return kind;
    fail(entry.user, "{} has no memory that suits a buffer", device.properties.deviceName);
  }

  std::pair<VkBuffer, VkDeviceMemory> allocate(VkDeviceSize size, VkBufferUsageFlags usage,
                                               VkMemoryPropertyFlags wanted) {
    device.checkLimit("bytes in one buffer", size, device.largestAllocation);
    device.checkLimit("blocks of memory", ++allocations, limits.maxMemoryAllocationCount);
    usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VkBuffer buffer = CREATE(Buffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage});
    VkMemoryRequirements needs = {};
    SKERRY_VULKAN(vkGetBufferMemoryRequirements)(device.handle, buffer, &needs);
    const uint32_t kind = chooseMemory(needs.memoryTypeBits, wanted);
    const VkMemoryAllocateFlagsInfo addressable = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                   .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkDeviceMemory memory = device.create(
        SKERRY_VULKAN(vkAllocateMemory), SKERRY_VULKAN(vkFreeMemory), "vkAllocateMemory",
        {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, hasAddresses ? &addressable : nullptr, needs.size, kind});
    SKERRY_VULKAN_CHECKED(vkBindBufferMemory, device.handle, buffer, memory, 0);
    return {buffer, memory};
  }

  Mirror mirrorOf(MutableArrayRef<char> host) {
    for (const Mirror& known : mirrors)
      if (known.host.data() == host.data()) return known;
    Mirror mirror = {host};
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                     (hasAddresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
    mirror.onDevice = allocate(mirror.size(), usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).first;
    const auto [staging, memory] =
        allocate(mirror.size(), 0, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    mirror.staging = staging;
    SKERRY_VULKAN_CHECKED(vkMapMemory, device.handle, memory, 0, VK_WHOLE_SIZE, 0, &mirror.mapped);
    return mirrors.emplace_back(mirror);
  }

  /// As eight bytes.
  std::string addressOf(MutableArrayRef<char> host) {
    if (!hasAddresses) return std::string(sizeof(uint64_t), 0); // The shader then reads through no pointer.
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = mirrorOf(host).onDevice};
    const bool isCore = device.properties.apiVersion >= VK_API_VERSION_1_2;
    const PFN_vkVoidFunction query = SKERRY_VULKAN(vkGetDeviceProcAddr)(
        device.handle, isCore ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR");
    const uint64_t address = reinterpret_cast<PFN_vkGetBufferDeviceAddress>(query)(device.handle, &info);
    return std::string(asBytes<uint64_t>(address));
  }

  void bindArguments() {
    for (const auto [parameter, argument] : llvm::zip(entry.parameters, launch.arguments)) {
      if (parameter.form == Form::Descriptor) {
        device.checkLimit(format("bytes in {}", argument.name), argument.data.size(),
                          parameter.isUniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange);
        descriptors.push_back({parameter, mirrorOf(argument.data)});
        continue;
      }
      const bool isAddress = argument.form == KernelArgument::Form::Buffer && parameter.form != Form::Bytes;
      place(argumentBytes, parameter.offset, isAddress ? addressOf(argument.data) : bytesOf(argument, parameter.size));
    }
    place(argumentBytes, entry.compiled.argumentBytes, {});
    pushConstants = entry.compiled.hasArgumentBuffer ? addressOf(arrayIn(argumentBytes)) : argumentBytes;
    if (entry.compiled.dataOffset) {
      moduleData.resize(entry.data.size);
      const std::string address = addressOf(arrayIn(moduleData));
      llvm::copy(entry.data.imageAt(llvm::support::endian::read64le(address.data())), moduleData.begin());
      place(pushConstants, *entry.compiled.dataOffset, address);
    }
    place(pushConstants, entry.compiled.pushConstantBytes, {});
    device.checkLimit("bytes of push constants", pushConstants.size(), limits.maxPushConstantsSize);
  }

  uint32_t pushedBytes() const { return static_cast<uint32_t>(pushConstants.size()); }

  void createLayout() {
    const uint64_t setCount = descriptors.empty() ? 0 : uint64_t(descriptors.back().place.set) + 1;
    device.checkLimit("descriptor sets", setCount, limits.maxBoundDescriptorSets);
    const size_t uniforms = llvm::count_if(descriptors, [](const Descriptor& one) { return one.place.isUniform; });
    device.checkLimit("uniform buffers", uniforms, limits.maxPerStageDescriptorUniformBuffers);
    device.checkLimit("storage buffers", descriptors.size() - uniforms, limits.maxPerStageDescriptorStorageBuffers);
    device.checkLimit("buffers", descriptors.size(), limits.maxPerStageResources);

    std::vector<std::vector<VkDescriptorSetLayoutBinding>> bindings(setCount);
    for (const Descriptor& one : descriptors) {
      if (one.place.element == 0) bindings[one.place.set].push_back({one.place.binding, one.type(), 0, compute});
      ++bindings[one.place.set].back().descriptorCount;
    }
    std::vector<VkDescriptorSetLayout> setLayouts;
    for (const auto& set : bindings)
      setLayouts.push_back(CREATE(DescriptorSetLayout, {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                        .bindingCount = static_cast<uint32_t>(set.size()),
                                                        .pBindings = set.data()}));
    const VkPushConstantRange pushed = {compute, 0, pushedBytes()};
    layout = CREATE(PipelineLayout, {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .setLayoutCount = static_cast<uint32_t>(setCount),
                                     .pSetLayouts = setLayouts.data(),
                                     .pushConstantRangeCount = pushed.size == 0 ? 0U : 1U,
                                     .pPushConstantRanges = &pushed});
    if (setCount != 0) fillSets(setLayouts);
  }

  void fillSets(ArrayRef<VkDescriptorSetLayout> setLayouts) {
    const auto count = static_cast<uint32_t>(descriptors.size()), setCount = static_cast<uint32_t>(setLayouts.size());
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count}};
    VkDescriptorPool pool = CREATE(DescriptorPool, {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                    .maxSets = setCount,
                                                    .poolSizeCount = 2,
                                                    .pPoolSizes = sizes});
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, setCount,
                                              setLayouts.data()};
    sets.resize(setCount);
    SKERRY_VULKAN_CHECKED(vkAllocateDescriptorSets, device.handle, &info, sets.data());
    for (const Descriptor& one : descriptors) {
      const VkDescriptorBufferInfo range = {one.buffer.onDevice, 0, std::max<size_t>(one.buffer.host.size(), 1)};
      const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .dstSet = sets[one.place.set],
                                          .dstBinding = one.place.binding,
                                          .dstArrayElement = one.place.element,
                                          .descriptorCount = 1,
                                          .descriptorType = one.type(),
                                          .pBufferInfo = &range};
      SKERRY_VULKAN(vkUpdateDescriptorSets)(device.handle, 1, &write, 0, nullptr);
    }
  }

  /// The threads of a compiled kernel's subgroup are to meet again where its branches do, as they would in its source.
  VkShaderModule createModule(bool usesSubgroups) {
    const std::string reconvergence = toString(spirv::Extension::SPV_KHR_maximal_reconvergence);
    const bool isAdded = usesSubgroups && device.hasReconvergence && !entry.compiled.name.empty() &&
                         !llvm::is_contained(entry.extensions, reconvergence);
    std::vector<uint32_t> words =
        isAdded ? entry.wordsWith(spirv::ExecutionMode::MaximallyReconvergesKHR, reconvergence) : entry.words;
    // The older name means the same, but needs an extension of Vulkan that excludes the one that is on.
    constexpr std::string_view older = "SPV_EXT_physical_storage_buffer", newer = "SPV_KHR_physical_storage_buffer";
    if (llvm::is_contained(entry.extensions, older))
      llvm::copy(newer, reinterpret_cast<char*>(words.data()) + asBytes<uint32_t>(words).find(older));
    return CREATE(ShaderModule, {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                 .codeSize = words.size() * sizeof(uint32_t),
                                 .pCode = words.data()});
  }

  VkPipeline createPipeline() {
    std::vector<VkSpecializationMapEntry> places;
    std::vector<uint64_t> values;
    for (const auto& [id, constant] : fitted.constants) {
      const size_t size = constant.type == types::i1 ? sizeof(VkBool32) : bitWidth(constant.type) / 8;
      places.push_back({id, static_cast<uint32_t>(values.size() * sizeof(uint64_t)), size});
      values.push_back(constant.value);
    }
    const VkSpecializationInfo constants = {static_cast<uint32_t>(places.size()), places.data(),
                                            values.size() * sizeof(uint64_t), values.data()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo width = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, device.subgroupSize};
    // Left to itself, a device may start subgroups that are narrower than their SubgroupSize says.
    const bool usesSubgroups = entry.subgroupSize != 0 || entry.needs(spirv::Capability::GroupNonUniform) ||
                               entry.needs(spirv::Capability::CooperativeMatrixKHR);
    const bool setsWidth = usesSubgroups && subgroupCount() <= device.mostSubgroups;
    const bool isFull = usesSubgroups && device.hasFullSubgroups && launch.block[0] % device.subgroupSize == 0;
    VkShaderModule module = createModule(usesSubgroups);
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, setsWidth ? &width : nullptr,
                  isFull ? VkFlags(VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) : 0U, compute, module,
                  entry.name.c_str(), &constants},
        .layout = layout};
    VkPipeline pipeline = {};
    SKERRY_VULKAN_CHECKED(vkCreateComputePipelines, device.handle, {}, 1, &info, nullptr, &pipeline);
    device.cleanups.steps.emplace_back([handle = device.handle, pipeline, destroy = SKERRY_VULKAN(vkDestroyPipeline)] {
      destroy(handle, pipeline, nullptr);
    });
    return pipeline;
  }

  /// Ends a step of the commands: what it wrote is there for the next, or for the host.
  void endStep(std::optional<uint32_t> timestamp = {}) const {
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    SKERRY_VULKAN(vkCmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                                        nullptr, 0, nullptr);
    if (timestamp && device.timestampMask != 0)
      SKERRY_VULKAN(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, *timestamp);
  }

  void copyAll(VkBuffer Mirror::* from, VkBuffer Mirror::* to) const {
    for (const Mirror& mirror : mirrors) {
      const VkBufferCopy whole = {0, 0, mirror.size()};
      SKERRY_VULKAN(vkCmdCopyBuffer)(commands, mirror.*from, mirror.*to, 1, &whole);
    }
  }

  void record(VkPipeline pipeline) {
    timestamps = CREATE(
        QueryPool,
        {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2});
    VkCommandPool pool = CREATE(
        CommandPool, {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.queueFamily});
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    SKERRY_VULKAN_CHECKED(vkAllocateCommandBuffers, device.handle, &info, &commands);
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    SKERRY_VULKAN_CHECKED(vkBeginCommandBuffer, commands, &begin);
    SKERRY_VULKAN(vkCmdResetQueryPool)(commands, timestamps, 0, 2);
    copyAll(&Mirror::staging, &Mirror::onDevice);
    endStep(0);

    SKERRY_VULKAN(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (!sets.empty())
      SKERRY_VULKAN(vkCmdBindDescriptorSets)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                                             static_cast<uint32_t>(sets.size()), sets.data(), 0, nullptr);
    if (pushedBytes() != 0)
      SKERRY_VULKAN(vkCmdPushConstants)(commands, layout, compute, 0, pushedBytes(), pushConstants.data());
    SKERRY_VULKAN(vkCmdDispatch)(commands, launch.grid[0], launch.grid[1], launch.grid[2]);
    endStep(1);

    copyAll(&Mirror::onDevice, &Mirror::staging);
    endStep();
    SKERRY_VULKAN_CHECKED(vkEndCommandBuffer, commands);
  }

  const SpirvInterface& entry;
  const SpirvLaunch& fitted;
  const Launch& launch;
  Device device;
  const VkPhysicalDeviceLimits& limits;
  bool hasAddresses;
  uint32_t allocations = 0;
  std::vector<Mirror> mirrors;
  /// In the order of their sets, bindings and elements.
  std::vector<Descriptor> descriptors;
  std::string argumentBytes, pushConstants, moduleData;
  std::vector<VkDescriptorSet> sets;
  VkPipelineLayout layout = {};
  VkQueryPool timestamps = {};
  VkCommandBuffer commands = {};
};

} // namespace

std::vector<float> run(const SpirvInterface& entry, const SpirvLaunch& fitted, const DeviceOptions& options) {
  Dispatch dispatch(entry, fitted, options);
  const Deadline deadline(options.stop);
  std::vector<float> times(options.repeat);
  for (float& time : times) time = dispatch.submit(deadline);
  dispatch.copyBack();
  const spirv::Log log = dispatch.log();
  if (options.print) options.print(log.text);
  if (!log.fault.empty()) fail(entry.user, "{}", log.fault);
  return times;
}

} // namespace skerry::vulkan
