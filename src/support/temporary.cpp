#include "support/temporary.h"

#include <llvm/ADT/ScopeExit.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace skerry {
namespace {

constexpr int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

constinit bool isWatching = false;
// A signal handler reads these, so the lock is no mutex, and whoever holds it has the signals blocked.
constinit std::atomic_flag isLocked;
constinit Temporary* newest = nullptr;

sigset_t interruptionSet() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : interruptions) sigaddset(&set, signal);
  return set;
}

void lock() {
  while (isLocked.test_and_set(std::memory_order_acquire)) sched_yield();
}

/// Without allocating, which a signal handler must not do.
void emptyFolder(const char* path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) char entries[4096];
  for (ssize_t size = 0; (size = getdents64(folder, entries, sizeof(entries))) > 0;)
    for (const char* next = entries; next < entries + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(next);
      unlinkat(folder, entry->d_name, 0);
      next += entry->d_reclen;
    }
  close(folder);
}

} // namespace

void withoutInterruption(function_ref<void()> work) {
  if (!isWatching) return work();
  const sigset_t blocked = interruptionSet();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  lock();
  const llvm::scope_exit unlock([&] {
    isLocked.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  });
  work();
}

Temporary::Temporary() {
  if (!isWatching) return;
  withoutInterruption([&] {
    older = std::exchange(newest, this);
    if (older) older->newer = this;
  });
}

Temporary::~Temporary() {
  withoutInterruption([&] {
    remove();
    if (newest == this) newest = older;
    if (newer) newer->older = older;
    if (older) older->newer = newer;
  });
}

void Temporary::remove() const {
  if (process != 0 && kill(process, SIGKILL) == 0) waitpid(process, nullptr, 0);
  if (path.empty() || unlink(path.c_str()) == 0 || errno != EISDIR) return;
  emptyFolder(path.c_str());
  rmdir(path.c_str());
}

void Temporary::onInterruption(int signal) {
  lock(); // For good, so that no other thread makes more.
  for (const Temporary* each = newest; each; each = each->older) each->remove();
  constexpr std::string_view message = "skerry: interrupted\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  // A shell or make goes on to its next command unless the signal itself ends this one.
  std::signal(signal, SIG_DFL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  raise(signal);
  _exit(128 + signal); // The first process of a container is immune.
}

void Temporary::removeAllWhenInterrupted() {
  isWatching = true;
  struct sigaction ours = {}, before = {};
  ours.sa_handler = onInterruption;
  ours.sa_mask = interruptionSet();
  for (const int signal : interruptions)
    if (sigaction(signal, &ours, &before) == 0 && before.sa_handler == SIG_IGN) // As under nohup.
      sigaction(signal, &before, nullptr);
}

} // namespace skerry
