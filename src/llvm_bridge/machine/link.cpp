// LLD as a library. It reads and writes only files, so the object and the result pass through temporary ones.
#include "ir/diagnostics.h"
#include "llvm_bridge/guard.h"
#include "llvm_bridge/machine/machine.h"
#include "llvm_bridge/start.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>

#include <mutex>

LLD_HAS_DRIVER(elf)

namespace skerry {
namespace {

void writeFile(int descriptor, std::string_view bytes, Location user) {
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << bytes;
  file.close();
  if (const std::error_code error = file.error()) {
    file.clear_error();
    fail(user, "cannot write a temporary file for the linker: {}", error.message());
  }
}

void runLld(ArrayRef<const char*> arguments, Location user) {
  startLlvmBackEnds();
  static std::mutex oneAtATime; // LLD's context is the process's.
  const std::scoped_lock lock(oneAtATime);
  std::string report;
  llvm::raw_string_ostream out(report);
  bool succeeded = false;
  runGuarded(user, "LLD failed",
             [&] { succeeded = lld::lldMain(arguments, out, out, {{lld::Gnu, &lld::elf::link}}).retCode == 0; });
  if (!succeeded)
    fail(user, "cannot link the code object: {}",
         std::string_view(llvm::StringRef(report).split("error: ").second.split('\n').first));
}

} // namespace

std::string linkSharedObject(std::string_view object, Location user) {
  llvm::SmallString<128> input;
  int descriptor = -1;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("skerry", "o", descriptor, input))
    fail(user, "cannot make a temporary file for the linker: {}; set TMPDIR", error.message());
  const std::string output = (input + ".so").str();
  const llvm::FileRemover inputRemover(input), outputRemover(output);
  writeFile(descriptor, object, user);
  runLld({"ld.lld", "-shared", "--no-undefined", "--threads=1", input.c_str(), "-o", output.c_str()}, user);
  const auto linked = llvm::MemoryBuffer::getFile(output);
  if (!linked) fail(user, "cannot read what the linker wrote: {}", linked.getError().message());
  return (*linked)->getBuffer().str();
}

} // namespace skerry
