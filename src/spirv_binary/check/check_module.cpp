// What a module declares, against what its ops need and what its target gives.
#include "ir/walk.h"
#include "spirv_binary/check/checks.h"

namespace skerry::spirv {
namespace binary {
namespace {

constexpr std::string_view theModule = "the module's 'requires'", theTarget = "the target environment";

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
  for (const Attr declared : vce.extensions().children())
    if (limits && declared.is(ExtensionKind) && !limits->has(static_cast<Extension>(declared.value())))
      fail(module.op, "has the extension {}, which {} lacks", static_cast<Extension>(declared.value()), theTarget);
}

/// Without physical addresses, a pointer can only be chosen or stored as far as variable pointers allow.
void checkChosenPointer(const CheckedModule& module, OpRef op, Type type) {
  if (!isPointer(type) || !module.isVulkan || storageClassOf(type) == StorageClass::PhysicalStorageBuffer) return;
  const StorageClass storage = storageClassOf(type);
  if (storage != StorageClass::StorageBuffer && storage != StorageClass::Workgroup)
    fail(op, "chooses or keeps a pointer to {} while it runs, which logical addressing does not allow", storage);
  const Capability needed =
      storage == StorageClass::Workgroup ? Capability::VariablePointers : Capability::VariablePointersStorageBuffer;
  if (!module.features.has(needed))
    fail(op, "chooses or keeps a pointer, so it needs the capability {}, which {} lacks", needed, theModule);
}

void checkPointers(const CheckedModule& module, OpRef op) {
  if (op.is(Select) || op.is(Load) || op.is(FunctionCall)) checkChosenPointer(module, op, op.resultType());
  if (op.is(Variable)) checkChosenPointer(module, op, pointeeOf(op.resultType()));
  // A block that only one branch reaches, or a break, may pass a pointer along without a choice.
  const auto choosesAt = [&](const Successor& edge) {
    const OpRef first = op.body()[op.body().ops(edge.block).front()];
    return edge.count != 0 && !first.is(Loop) && !(first.is(Merge) && first.parent().is(Loop));
  };
  for (const Successor& edge : op.successors())
    if (choosesAt(edge))
      for (const Value argument : op.argumentsOf(edge)) checkChosenPointer(module, op, op.body().type(argument));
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
    };
    forEachRequirement(inner, require);
    types.visit(inner, require);
    checkPointers(module, inner);
    if (inner.is(GlobalVariable)) checkVariable(module, inner, laidOut);
    if (inner.is(Func) && module.features.has(Capability::Shader)) checkStructure(inner);
  });
  checkDeclarations(module, environment.limits);
  checkEntryPoints(module);
}

} // namespace skerry::spirv
