#include "targets/spirv/capabilities.h"

#include "dialects/spirv/ops.h"
#include "ir/walk.h"

namespace skerry::spirv {
namespace {

/// What the APIs ask for beyond the grammar.
SmallVector<Capability, 0> askedByApi(OpRef op, Api api) {
  using enum Capability;
  if (api == Api::Vulkan && op.is(ControlBarrier) && ControlBarrierOp(op).executionScope() == Scope::Subgroup)
    return {GroupNonUniform};
  SmallVector<Capability, 0> asked;
  if (!op.is(Func)) return asked;
  for (const Type type : functionInputs(FuncOp(op).functionType())) {
    if (!type.is(TypeImage)) continue;
    const ImageType image(type);
    asked.push_back(image.access() == AccessQualifier::ReadWrite ? ImageReadWrite : ImageBasic);
    if (image.dim() == Dim::Dim1D) asked.push_back(Image1D);
    if (image.dim() == Dim::Buffer) asked.push_back(ImageBuffer);
  }
  return asked;
}

class Needs {
public:
  explicit Needs(const Options& options)
      : options(options), declared(options.isVulkan() || options.limits ? options.version : Version::v1_0) {}

  void meet(OpRef op, const Requirement& requirement) {
    if (options.limits) options.limits->require(op, requirement, "the target");
    chooseCapability(op, requirement);
    chooseVersionOrExtension(op, requirement.needs);
  }

  Attr asAttr(Context& context) const { return vceAttr(context, declared.version, capabilities, extensions); }

private:
  /// The first that suits, unless another has been declared. Vulkan wants narrow storage declared even so.
  void chooseCapability(OpRef op, const Requirement& requirement) {
    using enum Capability;
    const std::span<const Capability> choices = requirement.needs.capabilities;
    const auto choice = std::ranges::find_if(choices, [&](Capability each) {
      return options.allows(each) && each != (options.isVulkan() ? Kernel : Shader);
    });
    if (choice == choices.end()) return;
    const bool isForStorage = *choice == StorageBuffer8BitAccess || *choice == StorageBuffer16BitAccess;
    if (isForStorage ? declared.has(*choice) : declared.hasCapabilityFor(requirement.needs)) return;
    declared.add(*choice);
    capabilities.push_back(*choice);
    meet(op, {availabilityOf(*choice), requirement.cause});
  }

  /// Of several extensions, the last is Khronos's.
  void chooseVersionOrExtension(OpRef op, const Availability& needs) {
    if (!needs.reserved && needs.since <= options.version) {
      declared.version = std::max(declared.version, needs.since);
      return;
    }
    if (!needs.reserved && needs.extensions.empty() && needs.capabilities.empty())
      fail(op, "needs SPIR-V {}, but the target has {}", needs.since, options.version);
    for (const Extension extension : llvm::reverse(needs.extensions))
      if (!declared.hasVersionOrExtensionFor(needs) && (!options.limits || options.limits->has(extension)))
        declared.add(extensions.emplace_back(extension));
  }

  const Options& options;
  Features declared;
  SmallVector<Capability, 16> capabilities;
  SmallVector<Extension, 4> extensions;
};

} // namespace

void declareCapabilities(OpRef module, const Options& options) {
  Needs needs(options);
  needs.meet(
      module,
      {*findEnumerant(options.isVulkan() ? ExecutionModel::GLCompute : ExecutionModel::Kernel)->availability, {}});
  TypeRequirements types;
  walk(module, [&](OpRef op) {
    const auto meet = [&](const Requirement& requirement) { needs.meet(op, requirement); };
    forEachRequirement(op, meet);
    for (const Capability& asked : askedByApi(op, options.api)) meet({{.capabilities = {&asked, 1}}, {}});
    types.visit(op, meet);
  });
  SpirvModuleOp(module).setVceTriple(needs.asAttr(module.context()));
}

} // namespace skerry::spirv
