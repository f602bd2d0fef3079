// Reads a whole .ptx file into the llvm dialect, so that it runs like any other module.
#pragma once

#include "ir/op_ref.h"

namespace skerry::ptx {

/// Whether the text starts as PTX must, with `.version`.
bool looksLikePtx(std::string_view text);

/// `source` must have been added to the context. The result is not yet verified.
Module readModule(Context& context, const Source& source);

} // namespace skerry::ptx
