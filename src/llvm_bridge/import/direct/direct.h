// Reads the LLVM IR that GPU front ends usually print straight into the dialect. LLVM's own parser takes longer than
// the whole rest of a compile, mostly in its lexer and in touching its code for the first time.
//
// This reader knows a subset, laid out as LLVM prints it, with no debug information. It reports nothing: at anything
// else, and at any fault, it gives up, and LLVM reads the file instead.
#pragma once

#include "llvm_bridge/import.h"

namespace skerry::importing {

/// The module is verified. `options.forCompiling` must be set.
std::optional<Module> readDirectly(Context& context, const Source& source, const ImportOptions& options);

} // namespace skerry::importing
