#include "driver/libraries.h"

#include "dialects/llvm/globals.ops.h"
#include "driver/toolkits/rocm.h"
#include "ir/symbol_table.h"
#include "ir/walk.h"

namespace skerry {

void linkWhatIsNotProvided(OpRef module, bool (*isProvided)(std::string_view), std::string_view amdChip,
                           const CompileOptions& options) {
  const auto findUnknown = [&](function_ref<bool(std::string_view)> isOfLibrary) {
    OpRef unknown;
    forEachOp(module.region(), [&](OpRef op) {
      const std::string_view name = op.is(ll::Func) && op.region().empty() ? symbolName(op).bytes() : "";
      if (isOfLibrary(name) && !isProvided(name)) unknown = op;
    });
    return unknown;
  };
  constexpr unsigned reflectedChip = 90;
  LinkOptions link{.reflection = nvvmReflection(module, reflectedChip), .isProvided = isProvided};
  if (findUnknown(amdgpu::isLibraryName))
    link.constants = amdTargetOf(module, amdChip, options.features).libraryConstants();
  resolveReflection(module, link);
  if (!options.libraries.empty()) linkDeviceLibraries(module, options.libraries, link);
  if (const OpRef unknown = findUnknown([](std::string_view name) { return name.starts_with("__nv_"); }))
    linkDeviceLibraries(module, {findLibdevice(options.cuda, unknown.location())}, link);
  if (const OpRef unknown = findUnknown(amdgpu::isLibraryName))
    linkDeviceLibraries(module, findRocmLibraries(options.rocmPath, unknown.location()), link);
}

amdgpu::Target amdTargetOf(OpRef module, std::string_view chip, std::string_view features) {
  return {module, llvm::is_contained(amdgpu::chips(), chip) ? chip : "gfx942", features};
}

} // namespace skerry
