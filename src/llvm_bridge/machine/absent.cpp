// In a build without LLVM's back ends, this takes the place of the files that need them.
#include "ir/diagnostics.h"
#include "llvm_bridge/machine/machine.h"

namespace skerry {
namespace {

[[noreturn]] void refuse(Location user) {
  fail(user, "this target needs LLVM's back ends, and Skerry was built with SKERRY_LLVM_BACK_ENDS=OFF");
}

} // namespace

void deriveTargetFeatures(OpRef module) { refuse(module.location()); }
std::string generateCode(OpRef module, const Machine&, const CodeOptions&) { refuse(module.location()); }
std::string assemble(const Source& source, const Machine&) { refuse({source.originAt(size_t(0))}); }
std::string linkSharedObject(std::string_view, Location user) { refuse(user); }

} // namespace skerry
