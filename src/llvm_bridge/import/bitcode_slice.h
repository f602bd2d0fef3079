// Cuts the functions that are wanted out of a bitcode library, before LLVM sees it.
#pragma once

#include "support/adt.h"

namespace skerry::importing {

/// A module with the functions called `names`, all that they refer to, and every variable and alias. It is empty if the
/// library has nothing by those names, and none if the file is too unusual to cut.
std::optional<std::string> sliceBitcode(std::string_view library, ArrayRef<std::string_view> names);

} // namespace skerry::importing
