#include "targets/spirv/capabilities.h"

#include "dialects/spirv/structure.ops.h"
#include "ir/walk.h"

namespace skerry::spirv {
namespace {

class Needs {
public:
  explicit Needs(const Options& options)
      : options(options), declared(options.isVulkan() || options.limits ? options.version : Version::v1_0) {}

  void meet(OpRef op, const Requirement& requirement) {
    const Availability& needs = requirement.needs;
    if (options.limits) options.limits->require(op, requirement, "the target");
    if (!needs.capabilities.empty()) {
      const auto* choice = llvm::find_if(ArrayRef(needs.capabilities.data(), needs.capabilities.size()),
                                         [&](Capability each) { return suits(each); });
      const bool isForStorage =
          *choice == Capability::StorageBuffer8BitAccess || *choice == Capability::StorageBuffer16BitAccess;
      if (isForStorage ? !declared.has(*choice) : !declared.hasCapabilityFor(needs))
        add(op, *choice, requirement.cause);
    }
    if (declared.hasVersionOrExtensionFor(needs) &&
        (needs.reserved || !needs.extensions.empty() || needs.since <= declared.version))
      return;
    if (!needs.reserved && needs.since <= options.version) {
      declared.version = std::max(declared.version, needs.since);
    } else if (needs.extensions.empty()) {
      fail(op, "needs SPIR-V {}, but the target has {}", needs.since, options.version);
    } else {
      const auto isAllowed = [&](Extension each) { return !options.limits || options.limits->has(each); };
      // The last is Khronos's, where a vendor's came before it.
      const Extension extension = *llvm::find_if(llvm::reverse(needs.extensions), isAllowed);
      declared.add(extension);
      extensions.push_back(extension);
    }
  }

  Attr asAttr(Context& context) const { return vceAttr(context, declared.version, capabilities, extensions); }

private:
  bool suits(Capability capability) const {
    return options.allows(capability) && (capability != (options.isVulkan() ? Capability::Kernel : Capability::Shader));
  }

  void add(OpRef op, Capability capability, Attr cause) {
    declared.add(capability);
    capabilities.push_back(capability);
    meet(op, {availabilityOf(capability), cause});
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
    types.visit(op, meet);
  });
  SpirvModuleOp(module).setVceTriple(needs.asAttr(module.context()));
}

} // namespace skerry::spirv
