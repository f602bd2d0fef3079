// Writes a file whole or not at all.
#pragma once

#include "support/adt.h"

#include <llvm/Support/raw_ostream.h>

#include <system_error>

namespace skerry {

/// Calls `write` and puts what it wrote at `path`, or on standard output for "-". If it throws, or the disk is full,
/// a file that was there stays as it was.
[[nodiscard]] std::error_code writeOutput(const std::string& path, function_ref<void(llvm::raw_ostream&)> write);

} // namespace skerry
