// Reads MLIR's text.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

struct ParseOptions {
  /// Wraps the top-level ops in a builtin.module, unless they are just that. Otherwise there must be exactly one op.
  bool implicitModule = true;
};

/// `source` must have been added to the context. Throws an Error for the first fault; the result is not yet verified.
Module parseText(Context& context, const Source& source, const ParseOptions& options = {});

/// The one attribute or type that is all of `text`, such as a pass option.
Attr parseAttribute(Context& context, std::string_view text);

} // namespace skerry
