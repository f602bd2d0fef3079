#include "driver/pass_registry.h"

#include "passes/strip_debug_info.h"

namespace skerry {
namespace {

using Options = const PassOptions&;

// In alphabetical order.
constexpr PassDef passes[] = {
    {"strip-debuginfo", "Make every location unknown", "", "", [](OpRef op, Options) { stripDebugInfo(op); }},
};

} // namespace

ArrayRef<PassDef> allPasses() { return passes; }

const PassDef* findPass(std::string_view name) {
  const PassDef* found = llvm::find_if(passes, [&](const PassDef& pass) { return pass.name == name; });
  return found == std::end(passes) ? nullptr : found;
}

} // namespace skerry
