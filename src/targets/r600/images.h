// OpenCL's images and samplers, as Mesa passes them to a kernel.
#pragma once

#include "ir/op_ref.h"

namespace skerry::r600::codegen {

/// Numbers the kernel's images and samplers, and turns the built-in functions that take them into intrinsics. An image
/// becomes a `byref` parameter of six words: its number, its size, and its channels' data type and order. All calls
/// that are passed an image must have been inlined.
void lowerImages(OpRef kernel);

} // namespace skerry::r600::codegen
