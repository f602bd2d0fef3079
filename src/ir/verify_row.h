// Checks one op against its row of the table.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

/// Its attributes, and the number and types of its operands, results, successors and regions.
void verifyAgainstRow(OpRef op);

/// Its discardable attributes, and those of its arguments and results, through the dialects that they name.
void verifyDialectAttributes(OpRef op);

} // namespace skerry
