// The chips reach each kind of memory with instructions of its own, and have no generic pointers. So a generic or
// constant pointer says in its top bits where it points, and each access through one is given a definite space.
#pragma once

#include "passes/common/state.h"

namespace skerry::r600::codegen {

/// What is added to an address in `space` to make it generic or constant.
uint32_t tagOf(unsigned space);

/// Afterwards no load, store or atomic is through such a pointer. Where it is not known what one points to, the access
/// is repeated for each space that it could be in, under a test of the tag.
void resolvePointers(FunctionState& function);

} // namespace skerry::r600::codegen
