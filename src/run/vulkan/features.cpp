#include "run/vulkan/features.h"

#include <cstring>

namespace skerry::vulkan {
namespace {

using enum spirv::Capability;

// These two stand for no capability's own feature.
constexpr spirv::Capability off = Matrix, ifThere = Shader;

struct FeatureRow {
  const char* extension;
  /// The minor version of Vulkan that took the extension in; 0 if none has.
  uint32_t core;
  /// A number where Debian's headers are too old for the name; 0 if the extension has no features.
  int structure;
  /// The capability that each flag gives. A capability needs one of its flags, if it has several.
  std::array<spirv::Capability, 20> flags = {ifThere};
  /// Of atomics: the flags from here on are for shared memory, and the others for buffers.
  size_t firstShared = 0;
};

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
constexpr FeatureRow featureRows[] = {
    {"VK_KHR_16bit_storage",
     1,
     FEATURES(16BIT_STORAGE_FEATURES),
     {StorageBuffer16BitAccess, StorageUniform16, StoragePushConstant16}},
    {"VK_KHR_variable_pointers",
     1,
     FEATURES(VARIABLE_POINTERS_FEATURES),
     {VariablePointersStorageBuffer, VariablePointers}},
    {"VK_KHR_storage_buffer_storage_class", 1, 0},
    {"VK_KHR_device_group", 1, 0},
    {"VK_KHR_8bit_storage",
     2,
     FEATURES(8BIT_STORAGE_FEATURES),
     {StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8}},
    {"VK_KHR_shader_float16_int8", 2, FEATURES(SHADER_FLOAT16_INT8_FEATURES), {Float16, Int8}},
    {"VK_KHR_shader_atomic_int64", 2, FEATURES(SHADER_ATOMIC_INT64_FEATURES), {Int64Atomics, Int64Atomics}, 1},
    {"VK_KHR_buffer_device_address", 2, FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES), {PhysicalStorageBufferAddresses}},
    {"VK_KHR_vulkan_memory_model",
     2,
     FEATURES(VULKAN_MEMORY_MODEL_FEATURES),
     {VulkanMemoryModel, VulkanMemoryModelDeviceScope, ifThere}},
    {"VK_EXT_descriptor_indexing",
     2,
     FEATURES(DESCRIPTOR_INDEXING_FEATURES),
     {off, off,
      off, UniformBufferArrayNonUniformIndexing,
      off, StorageBufferArrayNonUniformIndexing,
      off, off,
      off, off,
      off, off,
      off, off,
      off, off,
      off, off,
      off, RuntimeDescriptorArray}},
    {"VK_EXT_scalar_block_layout", 2, FEATURES(SCALAR_BLOCK_LAYOUT_FEATURES)},
    {"VK_KHR_uniform_buffer_standard_layout", 2, FEATURES(UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES)},
    {"VK_KHR_shader_subgroup_extended_types", 2, FEATURES(SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)},
    {"VK_KHR_shader_float_controls", 2, 0},
    {"VK_EXT_subgroup_size_control", 3, FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES), {ifThere, ifThere}},
    {"VK_KHR_maintenance4", 3, FEATURES(MAINTENANCE_4_FEATURES)},
    {"VK_KHR_zero_initialize_workgroup_memory", 3, FEATURES(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
    {"VK_KHR_shader_integer_dot_product", 3, FEATURES(SHADER_INTEGER_DOT_PRODUCT_FEATURES), {DotProduct}},
    {"VK_KHR_shader_non_semantic_info", 3, 0},
    {"VK_EXT_shader_subgroup_ballot", 0, 0},
    {"VK_EXT_shader_subgroup_vote", 0, 0},
    {"VK_EXT_shader_atomic_float",
     0,
     FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
     {ifThere, AtomicFloat32AddEXT, ifThere, AtomicFloat64AddEXT, ifThere, AtomicFloat32AddEXT, ifThere,
      AtomicFloat64AddEXT},
     4},
    {"VK_EXT_shader_atomic_float2",
     0,
     FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT),
     {ifThere, AtomicFloat16AddEXT, AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT, ifThere,
      AtomicFloat16AddEXT, AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT},
     5},
    {"VK_KHR_workgroup_memory_explicit_layout",
     0,
     FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
     {WorkgroupMemoryExplicitLayoutKHR, ifThere, WorkgroupMemoryExplicitLayout8BitAccessKHR,
      WorkgroupMemoryExplicitLayout16BitAccessKHR}},
    {"VK_KHR_shader_clock", 0, FEATURES(SHADER_CLOCK_FEATURES_KHR), {ShaderClockKHR, ShaderClockKHR}},
    {"VK_KHR_shader_subgroup_uniform_control_flow", 0, FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"VK_KHR_shader_bfloat16", 0, 1000141000, {BFloat16TypeKHR, BFloat16DotProductKHR, BFloat16CooperativeMatrixKHR}},
    {"VK_KHR_shader_quad_control", 0, 1000235000, {QuadControlKHR}},
    {"VK_KHR_shader_untyped_pointers", 0, 1000387000, {UntypedPointersKHR}},
    {"VK_KHR_shader_subgroup_rotate", 0, 1000416000, {GroupNonUniformRotateKHR, ifThere}},
    {"VK_KHR_shader_maximal_reconvergence", 0, 1000434000},
    {"VK_KHR_cooperative_matrix", 0, 1000506000, {CooperativeMatrixKHR}},
    {"VK_KHR_shader_float_controls2", 0, 1000528000, {FloatControls2}},
    {"VK_KHR_shader_expect_assume", 0, 1000544000, {ExpectAssumeKHR}},
    {"VK_KHR_shader_relaxed_extended_instruction", 0, 1000558000},
    {"VK_EXT_shader_replicated_composites", 0, 1000564000, {ReplicatedCompositesEXT}},
    {"VK_EXT_shader_float8", 0, 1000567000, {Float8EXT, Float8CooperativeMatrixEXT}},
    {"VK_KHR_shader_fma", 0, 1000579000, {FMAKHR, FMAKHR, FMAKHR}},
    {"VK_KHR_compute_shader_derivatives",
     0,
     1000201000,
     {ComputeDerivativeGroupQuadsNV, ComputeDerivativeGroupLinearNV}},
    {"VK_EXT_shader_64bit_indexing", 0, 1000627000, {Shader64BitIndexingEXT}},
    {"VK_EXT_shader_long_vector", 0, 1000635000, {LongVectorEXT}},
    {"VK_INTEL_shader_integer_functions2", 0, 1000209000, {IntegerFunctions2INTEL}},
    {"VK_NV_shader_sm_builtins", 0, 1000154000, {ShaderSMBuiltinsNV}},
    {"VK_NV_cooperative_matrix", 0, 1000249000, {CooperativeMatrixNV}},
    {"VK_NV_shader_subgroup_partitioned", 0, 0},
    {"VK_AMD_gcn_shader", 0, 0},
    {"VK_AMD_shader_ballot", 0, 0},
    {"VK_AMD_shader_trinary_minmax", 0, 0},
    {"VK_AMD_gpu_shader_half_float", 0, 0},
    {"VK_AMD_gpu_shader_int16", 0, 0},
    {"VK_GOOGLE_decorate_string", 0, 0},
    {"VK_GOOGLE_hlsl_functionality1", 0, 0},
    {"VK_GOOGLE_user_type", 0, 0},
    {"VK_KHR_portability_subset", 0, 0}, // A device that has it must be opened with it.
};
#undef FEATURES

/// Any other extension of SPIR-V has the name of Vulkan's, perhaps less its `shader_`.
constexpr std::pair<llvm::StringRef, llvm::StringRef> renamedExtensions[] = {
    {"SPV_KHR_physical_storage_buffer", "VK_KHR_buffer_device_address"},
    {"SPV_EXT_physical_storage_buffer", "VK_KHR_buffer_device_address"},
    {"SPV_KHR_shader_ballot", "VK_EXT_shader_subgroup_ballot"},
    {"SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote"},
    {"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
    {"SPV_EXT_shader_atomic_float16_add", "VK_EXT_shader_atomic_float2"},
    {"SPV_EXT_shader_atomic_float_min_max", "VK_EXT_shader_atomic_float2"},
};

#define FLAG(name) (offsetof(VkPhysicalDeviceFeatures, name) / sizeof(VkBool32))
constexpr std::pair<size_t, spirv::Capability> coreFlags[] = {
    {FLAG(robustBufferAccess), ifThere},
    {FLAG(shaderUniformBufferArrayDynamicIndexing), ifThere},
    {FLAG(shaderStorageBufferArrayDynamicIndexing), ifThere},
    {FLAG(shaderFloat64), Float64},
    {FLAG(shaderInt64), Int64},
    {FLAG(shaderInt16), Int16},
};
#undef FLAG

std::vector<VkExtensionProperties> extensionsOf(const Device& device) {
  uint32_t count = 0;
  SKERRY_VULKAN_CHECKED(vkEnumerateDeviceExtensionProperties, device.physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  SKERRY_VULKAN_CHECKED(vkEnumerateDeviceExtensionProperties, device.physical, nullptr, &count, all.data());
  return all;
}

/// Whether a row is the one for an extension of SPIR-V.
bool serves(llvm::StringRef vulkan, llvm::StringRef spirv) {
  for (const auto& [given, meant] : renamedExtensions)
    if (given == spirv) return vulkan == meant;
  const auto [vendor, rest] = spirv.substr(std::strlen("SPV_")).split('_');
  return vulkan == format("VK_{}_{}", vendor.str(), rest.str()) ||
         vulkan == format("VK_{}_shader_{}", vendor.str(), rest.str());
}

} // namespace

Features::Features(const Device& device, const SpirvInterface& entry) : device(device), entry(entry) {
  const std::vector<VkExtensionProperties> offered = extensionsOf(device);
  choose(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, coreFlags);
  for (const FeatureRow& row : featureRows) {
    const bool isCore = row.core != 0 && row.core <= VK_API_VERSION_MINOR(device.properties.apiVersion);
    const bool isOffered = llvm::any_of(offered, [&](const VkExtensionProperties& one) {
      return one.extensionName == std::string_view(row.extension);
    });
    if (!isCore && !isOffered) continue;
    if (!isCore) extensions.push_back(row.extension);
    SmallVector<std::pair<size_t, spirv::Capability>, 20> flags;
    for (const auto [index, capability] : llvm::enumerate(row.flags)) flags.emplace_back(index, capability);
    known[row.extension] = row.structure == 0 ? nullptr : &choose(row.structure, flags);
  }
  check();
}

/// Turns on those of the structure's flags that the device has, as modules often declare too little. Only the memory
/// model would add rules for a module that does not ask for it.
const FeatureBlock& Features::choose(int structure, Flags flags) {
  const auto type = static_cast<VkStructureType>(structure);
  FeatureBlock own = {type}, root = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  if (type != root.type) root.next = &own;
  SKERRY_VULKAN(vkGetPhysicalDeviceFeatures2)(device.physical, reinterpret_cast<VkPhysicalDeviceFeatures2*>(&root));
  FeatureBlock& chosen = blocks.emplace_back(FeatureBlock{type});
  if (blocks.size() > 1) blocks[blocks.size() - 2].next = &chosen;
  for (const auto& [index, capability] : flags)
    if (capability != off && (capability != VulkanMemoryModel || entry.needs(capability)))
      chosen.flags[index] = (root.next ? own : root).flags[index];
  return chosen;
}

void Features::check() const {
  const auto require = [&](bool isThere, spirv::Capability capability, std::string_view where = "") {
    if (!isThere && capability != off && capability != ifThere && entry.needs(capability))
      fail(entry.user, "the module needs the capability {}{}, which {} lacks", capability, where,
           device.properties.deviceName);
  };
  for (const auto& [index, capability] : coreFlags) require(blocks.front().flags[index] != 0, capability);
  for (const FeatureRow& row : featureRows)
    for (const auto [index, capability] : llvm::enumerate(row.flags)) {
      const auto gives = [&, wanted = capability](const auto& flag) {
        return flag.value() == wanted && has(row.extension, flag.index());
      };
      require(llvm::any_of(llvm::enumerate(row.flags), gives), capability);
      const bool isShared = index >= row.firstShared;
      if (llvm::is_contained(entry.atomics, AtomicUse{capability, isShared}))
        require(has(row.extension, index), capability, isShared ? " in shared memory" : " in buffers");
    }
  for (const std::string& name : entry.extensions) checkExtension(name);
}

void Features::checkExtension(llvm::StringRef name) const {
  const auto* row = llvm::find_if(featureRows, [&](const FeatureRow& each) { return serves(each.extension, name); });
  if (row == std::end(featureRows))
    fail(entry.user, "the module needs the extension {}, which Skerry cannot turn on", name.str());
  const bool isOneFeature = row->structure != 0 && row->flags[0] == ifThere && row->flags[1] == off;
  if (isOneFeature ? !has(row->extension) : !known.contains(row->extension))
    fail(entry.user, "the module needs the extension {}, which {} lacks", name.str(), device.properties.deviceName);
}

bool Features::has(std::string_view extension, size_t flag) const {
  const auto found = known.find(extension);
  return found != known.end() && found->second && found->second->flags[flag] != 0;
}

} // namespace skerry::vulkan
