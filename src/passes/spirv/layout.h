// Vulkan's standard layout of buffers, std430.
#pragma once

#include "ir/op_ref.h"

namespace skerry::spirv {

/// The pointer with offsets and strides on all that it points to, if that is a struct that needs and lacks them; else
/// the pointer itself. It is an error at `blamed` if a member has no layout.
Type withLayout(OpRef blamed, Type pointer);

} // namespace skerry::spirv
