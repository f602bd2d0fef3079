// Cuts the functions that are wanted out of a bitcode library, before LLVM sees it.
#pragma once

#include "llvm_bridge/import/library_index.h"

namespace skerry::importing {

/// A module with the globals `roots`, all that they refer to, and every variable and alias. May throw GiveUp.
std::string sliceBitcode(LibraryIndex& library, ArrayRef<uint32_t> roots);

} // namespace skerry::importing
