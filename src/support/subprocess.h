// Running another program, such as ptxas, on files in a scratch folder. No shell is involved.
#pragma once

#include "support/temporary.h"

#include <system_error>

namespace skerry {

/// A private folder under $TMPDIR, which goes with all that is in it.
class ScratchFolder {
public:
  /// Makes the folder too, the first time. Then `path(name)` is the file's.
  [[nodiscard]] std::error_code write(std::string_view name, std::string_view bytes);
  std::string path(std::string_view name) const;
  /// Empty if there is no such file.
  std::string read(std::string_view name) const;

  /// Where the folder is made, for messages.
  static std::string parent();

private:
  Temporary folder;
};

struct ProgramResult {
  /// Why it did not run to an exit of its own, such as "was killed by signal 9 (Killed)"; empty if it did.
  std::string failure;
  int status = 0;
  /// Its standard output and standard error.
  std::string log;
};

/// The first word is the program's path. Any thread may call this: it uses no alarm and no signal handler.
ProgramResult runSubprocess(ArrayRef<std::string> words, double mostSeconds);

} // namespace skerry
