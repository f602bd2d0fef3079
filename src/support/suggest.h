// Guessing what a misspelt name meant.
#pragma once

#include "support/adt.h"

namespace skerry {

/// "; did you mean 'PREFIXNAME'?" for the nearest of `known`, or nothing if none is near.
std::string didYouMean(std::string_view wrong, ArrayRef<std::string_view> known, std::string_view prefix = {});

} // namespace skerry
