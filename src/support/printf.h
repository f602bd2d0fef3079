// The formats of printf, as CUDA, HIP and OpenCL have them.
#pragma once

#include "support/adt.h"

namespace skerry {

/// Where a printf's arguments come from, each in its turn.
struct PrintArguments {
  function_ref<uint64_t(unsigned bytes)> number;
  function_ref<std::string()> string;
  /// Without it, a double is a number of eight bytes.
  function_ref<double()> real = {};
};

std::string formatMessage(llvm::StringRef rest, const PrintArguments& arguments);

} // namespace skerry
