// What ops and types need of a module's version, extensions and capabilities, and whether a target gives it.
#pragma once

#include "dialects/spirv/encoding.h"
#include "dialects/spirv/types.h"
#include "ir/op_ref.h"

#include <bitset>

namespace skerry::spirv {

struct Requirement {
  Availability needs;
  /// What has the need: a type, an enum's case, a decoration, or null for the op itself.
  Attr cause;
};
using RequirementVisitor = function_ref<void(const Requirement&)>;

/// Visits each need of the op's instruction, enums, decorations and builtins; not of its types or of what it holds.
void forEachRequirement(OpRef op, RequirementVisitor visit);

/// Visits the needs of types and of all that they hold, those of each type only once.
class TypeRequirements {
public:
  /// The types of the op's operands and results, and of a symbol that it defines.
  void visit(OpRef op, RequirementVisitor visit);

private:
  void visitAt(Type root, uint32_t rootPlace, RequirementVisitor visit);

  DenseSet<std::pair<Attr, uint32_t>> seen;
};

/// A version, with a set of capabilities and extensions.
class Features {
public:
  explicit Features(Version version) : version(version) {}
  /// From a #spirv.vce or a #spirv.target_env.
  explicit Features(Attr vceOrTargetEnv);

  /// Also all that it implies.
  void add(Capability capability);
  void add(Extension extension) { extensions.set(static_cast<size_t>(extension)); }
  bool has(Capability capability) const;
  bool has(Extension extension) const { return extensions.test(static_cast<size_t>(extension)); }

  bool hasCapabilityFor(const Availability& needs) const;
  /// Whether the version has it in its core, or an extension gives it. One that only a capability gates always is.
  bool hasVersionOrExtensionFor(const Availability& needs) const;
  bool allows(const Availability& needs) const { return hasCapabilityFor(needs) && hasVersionOrExtensionFor(needs); }
  /// An error at the op that names what is missing, unless it is allowed. `giver` is such as "the target".
  void require(OpRef op, const Requirement& requirement, std::string_view giver) const;

  Version version;

private:
  std::bitset<capabilityCount> capabilities;
  std::bitset<extensionCount> extensions;
};

/// What a module that declares the capability needs: its version or extensions, and no other capability.
Availability availabilityOf(Capability capability);

Attr vceAttr(Context& context, Version version, ArrayRef<Capability> capabilities, ArrayRef<Extension> extensions);
/// The `spirv.target_env` of the nearest op that has one, from `op` outwards; null if there is none.
TargetEnvAttr findTargetEnv(OpRef op);

} // namespace skerry::spirv
