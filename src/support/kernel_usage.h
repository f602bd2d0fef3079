// What a compiled kernel takes of its chip, for --report.
#pragma once

#include "support/adt.h"

namespace skerry {

struct KernelUsage {
  std::string name;
  /// Each target has its own. Where it knows them, `registers`, `shared_bytes` and `stack_bytes` are among them.
  std::vector<std::pair<std::string_view, uint64_t>> figures = {};
};

} // namespace skerry
