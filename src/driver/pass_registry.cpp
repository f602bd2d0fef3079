#include "driver/pass_registry.h"

#include "driver/nvvm_target.h"
#include "passes/nvvm_to_llvm.h"
#include "passes/strip_debug_info.h"

namespace skerry {
namespace {

using Options = const PassOptions&;

// In alphabetical order.
constexpr PassDef passes[] = {
    {"convert-nvvm-to-llvm", "Write the nvvm ops that have no intrinsic as inline assembly", "", "",
     [](OpRef op, Options) { nvvm::convertToInlineAsm(op); }},
    {"llvm-optimize-for-nvvm-target", "Divide f16 by way of an approximate reciprocal", "", "",
     [](OpRef op, Options) { nvvm::expandHalfDivisions(op); }},
    {"nvvm-attach-target", "Add an NVVM target to gpu.modules", "",
     "module triple chip features O fast ftz l ptxas-cmd-options", attachNvvmTarget},
    {"strip-debuginfo", "Make every location unknown", "", "", [](OpRef op, Options) { stripDebugInfo(op); }},
};

} // namespace

ArrayRef<PassDef> allPasses() { return passes; }

const PassDef* findPass(std::string_view name) {
  const PassDef* found = llvm::find_if(passes, [&](const PassDef& pass) { return pass.name == name; });
  return found == std::end(passes) ? nullptr : found;
}

} // namespace skerry
