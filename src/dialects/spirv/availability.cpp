// What a target gives. requirements.cpp has what ops and types need.
#include "dialects/spirv/availability.h"

namespace skerry::spirv {
namespace {

template <class Enum>
std::string alternatives(std::span<const Enum> choices) {
  std::string text;
  for (const Enum choice : choices) text.append(text.empty() ? "" : " or ").append(toString(choice));
  return text;
}

std::string describe(Attr cause) {
  if (!cause) return "";
  if (cause.is(AppliedDecoration)) return format(", for the decoration {},", static_cast<Decoration>(cause.value()));
  return format(", for {},", cause);
}

} // namespace

Features::Features(Attr vceOrTargetEnv) {
  const VceAttr vce(vceOrTargetEnv.is(TargetEnv) ? TargetEnvAttr(vceOrTargetEnv).vce() : vceOrTargetEnv);
  version = vce.version();
  for (const Attr capability : vce.capabilities().children()) add(static_cast<Capability>(capability.value()));
  for (const Attr extension : vce.extensions().children())
    if (extension.is(ExtensionKind)) add(static_cast<Extension>(extension.value()));
}

void Features::add(Capability capability) {
  if (has(capability)) return;
  capabilities.set(static_cast<size_t>(capability));
  for (const Capability implied : findEnumerant(capability)->availability->capabilities) add(implied);
}

bool Features::has(Capability capability) const { return capabilities.test(static_cast<size_t>(capability)); }

bool Features::hasCapabilityFor(const Availability& needs) const {
  if (needs.capabilities.empty() || llvm::any_of(needs.capabilities, [&](Capability each) { return has(each); }))
    return true;
  // This one is older than the capabilities for reductions and scans.
  return has(Extension::SPV_AMD_shader_ballot) &&
         llvm::equal(needs.capabilities, findEnumerant(GroupOperation::Reduce)->availability->capabilities);
}

bool Features::hasVersionOrExtensionFor(const Availability& needs) const {
  if (version > needs.until) return false;
  if (!needs.reserved && version >= needs.since) return true;
  if (needs.extensions.empty()) return needs.reserved || !needs.capabilities.empty();
  const auto hasOneOf = [&](const Availability& own) {
    return llvm::any_of(own.extensions, [&](Extension each) { return has(each); });
  };
  // A later extension may give an earlier one's instruction, by a capability of its own.
  return hasOneOf(needs) ||
         llvm::any_of(needs.capabilities, [&](Capability each) { return has(each) && hasOneOf(availabilityOf(each)); });
}

void Features::require(OpRef op, const Requirement& requirement, std::string_view giver) const {
  const Availability& needs = requirement.needs;
  if (allows(needs)) return;
  const std::string cause = describe(requirement.cause);
  if (!hasCapabilityFor(needs))
    fail(op, "needs{} the capability {}, which {} lacks", cause, alternatives(needs.capabilities), giver);
  if (version > needs.until)
    fail(op, "needs{} SPIR-V {} or earlier, but {} has {}", cause, needs.until, giver, version);
  if (needs.extensions.empty()) fail(op, "needs{} SPIR-V {}, but {} has {}", cause, needs.since, giver, version);
  fail(op, "needs{} {}the extension {}, which {} lacks", cause,
       needs.reserved ? "" : format("SPIR-V {} or ", needs.since), alternatives(needs.extensions), giver);
}

Availability availabilityOf(Capability capability) {
  Availability needs = *findEnumerant(capability)->availability;
  needs.capabilities = {};
  return needs;
}

Attr vceAttr(Context& context, Version version, ArrayRef<Capability> capabilities, ArrayRef<Extension> extensions) {
  const auto listOf = [&](auto cases) {
    SmallVector<Attr, 16> attrs;
    for (const auto each : cases) attrs.push_back(context.intern(kindOf(each), static_cast<uint64_t>(each)));
    return arrayAttr(context, attrs);
  };
  return VceAttr::get(context, versionAttr(context, version), listOf(capabilities), listOf(extensions));
}

TargetEnvAttr findTargetEnv(OpRef op) {
  for (; op; op = op.parent())
    if (const Attr found = lookup(op.discardableAttrs(), "spirv.target_env"); found.is(TargetEnv))
      return TargetEnvAttr(found);
  return TargetEnvAttr(Attr());
}

} // namespace skerry::spirv
