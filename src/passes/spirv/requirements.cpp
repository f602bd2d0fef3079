// spirv-update-vce, which declares what a module needs, and a listing of what each op needs.
#include "dialects/spirv/availability.h"
#include "dialects/spirv/verify.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"
#include "passes/spirv/edit.h"
#include "passes/spirv/passes.h"

#include <llvm/ADT/SetVector.h>

namespace skerry::spirv {
namespace {

/// Calls `visit` on all that `root` holds and then on itself, each op after its regions.
void walkUpwards(OpRef root, function_ref<void(OpRef)> visit) {
  for (unsigned i = 0; i < root.regionCount(); ++i)
    forEachOp(root.region(i), [&](OpRef op) { walkUpwards(op, visit); });
  visit(root);
}

/// The oldest version that the extension may be used with.
Version versionFor(Extension extension) {
  using enum Extension;
  const bool needsAllInterfaces =
      llvm::is_contained({SPV_EXT_mesh_shader, SPV_KHR_ray_tracing, SPV_NV_shader_invocation_reorder,
                          SPV_KHR_workgroup_memory_explicit_layout},
                         extension);
  return needsAllInterfaces ? Version::v1_4 : Version::v1_0;
}

/// The version that MLIR asks for with the capability, though its extension would do.
Version usualVersionFor(Capability capability) {
  using enum Capability;
  if (capability == VulkanMemoryModel || capability == VulkanMemoryModelDeviceScope) return Version::v1_5;
  return capability == DotProduct || capability == CooperativeMatrixKHR ? Version::v1_6 : Version::v1_0;
}

/// As in MLIR, the version is the oldest that extensions make do, and of alternatives the first that is allowed wins.
class Deduction {
public:
  explicit Deduction(TargetEnvAttr target) : allowed(target) {}

  void meet(OpRef op, const Requirement& requirement) {
    const Availability& needs = requirement.needs;
    allowed.require(op, requirement, "the target");
    chooseExtension(needs);
    const auto choice = std::ranges::find_if(needs.capabilities, [&](Capability each) { return allowed.has(each); });
    if (choice == needs.capabilities.end() || !capabilities.insert(*choice)) return;
    chooseExtension(availabilityOf(*choice));
    raiseVersion(usualVersionFor(*choice));
  }

  /// What not every client asks for is declared if the target has it.
  void prefer(OpRef op, Capability capability) {
    if (allowed.has(capability)) meet(op, {{.capabilities = {&capability, 1}}, {}});
  }
  void raiseVersion(Version wanted) { version = std::max(version, std::min(wanted, allowed.version)); }

  /// `declared` is what the module required before, or null. Its producer may know of needs that no table has, such as
  /// variable pointers and the indexing of descriptors, so it stays as far as the target has it.
  Attr finish(Context& context, VceAttr declared) {
    for (size_t i = 0, count = capabilities.size(); i < count; ++i) addImplied(capabilities[i]);
    if (declared) {
      raiseVersion(declared.version());
      keep(capabilities, declared.capabilities());
      keep(extensions, declared.extensions());
    }
    return vceAttr(context, version, capabilities.getArrayRef(), extensions.getArrayRef());
  }

private:
  template <class Enum>
  void keep(llvm::SetVector<Enum>& chosen, Attr declared) const {
    for (const Attr each : declared.children())
      if (each.is(kindOf(Enum())) && allowed.has(Enum(each.value()))) chosen.insert(Enum(each.value()));
  }

  void chooseExtension(const Availability& needs) {
    if (needs.extensions.empty()) return raiseVersion(needs.reserved ? Version::v1_0 : needs.since);
    if (!needs.reserved && needs.since == Version::v1_0) return;
    if (llvm::any_of(needs.extensions, [&](Extension each) { return extensions.contains(each); })) return;
    const bool isInCore = !needs.reserved && needs.since <= allowed.version;
    const auto choice =
        std::ranges::find_if(needs.extensions, [&](Extension each) { return isInCore || allowed.has(each); });
    // A target that has a capability has what declaring it takes.
    const Extension extension = choice == needs.extensions.end() ? needs.extensions.front() : *choice;
    extensions.insert(extension);
    raiseVersion(versionFor(extension));
  }

  void addImplied(Capability capability) {
    const std::span<const Capability> implied = findEnumerant(capability)->availability->capabilities;
    capabilities.insert(implied.begin(), implied.end());
    for (const Capability each : implied) addImplied(each);
  }

  const Features allowed;
  Version version = Version::v1_0;
  llvm::SetVector<Capability> capabilities;
  llvm::SetVector<Extension> extensions;
};

/// The rules that depend on more than one op's own attributes and types.
void meetRulesInProse(Deduction& deduction, OpRef op, const Symbols& symbols) {
  const auto isBeyondInputAndOutput = [&](Attr name) {
    const StorageClass storage = storageClassOf(GlobalVariableOp(symbols.find(leafName(name))).type());
    return storage != StorageClass::Input && storage != StorageClass::Output;
  };
  if (op.is(EntryPoint) && llvm::any_of(EntryPointOp(op).interface().children(), isBeyondInputAndOutput))
    deduction.raiseVersion(Version::v1_4);
  if (op.is(Select) && isComposite(op.resultType()) && !isVector(op.operandType(0)))
    deduction.raiseVersion(Version::v1_4);
  if (op.is(GroupNonUniformBroadcast) && !isConstantValue(op.body(), op.operand(1)))
    deduction.raiseVersion(Version::v1_5);
  if (!op.is(ImageRead) && !op.is(ImageSparseRead) && !op.is(ImageWrite)) return;
  const ImageType image(op.operandType(0));
  if (image.format() == ImageFormat::Unknown && image.dim() != Dim::SubpassData)
    deduction.prefer(op, op.is(ImageWrite) ? Capability::StorageImageWriteWithoutFormat
                                           : Capability::StorageImageReadWithoutFormat);
}

template <class Enum>
void addAlternatives(std::string& text, std::span<const Enum> choices) {
  std::string list;
  for (const Enum choice : choices) list.append(list.empty() ? " [" : ", ").append(toString(choice));
  if (!list.empty() && text.find(list + "]") == std::string::npos) text.append(list).append("]");
}

std::string describe(OpRef op) {
  Version least = Version::v1_0, most = latestVersion;
  std::string extensions, capabilities;
  forEachRequirement(op, [&](const Requirement& requirement) {
    const Availability& needs = requirement.needs;
    std::span<const Extension> giving = needs.extensions;
    if (giving.empty() && needs.capabilities.size() == 1)
      giving = availabilityOf(needs.capabilities.front()).extensions;
    // MLIR lists the extension of tensors along with that of graphs, which builds on it.
    static constexpr Extension ofGraphs[] = {Extension::SPV_ARM_graph, Extension::SPV_ARM_tensors};
    if (!giving.empty() && giving.front() == ofGraphs[0]) giving = ofGraphs;
    least = std::max(least, giving.empty() ? needs.since : versionFor(giving.front()));
    most = std::min(most, needs.until);
    addAlternatives(extensions, giving);
    // Nor does it know that DotProductInputAll serves for four bytes too.
    const bool isOfBytes = llvm::is_contained(needs.capabilities, Capability::DotProductInput4x8Bit);
    addAlternatives(capabilities, isOfBytes ? needs.capabilities.first(1) : needs.capabilities);
  });
  return format("{0} min version: {1}\n{0} max version: {2}\n{0} extensions: [{3} ]\n{0} capabilities: [{4} ]\n",
                op.name(), least, most, extensions, capabilities);
}

} // namespace

void updateVce(OpRef module) {
  Deduction deduction(requireTargetEnv(module));
  TypeRequirements types;
  const Symbols symbols(module);
  walkUpwards(module, [&](OpRef op) {
    const auto meet = [&](const Requirement& requirement) { deduction.meet(op, requirement); };
    forEachRequirement(op, meet);
    types.visit(op, meet);
    meetRulesInProse(deduction, op, symbols);
  });
  SpirvModuleOp(module).setVceTriple(deduction.finish(module.context(), VceAttr(SpirvModuleOp(module).vceTriple())));
}

std::string describeAvailability(OpRef root) {
  std::string text;
  walk(root, [&](OpRef function) {
    if (!function.has(FunctionLike) || !symbolName(function)) return;
    text.append(symbolName(function).bytes()).append("\n");
    walkUpwards(function, [&](OpRef op) {
      if (dialectOf(op.opcode()) == Dialect::spirv) text += describe(op);
    });
  });
  return text;
}

} // namespace skerry::spirv
