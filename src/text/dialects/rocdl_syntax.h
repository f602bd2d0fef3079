// Later versions of MLIR, such as Triton's, write some of rocdl's constant operands as numbers or as keywords.
#pragma once

#include "text/parser.h"

namespace skerry::rocdl {

/// Whether the op is one of those: a buffer access, or an MFMA.
bool takesImmediates(const OpDef& def);
/// None if no immediate is next.
std::optional<int64_t> optionalImmediate(Parser& parser);

} // namespace skerry::rocdl
