#include "driver/toolkits/libclc.h"

#include "driver/toolkits/search.h"
#include "support/environment.h"

namespace skerry {

std::string findLibclc(std::string_view fileName, Location user) {
  SmallVector<std::string_view> folders{"/usr/lib/clc", "/usr/share/clc", "/usr/lib64/clc", "/usr/local/share/clc"};
  if (const std::string_view given = environment("LIBCLC_PATH"); !given.empty()) folders = {given};
  Search search;
  for (const std::string_view folder : folders)
    if (search.tryPlace(std::string(folder), fileName)) return format("{}/{}", folder, fileName);
  search.giveUp(user, format("this needs libclc's {}; install libclc-22, or set LIBCLC_PATH to its folder", fileName));
}

} // namespace skerry
