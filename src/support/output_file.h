// Writes files whole or not at all.
#pragma once

#include "support/temporary.h"

#include <llvm/Support/raw_ostream.h>

#include <list>
#include <system_error>

namespace skerry {

using Writer = function_ref<void(llvm::raw_ostream&)>;

/// Files that are replaced together: until `commit`, each one that was there stays as it was.
class OutputFiles {
public:
  /// Keeps what `write` writes for `path`. Standard output, which is "-", and a pipe or a device get it at once.
  [[nodiscard]] std::error_code add(const std::string& path, Writer write);
  /// If it fails, `failed` is the file's path.
  [[nodiscard]] std::error_code commit(std::string& failed);

private:
  struct Draft {
    std::string target;
    bool replaces = false;
    Temporary file;

    std::error_code create(int& descriptor);
    std::error_code moveToTarget();
  };

  std::list<Draft> drafts;
};

} // namespace skerry
