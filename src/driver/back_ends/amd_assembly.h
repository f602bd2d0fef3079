// AMD's assembly as an input.
#pragma once

#include "driver/compile.h"

namespace skerry {

/// Whether it starts as `--emit asm` does for those chips.
bool isAmdAssembly(const Source& source);
/// To a code object, or an object file, for the chip that it names.
Compiled assembleForAmd(Context& context, Source source, const CompileOptions& options);

} // namespace skerry
