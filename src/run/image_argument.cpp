#include "run/image_argument.h"

namespace skerry {

ImageArgument::ImageArgument(const KernelArgument& argument, function_ref<void(const std::string&)> refuse) {
  using Role = KernelArgument::Role;
  constexpr uint64_t longestSide = 16384;
  const llvm::StringRef type = llvm::StringRef(argument.descriptor).substr(1);
  const bool isFloat = type == "f2" || type == "f4", isSmall = llvm::is_contained({"i1", "u1", "i2", "u2"}, type);
  if (argument.role == Role::NormalizedImage ? !isSmall : !isSmall && !isFloat && type != "i4" && type != "u4")
    refuse(format("the elements of {} must be {}", argument.name,
                  argument.role == Role::NormalizedImage ? "integers of 8 or 16 bits"
                                                         : "f16, f32, or integers of up to 32 bits"));
  kind = isFloat ? Kind::Float : isSmall && argument.role != Role::Image ? Kind::Normalized : Kind::Integer;
  bytes = type[1] - '0';
  isSigned = type[0] == 'i';
  ArrayRef<uint64_t> shape = argument.shape;
  const uint64_t last = shape.size() > 2 ? shape.consume_back() : 1;
  if (shape.empty() || shape.size() > 3 || last < 1 || last > 4 ||
      llvm::any_of(shape, [](uint64_t side) { return side < 1 || side > longestSide; }))
    refuse(format("the shape of {} must be W, HxW, HxWxC or DxHxWxC, with C up to 4 and the rest up to {}",
                  argument.name, longestSide));
  channels = last;
  axes = shape.size();
  llvm::copy(llvm::reverse(shape), size.begin());
}

uint32_t ImageArgument::dataType() const {
  const unsigned wider = bytes / 2;
  if (kind == Kind::Float) return 0x10DC + wider;
  if (kind == Kind::Normalized) return (isSigned ? 0x10D0 : 0x10D2) + wider;
  return (isSigned ? 0x10D7 : 0x10DA) + wider;
}

} // namespace skerry
