// The parts of composite types and constants.
#pragma once

#include "dialects/spirv/types.h"
#include "ir/symbol_table.h"

namespace skerry::spirv {

/// The part that an array of integer attributes picks; an error at `location` if there is none.
Type typeAt(Type composite, Attr indices, Location location);

/// Whether the value of a constant has no bit set.
bool isAllZeros(Attr value);
/// Whether a spirv.GlobalVariable has an initializer, and that is such a constant.
bool startsAsZeros(OpRef variable, const Symbols& symbols);

} // namespace skerry::spirv
