// What a module declares, against what its ops need and what its target gives.
#include "ir/walk.h"
#include "spirv_binary/check/checks.h"

namespace skerry::spirv {
namespace binary {
namespace {

constexpr std::string_view theTarget = "the target environment";

/// The grammar does not have these.
constexpr std::pair<Extension, Version> leastVersions[] = {
    {Extension::SPV_KHR_vulkan_memory_model, Version::v1_3},
    {Extension::SPV_EXT_mesh_shader, Version::v1_4},
    {Extension::SPV_KHR_workgroup_memory_explicit_layout, Version::v1_4},
    {Extension::SPV_NV_shader_invocation_reorder, Version::v1_4},
};

void checkApi(const CheckedModule& module, const Environment& environment) {
  const SpirvModuleOp op = module.op;
  const Features& features = module.features;
  if (features.version > environment.latest)
    fail(op, "is of SPIR-V {}, but the target takes {} at most", features.version, environment.latest);
  const bool isLogical = op.addressingModel() == AddressingModel::Logical ||
                         op.addressingModel() == AddressingModel::PhysicalStorageBuffer64;
  if (isLogical != module.isVulkan)
    fail(op, "has the addressing model {}, which {} lacks", op.addressingModel(), environment.api);
  if ((op.memoryModel() == MemoryModel::OpenCL) == module.isVulkan)
    fail(op, "has the memory model {}, which {} lacks", op.memoryModel(), environment.api);
  if ((op.memoryModel() == MemoryModel::Vulkan) != features.has(Capability::VulkanMemoryModel))
    fail(op, "needs both the memory model Vulkan and the capability VulkanMemoryModel, or neither");
  for (const Capability foreign : {Capability::Kernel, Capability::Addresses, Capability::Linkage})
    if (module.isVulkan && features.has(foreign)) fail(op, "has the capability {}, which Vulkan lacks", foreign);
}

/// After the ops, so that an error names the op that needs it, if one does.
void checkDeclarations(const CheckedModule& module, const std::optional<Features>& limits) {
  const VceAttr vce(module.op.vceTriple());
  if (limits && module.features.version > limits->version)
    fail(module.op, "is of SPIR-V {}, but {} has {}", module.features.version, theTarget, limits->version);
  for (const Attr declared : vce.capabilities().children()) {
    const auto capability = static_cast<Capability>(declared.value());
    module.features.require(module.op, {availabilityOf(capability), declared}, theModule);
    if (limits && !limits->has(capability))
      fail(module.op, "has the capability {}, which {} lacks", capability, theTarget);
  }
  for (const auto& [extension, least] : leastVersions)
    if (module.features.has(extension) && module.features.version < least)
      fail(module.op, "has the extension {}, which needs SPIR-V {}", extension, least);
  for (const Attr declared : vce.extensions().children())
    if (limits && declared.is(ExtensionKind) && !limits->has(static_cast<Extension>(declared.value())))
      fail(module.op, "has the extension {}, which {} lacks", static_cast<Extension>(declared.value()), theTarget);
}

/// Features takes the capability of a new instruction as proof of its version, which an older capability is not.
void checkVersion(const CheckedModule& module, OpRef op, const Availability& needs) {
  const auto brings = [&](Capability each) {
    return module.features.has(each) && (availabilityOf(each).reserved || availabilityOf(each).since >= needs.since);
  };
  if (!needs.reserved && module.features.version < needs.since && needs.extensions.empty() &&
      llvm::none_of(needs.capabilities, brings))
    fail(op, "needs SPIR-V {}, but {} has {}", needs.since, theModule, module.features.version);
}

/// Producers of kernels load, store and name halves with Float16Buffer alone, and consumers take that.
bool onlyMovesHalves(const CheckedModule& module, OpRef op) {
  return module.features.has(Capability::Float16Buffer) &&
         (op.is(Constant) || op.name().starts_with("spirv.CL.vload") || op.name().starts_with("spirv.CL.vstore"));
}

} // namespace
} // namespace binary

void checkModule(OpRef op, const Environment& environment) {
  using namespace binary;
  const Attr vce = SpirvModuleOp(op).vceTriple();
  if (!vce) fail(op, "needs 'requires #spirv.vce<...>' to be compiled; --spirv-update-vce deduces it");
  const CheckedModule module{SpirvModuleOp(op), Features(vce), environment.api == ClientAPI::Vulkan};
  checkApi(module, environment);

  TypeRequirements types;
  DenseSet<Type> laidOut;
  walk(op, [&](OpRef inner) {
    const auto require = [&](const Requirement& requirement) {
      if (environment.limits) environment.limits->require(inner, requirement, theTarget);
      module.features.require(inner, requirement, theModule);
      checkVersion(module, inner, requirement.needs);
    };
    forEachRequirement(inner, require);
    if (!onlyMovesHalves(module, inner)) types.visit(inner, require);
    if (module.isVulkan) checkVulkanOp(module, inner);
    if (inner.is(GlobalVariable)) checkVariable(module, inner, laidOut);
    if (inner.is(Func) && module.features.has(Capability::Shader)) checkStructure(inner);
  });
  checkDeclarations(module, environment.limits);
  checkEntryPoints(module);
}

} // namespace skerry::spirv
