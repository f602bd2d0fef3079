// Makes a #nvvm.target, a #rocdl.target or a #spirv.target_env from a pass's options.
#include "driver/named_passes/target_options.h"

#include "dialects/nvvm/target.ops.h"
#include "dialects/rocdl/target.ops.h"
#include "dialects/spirv/availability.h"
#include "ir/node_draft.h"
#include "passes/mlir/passes.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

/// Null if there are none.
template <class Strings>
Attr stringArray(Context& context, const Strings& strings) {
  SmallVector<Attr> elements;
  for (const std::string_view each : strings) elements.push_back(stringAttr(context, each));
  return elements.empty() ? Attr() : arrayAttr(context, elements);
}

Attr nvvmFlags(Context& context, const PassOptions& options) {
  Attr flags;
  for (const std::string_view name : {"fast", "ftz"})
    if (options.flag(name)) flags = withEntry(context, flags, name, unitAttr);
  const std::string commandLine = options.text("ptxas-cmd-options");
  SmallVector<llvm::StringRef> words;
  llvm::SplitString(commandLine, words);
  return words.empty() ? flags : withEntry(context, flags, "ptxas-cmd-options", stringArray(context, words));
}

Attr rocdlFlags(Context& context, const PassOptions& options) {
  struct Switch {
    std::string_view option, flag;
    bool usual; ///< The flag records a departure from this.
  };
  constexpr Switch switches[] = {{"wave64", "no_wave64", true},
                                 {"fast", "fast", false},
                                 {"daz", "daz", false},
                                 {"finite-only", "finite_only", false},
                                 {"unsafe-math", "unsafe_math", false},
                                 {"correct-sqrt", "unsafe_sqrt", true}};
  Attr flags;
  for (const auto& [option, flag, usual] : switches)
    if (options.flag(option, usual) != usual) flags = withEntry(context, flags, flag, unitAttr);
  return flags;
}

/// Each of the target's string parameters is the option of the same name.
template <class Target>
void attach(OpRef root, const PassOptions& options, Attr flags) {
  Context& context = root.context();
  NodeDraft target(context, Target::code);
  for (const auto [index, parameter] : llvm::enumerate(attrDef(Target::code).params))
    if (parameter.shape->form == AttrShape::Form::String && options.has(parameter.name))
      target.set(index, stringAttr(context, options.text(parameter.name)));
  if (options.has("O")) target.setNumber(Target::Field::o, options.number("O", 0));
  target.set(Target::Field::flags, flags).set(Target::Field::link, stringArray(context, options.list("l")));
  mlir::attachTarget(root, options.text("module"), target.finish());
}

/// The case of an enum that `spelling`, given for `option`, names.
Attr caseOf(OpRef root, Kind kind, std::string_view option, std::string_view spelling) {
  const std::optional<uint64_t> value = attrDef(kind).enumDef->find(spelling);
  if (!value) fail(root, "cannot get a target: '{}' is no value of the option '{}'", spelling, option);
  return root.context().intern(kind, *value);
}

} // namespace

void attachSpirvTarget(OpRef root, const PassOptions& options) {
  using Field = spirv::TargetEnvAttr::Field;
  Context& context = root.context();
  const auto one = [&](Kind kind, std::string_view option, std::string_view absent = "Unknown") {
    return caseOf(root, kind, option, options.text(option, absent));
  };
  const auto all = [&](Kind kind, std::string_view option) {
    SmallVector<Attr> cases;
    for (const std::string& spelling : options.list(option)) cases.push_back(caseOf(root, kind, option, spelling));
    return arrayAttr(context, cases);
  };
  NodeDraft target(context, spirv::TargetEnv);
  target.set(Field::vce, spirv::VceAttr::get(context, one(spirv::VersionKind, "ver", "v1.0"),
                                             all(spirv::CapabilityKind, "caps"), all(spirv::ExtensionKind, "exts")));
  target.set(Field::api, one(spirv::ClientAPIKind, "client_api")).set(Field::vendor, one(spirv::VendorKind, "vendor"));
  target.set(Field::deviceType, one(spirv::DeviceTypeKind, "device_type"));
  if (options.has("device_id")) target.setNumber(Field::deviceId, options.number("device_id", 0));
  mlir::attachTarget(root, options.text("module"), target.finish());
}

void attachNvvmTarget(OpRef root, const PassOptions& options) {
  attach<nvvm::TargetAttr>(root, options, nvvmFlags(root.context(), options));
}

void attachRocdlTarget(OpRef root, const PassOptions& options) {
  attach<rocdl::TargetAttr>(root, options, rocdlFlags(root.context(), options));
}

} // namespace skerry
