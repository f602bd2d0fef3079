// LLD as a library. It reads and writes only files, so the object and the result pass through temporary ones.
#include "ir/diagnostics.h"
#include "llvm_bridge/guard.h"
#include "llvm_bridge/machine/machine.h"
#include "llvm_bridge/start.h"
#include "support/subprocess.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/raw_ostream.h>

#include <mutex>

LLD_HAS_DRIVER(elf)

namespace skerry {
namespace {

void runLld(ArrayRef<const char*> arguments, Location user) {
  startLlvmBackEnds();
  static std::mutex oneAtATime; // LLD's context is the process's.
  const std::scoped_lock lock(oneAtATime);
  std::string report;
  llvm::raw_string_ostream out(report);
  bool succeeded = false;
  const auto link = [&] { succeeded = lld::lldMain(arguments, out, out, {{lld::Gnu, &lld::elf::link}}).retCode == 0; };
  // LLD puts LLVM's signal handlers over the host's and the guard's. They must go first, even if it fails.
  runGuarded(user, "LLD failed", [&] {
    const llvm::scope_exit restoreHandlers([] { llvm::sys::unregisterHandlers(); });
    runGuarded(user, "LLD failed", link);
  });
  if (!succeeded)
    fail(user, "cannot link the code object: {}",
         std::string_view(llvm::StringRef(report).split("error: ").second.split('\n').first));
}

} // namespace

std::string linkSharedObject(std::string_view object, Location user) {
  ScratchFolder folder;
  if (const std::error_code error = folder.write("kernel.o", object))
    fail(user, "cannot write the linker's input under {}: {}; set TMPDIR", ScratchFolder::parent(), error.message());
  const std::string input = folder.path("kernel.o"), output = folder.path("kernel.so");
  runLld({"ld.lld", "-shared", "--no-undefined", "--threads=1", input.c_str(), "-o", output.c_str()}, user);
  std::string linked = folder.read("kernel.so");
  if (linked.empty()) fail(user, "cannot read what the linker wrote");
  return linked;
}

} // namespace skerry
