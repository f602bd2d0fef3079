#include "driver/toolkits/libclc.h"

#include "ir/diagnostics.h"
#include "support/environment.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace skerry {

std::string findLibclc(std::string_view fileName, Location user) {
  SmallVector<std::string_view> folders{"/usr/lib/clc", "/usr/share/clc", "/usr/lib64/clc", "/usr/local/share/clc"};
  if (const std::string_view given = environment("LIBCLC_PATH"); !given.empty()) folders = {given};
  for (const std::string_view folder : folders)
    if (std::string path = format("{}/{}", folder, fileName); llvm::sys::fs::is_regular_file(path)) return path;
  fail(user, "this needs libclc's {}; install libclc-22, or set LIBCLC_PATH to its folder. Skerry looked in:\n  {}",
       fileName, llvm::join(folders, "\n  "));
}

} // namespace skerry
