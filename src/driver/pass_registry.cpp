#include "driver/pass_registry.h"

#include "driver/target_options.h"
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
    {"rocdl-attach-target", "Add a ROCDL target to gpu.modules", "",
     "module triple chip features abi O wave64 fast daz finite-only unsafe-math correct-sqrt l", attachRocdlTarget},
    {"strip-debuginfo", "Make every location unknown", "", "", [](OpRef op, Options) { stripDebugInfo(op); }},
};

} // namespace

ArrayRef<PassDef> allPasses() { return passes; }

const PassDef* findPass(std::string_view name) {
  const PassDef* found = llvm::find_if(passes, [&](const PassDef& pass) { return pass.name == name; });
  return found == std::end(passes) ? nullptr : found;
}

} // namespace skerry
