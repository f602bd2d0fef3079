#include "driver/toolkits/spirv_val.h"

#include "support/environment.h"
#include "support/subprocess.h"

#include <llvm/Support/Program.h>

namespace skerry {
namespace {

using spirv::Version;

constexpr size_t longestMessage = 4000;

/// spirv-val's environments for OpenCL end at SPIR-V 1.2, so those modules are held to the standard alone.
std::string_view nameOf(const spirv::Environment& environment) {
  if (environment.api != spirv::ClientAPI::Vulkan) return "spv1.6";
  if (environment.latest == Version::v1_0) return "vulkan1.0";
  return environment.latest <= Version::v1_3   ? "vulkan1.1"
         : environment.latest <= Version::v1_5 ? "vulkan1.2"
                                               : "vulkan1.3";
}

std::string findValidator(Location user) {
  const llvm::StringRef folder = environment("SPIRV_TOOLS");
  const auto found = llvm::sys::findProgramByName("spirv-val", folder.empty() ? ArrayRef<llvm::StringRef>() : folder);
  if (!found) fail(user, "--validate needs spirv-val, on the PATH or in the folder that $SPIRV_TOOLS names");
  return *found;
}

} // namespace

void validateSpirv(std::string_view binary, const spirv::Environment& environment, double mostSeconds, Location user) {
  const std::string program = findValidator(user);
  ScratchFolder folder;
  if (const std::error_code error = folder.write("module.spv", binary))
    fail(user, "cannot write spirv-val's input under {}: {}; set TMPDIR", ScratchFolder::parent(), error.message());
  const ProgramResult result = runSubprocess(
      {program, "--target-env", std::string(nameOf(environment)), folder.path("module.spv")}, mostSeconds);
  if (!result.failure.empty()) fail(user, "{} {}", program, result.failure);
  if (result.status != 0)
    fail(user, "spirv-val refused the binary: {}", llvm::StringRef(result.log).trim().take_front(longestMessage).str());
}

} // namespace skerry
