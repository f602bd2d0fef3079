#include "driver/toolkits/spirv_val.h"

#include "support/environment.h"
#include "support/output_file.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace skerry {
namespace {

using spirv::Version;

constexpr unsigned timeLimitSeconds = 900;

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

void validateSpirv(std::string_view binary, const spirv::Environment& environment, Location user) {
  const std::string program = findValidator(user);
  llvm::SmallString<128> input, log;
  std::error_code error = llvm::sys::fs::createTemporaryFile("skerry", "spv", input);
  if (!error) error = llvm::sys::fs::createTemporaryFile("skerry", "log", log);
  const llvm::FileRemover removeInput(input), removeLog(log);
  if (!error) error = writeOutput(std::string(input), [&](llvm::raw_ostream& out) { out << binary; });
  if (error) fail(user, "cannot write spirv-val's input: {}", error.message());

  std::string cause;
  const int status =
      llvm::sys::ExecuteAndWait(program, {program, "--target-env", nameOf(environment), input}, std::nullopt,
                                {llvm::StringRef(), log.str(), log.str()}, timeLimitSeconds, 0, &cause);
  if (status < 0) fail(user, "{} did not finish: {}", program, cause);
  if (status == 0) return;
  const auto messages = llvm::MemoryBuffer::getFile(log);
  fail(user, "spirv-val refused the binary: {}", messages ? (*messages)->getBuffer().trim().str() : "");
}

} // namespace skerry
