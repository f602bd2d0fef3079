#include "support/subprocess.h"

#include "support/format.h"
#include "support/limits.h"
#include "support/output_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <sys/wait.h>

#include <chrono>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <unistd.h>

namespace skerry {
namespace {

/// Gives an errno, or 0.
int spawn(ArrayRef<std::string> words, int log, Temporary& child) {
  SmallVector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, log, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // What we block or ignore for our own sake would be inherited.
  sigset_t none, ignored;
  sigemptyset(&none);
  sigemptyset(&ignored);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored, signal);
  posix_spawnattr_t signals;
  posix_spawnattr_init(&signals);
  posix_spawnattr_setsigmask(&signals, &none);
  posix_spawnattr_setsigdefault(&signals, &ignored);
  posix_spawnattr_setflags(&signals, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  int error = 0;
  withoutInterruption(
      [&] { error = posix_spawn(&child.process, arguments[0], &streams, &signals, arguments.data(), environ); });
  posix_spawnattr_destroy(&signals);
  posix_spawn_file_actions_destroy(&streams);
  return error;
}

/// Adds to the log what comes soon, and returns whether anything did.
bool readSome(pollfd& pipe, int milliseconds, std::string& log) {
  if (poll(&pipe, 1, milliseconds) <= 0) return false;
  char bytes[4096];
  const ssize_t size = read(pipe.fd, bytes, sizeof(bytes));
  if (size == 0) pipe.fd = -1;
  if (size > 0) log.append(bytes, size);
  return size > 0;
}

bool hasEnded(Temporary& child, ProgramResult& result) {
  int status = 0, ended = 0;
  withoutInterruption([&] {
    ended = waitpid(child.process, &status, WNOHANG);
    if (ended != 0) child.process = 0;
  });
  if (ended < 0)
    result.failure = "left no exit status, as happens where SIGCHLD is ignored";
  else if (ended > 0 && WIFSIGNALED(status))
    result.failure = format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  result.status = WEXITSTATUS(status);
  return ended != 0;
}

/// The end of the pipe is not the end of the program: it may close the pipe early, or leave it open in a child.
ProgramResult await(Temporary& child, pollfd pipe, double mostSeconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  ProgramResult result;
  for (bool isOver = false; result.log.size() <= limits::toolLogBytes;) {
    isOver = isOver || hasEnded(child, result);
    if (!isOver && std::chrono::duration<double>(Clock::now() - start).count() > mostSeconds)
      return {format("did not finish in {} s; --tool-timeout sets that limit", mostSeconds)};
    const int patience = isOver ? 0 : pipe.fd < 0 ? 1 : 50;
    if (!readSome(pipe, patience, result.log) && isOver) return result;
  }
  return {format("printed more than {} bytes", limits::toolLogBytes)};
}

} // namespace

ProgramResult runSubprocess(ArrayRef<std::string> words, double mostSeconds) {
  const auto notStarted = [](int error) {
    return ProgramResult{"could not be started: " + llvm::sys::StrError(error)};
  };
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return notStarted(errno);
  const llvm::scope_exit closePipe([&] { close(ends[0]); });
  Temporary child;
  const int error = spawn(words, ends[1], child);
  close(ends[1]);
  return error != 0 ? notStarted(error) : await(child, {ends[0], POLLIN, 0}, mostSeconds);
}

std::string ScratchFolder::parent() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
  // So that no program takes it for an option.
  [[maybe_unused]] const std::error_code ignored = llvm::sys::fs::make_absolute(path);
  return std::string(path);
}

std::error_code ScratchFolder::write(std::string_view name, std::string_view bytes) {
  std::error_code error;
  if (folder.path.empty())
    withoutInterruption([&] {
      if (std::string pattern = parent() + "/skerry-XXXXXX"; mkdtemp(pattern.data()))
        folder.path = std::move(pattern);
      else
        error = llvm::errnoAsErrorCode();
    });
  if (error) return error;
  OutputFiles files;
  std::string failed;
  error = files.add(path(name), [&](llvm::raw_ostream& out) { out << bytes; });
  return error ? error : files.commit(failed);
}

std::string ScratchFolder::path(std::string_view name) const { return format("{}/{}", folder.path, name); }

std::string ScratchFolder::read(std::string_view name) const {
  const auto buffer = llvm::MemoryBuffer::getFile(path(name));
  return buffer ? (*buffer)->getBuffer().str() : "";
}

} // namespace skerry
