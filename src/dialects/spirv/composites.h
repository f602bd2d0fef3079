// Finding a part of a composite type.
#pragma once

#include "dialects/spirv/types.h"

namespace skerry::spirv {

/// The part that an array of integer attributes picks; an error at `location` if there is none.
Type typeAt(Type composite, Attr indices, Location location);

} // namespace skerry::spirv
