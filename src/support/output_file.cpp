#include "support/output_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <sys/stat.h>

#include <climits>
#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace skerry {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeAndClose(int descriptor, Writer write) {
  llvm::raw_fd_ostream stream(descriptor, descriptor != STDOUT_FILENO);
  // A stream that is destroyed with an error ends the process.
  const llvm::scope_exit forgetError([&] {
    stream.flush();
    stream.clear_error();
  });
  stream.SetBufferSize(size_t(1) << 16);
  write(stream);
  if (descriptor == STDOUT_FILENO)
    stream.flush();
  else
    stream.close();
  return stream.error();
}

/// A pipe or a device cannot take back what it was given, so it gets nothing until all is ready.
std::error_code writeToStream(const std::string& path, Writer write) {
  std::string all;
  llvm::raw_string_ostream collector(all);
  write(collector);
  int descriptor = STDOUT_FILENO;
  if (path != "-")
    if (const std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting, fs::OF_Append))
      return error;
  return writeAndClose(descriptor, [&](llvm::raw_ostream& stream) { stream << all; });
}

/// Such as /dev/stdout, which may lead to a file that a shell holds open.
bool namesDescriptor(const std::string& path) {
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

/// With its slash; empty for a bare name.
std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// The file need not exist.
std::string followLinks(std::string path) {
  char text[PATH_MAX];
  for (ssize_t size = 0; (size = readlink(path.c_str(), text, sizeof(text))) > 0;)
    path = (text[0] == '/' ? "" : folderOf(path)) + std::string(text, size);
  return path;
}

} // namespace

std::error_code OutputFiles::Draft::create(int& descriptor) {
  // The name is short, since the target's may be as long as a name can be.
  const std::string stem = folderOf(target) + ".skerry-" + std::to_string(gettid()) + "-";
  std::error_code error = std::make_error_code(std::errc::file_exists);
  for (unsigned attempt = 0; error == std::errc::file_exists; ++attempt)
    withoutInterruption([&] {
      std::string path = stem + std::to_string(attempt);
      error = fs::openFileForWrite(path, descriptor, fs::CD_CreateNew, fs::OF_None, replaces ? 0600 : 0666);
      if (!error) file.path = std::move(path);
    });
  if (error || descriptor > STDERR_FILENO) return error;
  // A standard stream was closed, and what is meant for it must not land here.
  close(std::exchange(descriptor, fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  return descriptor < 0 ? std::make_error_code(std::errc::too_many_files_open) : error;
}

std::error_code OutputFiles::Draft::moveToTarget() {
  // ext4 writes a file out at once when it is renamed over another, which takes as long as a small compile.
  if (replaces && renameat2(AT_FDCWD, file.path.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return {};
  const std::error_code error = fs::rename(file.path, target);
  if (!error) file.path.clear();
  return error;
}

std::error_code OutputFiles::add(const std::string& path, Writer write) {
  if (namesDescriptor(path)) return writeToStream(path, write);
  fs::file_status status;
  const std::error_code absence = fs::status(path, status);
  if (absence && (absence != std::errc::no_such_file_or_directory || path.empty())) return absence;
  if (!absence && !fs::is_regular_file(status)) return writeToStream(path, write);
  if (!absence && access(path.c_str(), W_OK) != 0) return llvm::errnoAsErrorCode();

  Draft& draft = drafts.emplace_back();
  draft.target = followLinks(path);
  draft.replaces = !absence;
  int descriptor = -1;
  if (const std::error_code error = draft.create(descriptor)) return error;
  if (draft.replaces) fchmod(descriptor, status.permissions() & fs::all_all);
  return writeAndClose(descriptor, write);
}

std::error_code OutputFiles::commit(std::string& failed) {
  std::error_code error;
  withoutInterruption([&] {
    for (Draft& draft : drafts)
      if (!error && (error = draft.moveToTarget())) failed = draft.target;
  });
  return error;
}

} // namespace skerry
