// LLVM's readers trust their input more than they should, and its back ends report errors by exiting. Signal handlers
// belong to the process, so these are in place only while a guard is, and pass on what happens in other threads.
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
/// If it were smaller, LLD would allocate a stack of its own for each link, and leak it.
constexpr size_t handlerStackSize = size_t(96) << 10;

struct Guard {
  sigjmp_buf resume;
  std::string reason;
};

thread_local Guard* activeGuard = nullptr;
struct sigaction hostActions[std::size(crashSignals)];

void onCrash(int signal, siginfo_t* details, void* state) {
  if (activeGuard) siglongjmp(activeGuard->resume, 1);
  const struct sigaction& host = hostActions[llvm::find(crashSignals, signal) - crashSignals];
  if ((host.sa_flags & SA_SIGINFO) != 0) return host.sa_sigaction(signal, details, state);
  sigaction(signal, &host, nullptr);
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

void onOutOfMemory(void* data, const char* /*reason*/, bool isCrash) {
  if (!activeGuard) throw std::bad_alloc();
  onFatalError(data, "out of memory", isCrash);
}

/// The first guard to come installs the handlers, and the last to go puts the host's back.
void countGuards(int change) {
  static std::mutex turn;
  static int count = 0;
  const std::scoped_lock lock(turn);
  struct sigaction ours = {};
  ours.sa_sigaction = onCrash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const auto [signal, host] : llvm::zip(crashSignals, hostActions)) {
    if (count == 0) sigaction(signal, &ours, &host);
    if (count + change == 0) sigaction(signal, &host, nullptr);
  }
  count += change;
}

} // namespace

void installLlvmErrorHandlers() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    llvm::install_fatal_error_handler(onFatalError);
    llvm::install_bad_alloc_error_handler(onOutOfMemory);
  });
}

void runGuarded(Location location, std::string_view failure, function_ref<void()> work) {
  installLlvmErrorHandlers();
  // After an overflow the handler needs a stack of its own. Its pages are not touched before then.
  const auto handlerStack = std::make_unique_for_overwrite<char[]>(handlerStackSize);
  const auto guard = std::make_unique<Guard>();
  const stack_t ours{.ss_sp = handlerStack.get(), .ss_flags = 0, .ss_size = handlerStackSize};
  stack_t theirs;
  sigaltstack(&ours, &theirs);
  countGuards(1);
  const llvm::scope_exit restore([&theirs, outer = std::exchange(activeGuard, guard.get())] {
    activeGuard = outer;
    countGuards(-1);
    sigaltstack(&theirs, nullptr);
  });
  if (sigsetjmp(guard->resume, /*savemask=*/0) != 0)
    fail(location, "{}: {}", failure,
         guard->reason.empty() ? "it crashed" : llvm::StringRef(guard->reason).trim().str());
  work();
}

} // namespace skerry
