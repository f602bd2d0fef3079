// An array that is passed as an image: its shape, and the format of its channels.
#pragma once

#include "run/launch.h"

namespace skerry {

struct ImageArgument {
  enum class Kind : uint8_t { Float, Integer, Normalized };

  /// `refuse` throws, with the reason why the array is no image.
  ImageArgument(const KernelArgument& argument, function_ref<void(const std::string&)> refuse);

  /// OpenCL's CL_SNORM_INT8 to CL_FLOAT.
  uint32_t dataType() const;
  /// CL_R, CL_RG, CL_RGB or CL_RGBA.
  uint32_t order() const { return std::array{0x10B0U, 0x10B2U, 0x10B4U, 0x10B5U}[channels - 1]; }

  Kind kind = Kind::Float;
  /// Of one channel.
  unsigned bytes = 4;
  bool isSigned = false;
  unsigned channels = 1, axes = 1;
  /// Width, height and depth.
  std::array<int32_t, 3> size = {1, 1, 1};
};

} // namespace skerry
