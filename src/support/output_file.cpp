#include "support/output_file.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace skerry {
namespace {

namespace fs = llvm::sys::fs;

std::error_code writeAndClose(int descriptor, function_ref<void(llvm::raw_ostream&)> write) {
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
std::error_code writeToStream(const std::string& path, function_ref<void(llvm::raw_ostream&)> write) {
  std::string all;
  llvm::raw_string_ostream collector(all);
  write(collector);
  int descriptor = STDOUT_FILENO;
  if (path != "-")
    if (const std::error_code error = fs::openFileForWrite(path, descriptor)) return error;
  return writeAndClose(descriptor, [&](llvm::raw_ostream& stream) { stream << all; });
}

} // namespace

std::error_code writeOutput(const std::string& path, function_ref<void(llvm::raw_ostream&)> write) {
  fs::file_status status;
  const bool exists = path != "-" && !fs::status(path, status);
  if (path == "-" || (exists && !fs::is_regular_file(status))) return writeToStream(path, write);

  llvm::SmallString<256> target(path), temporary;
  if (exists && fs::is_symlink_file(path))
    if (const std::error_code error = fs::real_path(path, target)) return error;
  int descriptor = -1;
  for (unsigned attempt = 0;; ++attempt) {
    temporary.clear();
    (target + ".part" + llvm::Twine(getpid()) + "-" + llvm::Twine(attempt)).toVector(temporary);
    const std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None,
                                                       exists ? status.permissions() : 0666);
    if (!error) break;
    if (error != std::errc::file_exists) return error;
  }
  llvm::scope_exit discard([&] { unlink(temporary.c_str()); });
  if (const std::error_code error = writeAndClose(descriptor, write)) return error;
  // ext4 writes a file out at once when it is renamed over another, which takes as long as a small compile.
  if (exists && renameat2(AT_FDCWD, temporary.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return {};
  if (const std::error_code error = fs::rename(temporary, target)) return error;
  discard.release();
  return {};
}

} // namespace skerry
