// What can be done with an object for an R600-family chip, whoever compiled it.
#pragma once

#include "driver/run.h"

namespace skerry {

bool isR600Object(const Source& source);

/// Throws unless the options ask for its listing, or for nothing in particular.
Compiled listR600Object(const Source& source, const CompileOptions& options);

/// `source` is an object, or a module to compile first.
void runOnR600(Context& context, const Source& source, Launch launch, const RunOptions& options);

} // namespace skerry
