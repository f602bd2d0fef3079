// What can be done with an object for an R600-family chip, whoever compiled it.
#pragma once

#include "driver/compile.h"

namespace skerry {

bool isR600Object(const Source& source);

/// Throws unless the options ask for its listing, or for nothing in particular.
std::string listR600Object(const Source& source, const CompileOptions& options);

} // namespace skerry
