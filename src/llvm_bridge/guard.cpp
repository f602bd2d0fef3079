// LLVM's readers trust their input more than they should, and its back ends report errors by exiting. The handlers
// here are the process's, so they are installed once and pass on whatever happens outside a guard.
#include "llvm_bridge/guard.h"

#include "ir/diagnostics.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/ErrorHandling.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <mutex>

namespace skerry {
namespace {

constexpr int crashSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr size_t handlerStackSize = size_t(1) << 16;

struct Guard {
  sigjmp_buf resume;
  std::string reason;
};

thread_local Guard* activeGuard = nullptr;
struct sigaction earlierActions[std::size(crashSignals)];

void onCrash(int signal) {
  if (activeGuard) siglongjmp(activeGuard->resume, 1);
  sigaction(signal, &earlierActions[llvm::find(crashSignals, signal) - crashSignals], nullptr);
  raise(signal);
}

void onFatalError(void* /*data*/, const char* reason, bool /*isCrash*/) {
  if (!activeGuard) {
    std::fprintf(stderr, "LLVM ERROR: %s\n", reason);
    return;
  }
  activeGuard->reason = reason;
  siglongjmp(activeGuard->resume, 1);
}

void installHandlers() {
  struct sigaction action = {};
  action.sa_handler = onCrash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const auto [signal, earlier] : llvm::zip(crashSignals, earlierActions)) sigaction(signal, &action, &earlier);
  llvm::install_fatal_error_handler(onFatalError);
  llvm::install_bad_alloc_error_handler(onFatalError);
}

} // namespace

void runGuarded(Location location, std::string_view failure, function_ref<void()> work) {
  static std::once_flag installed;
  std::call_once(installed, installHandlers);

  // After an overflow the handler needs a stack of its own. Its pages are not touched before then.
  const auto handlerStack = std::make_unique_for_overwrite<char[]>(handlerStackSize);
  const stack_t ours{.ss_sp = handlerStack.get(), .ss_flags = 0, .ss_size = handlerStackSize};
  stack_t theirs;
  sigaltstack(&ours, &theirs);

  const auto guard = std::make_unique<Guard>();
  const llvm::scope_exit restore([&theirs, outer = std::exchange(activeGuard, guard.get())] {
    activeGuard = outer;
    sigaltstack(&theirs, nullptr);
  });
  if (sigsetjmp(guard->resume, /*savemask=*/0) != 0)
    fail(location, "{}: {}", failure,
         guard->reason.empty() ? "it crashed" : llvm::StringRef(guard->reason).trim().str());
  work();
}

} // namespace skerry
