// Checks of the instructions on images, with their image operands, and on meshes.
#include "dialects/spirv/encoding.h"
#include "dialects/spirv/graphics.hooks.h"
#include "dialects/spirv/graphics.ops.h"
#include "dialects/spirv/type_rules.h"
#include "dialects/spirv/verify.h"

#include <bit>

namespace skerry::spirv {
namespace {

enum class Use : uint8_t { ImplicitLod, ExplicitLod, Gather, Texel };

ImageType imageIn(Type type) { return ImageType(type.is(TypeSampledImage) ? SampledImageType(type).image() : type); }

void requireDim(OpRef op, std::string_view what, std::initializer_list<Dim> allowed) {
  const Dim dim = imageIn(op.operandType(0)).dim();
  if (!llvm::is_contained(allowed, dim)) fail(op, "cannot {} an image of the dimensionality {}", what, dim);
}

void requireSingleSampled(OpRef op) {
  if (imageIn(op.operandType(0)).sampling() != ImageSampling::SingleSampled)
    fail(op, "cannot use a multisampled image");
}

void requireLevels(OpRef op) {
  requireDim(op, "have a level of detail in", {Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube});
  requireSingleSampled(op);
}

/// Of a position within one layer.
unsigned coordinateCount(Dim dim) {
  if (dim == Dim::Dim1D || dim == Dim::Buffer) return 1;
  return dim == Dim::Dim3D || dim == Dim::Cube ? 3 : 2;
}

/// `components` is 0 if any number will do.
void verifyTexel(OpRef op, unsigned components) {
  Type texel = op.is(ImageWrite) ? op.operandType(2) : op.resultType();
  if (texel.is(TypeStruct)) {
    const ArrayRef<Type> members = structMembers(texel);
    if (members.size() != 2 || !isIntScalar(members[0])) fail(op, "needs a struct of a residency code and a texel");
    texel = members[1];
  }
  if (!isIntLike(texel) && !isFloatLike(texel)) fail(op, "needs a texel of integers or floats, not {}", texel);
  if (components != 0 && laneCount(texel) != components)
    fail(op, "needs a texel of {} components, not {}", components, texel);
  const Type sampled = imageIn(op.operandType(0)).sampledType();
  const auto isSigned = [](Type type) { return isInteger(type) && signedness(type) == Signedness::Signed; };
  if (sampled != types::none &&
      (!equalButForSign(sampled, scalarType(texel)) || isSigned(sampled) != isSigned(scalarType(texel))))
    fail(op, "needs a texel of the image's sampled type {}, not {}", sampled, texel);
}

void verifyGradient(OpRef op, Type type) {
  const ImageType image = imageIn(op.operandType(0));
  const unsigned given = laneCount(op.operandType(1)) - (image.arrayed() == ImageArrayed::Arrayed);
  if (!isFloatLike(type) || (laneCount(type) != coordinateCount(image.dim()) && laneCount(type) != given))
    fail(op, "needs gradients of {} floats, not {}", coordinateCount(image.dim()), type);
}

void verifyArgument(OpRef op, Use use, ImageOperands flag, Type type) {
  using enum ImageOperands;
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) fail(op, "needs {} as the argument of {}, not {}", what, flag, type);
  };
  if (flag == Bias || flag == Lod || flag == MinLod) {
    requireLevels(op);
    use == Use::Texel ? require(isIntScalar(type), "an integer") : require(isFloatScalar(type), "a float");
  }
  if (flag == Grad) verifyGradient(op, type);
  if (flag == ConstOffset || flag == Offset) require(isIntLike(type), "integers");
  if (flag == ConstOffsets || flag == Offsets) require(type.is(TypeArray), "an array");
  if (flag == Sample || flag == MakeTexelAvailable || flag == MakeTexelVisible)
    require(isIntScalar(type), "an integer");
}

void verifyImageOperands(OpRef op, Use use) {
  using enum ImageOperands;
  const auto flags = static_cast<ImageOperands>(op.number(ImageFetchOp::Field::imageOperands));
  const auto forbid = [&](ImageOperands flag, bool applies) {
    if (applies && hasAll(flags, flag)) fail(op, "cannot have the image operands {}", flag);
  };
  forbid(Lod | Grad, true);
  forbid(Bias, use == Use::ExplicitLod || use == Use::Texel);
  forbid(Lod, use == Use::ImplicitLod);
  forbid(Grad, use != Use::ExplicitLod);
  forbid(ConstOffsets, use != Use::Gather);
  forbid(Sample, use != Use::Texel);
  if (use == Use::ExplicitLod && (flags & (Lod | Grad)) == None) fail(op, "needs the image operand Lod or Grad");

  ArrayRef<Value> arguments = op.operandGroup(static_cast<unsigned>(op.def().operands.size()) - 1);
  for (auto rest = static_cast<uint32_t>(flags); rest != 0; rest &= rest - 1) {
    const auto flag = static_cast<ImageOperands>(1U << std::countr_zero(rest));
    const size_t count = findEnumerant(flag)->parameters.size();
    if (arguments.size() < count) fail(op, "lacks an argument of the image operand {}", flag);
    for (const Value argument : arguments.take_front(count)) verifyArgument(op, use, flag, op.body().type(argument));
    arguments = arguments.drop_front(count);
  }
  if (!arguments.empty()) fail(op, "has {} more arguments than its image operands take", arguments.size());
}

void verifySampling(OpRef op, Use use) {
  const bool comparesDepth = op.def().operands.size() == 4;
  verifyTexel(op, comparesDepth && use != Use::Gather ? 1 : 4);
  requireSingleSampled(op);
  verifyImageOperands(op, use);
}

void verifySize(OpRef op) {
  const ImageType image(op.operandType(0));
  const unsigned count =
      (image.dim() == Dim::Cube ? 2 : coordinateCount(image.dim())) + (image.arrayed() == ImageArrayed::Arrayed);
  if (laneCount(op.resultType()) != count) fail(op, "gives {} components, not {}", count, op.resultType());
}

} // namespace

void verifyImplicitLod(OpRef op) { verifySampling(op, Use::ImplicitLod); }
void verifyExplicitLod(OpRef op) { verifySampling(op, Use::ExplicitLod); }

void verifyGather(OpRef op) {
  requireDim(op, "gather from", {Dim::Dim2D, Dim::Cube, Dim::Rect});
  verifySampling(op, Use::Gather);
}

void verifyFetch(OpRef op) {
  const ImageType image(op.operandType(0));
  if (image.dim() == Dim::Cube) fail(op, "cannot fetch from a cube");
  if (image.samplerUse() != ImageSamplerUse::NeedSampler) fail(op, "needs an image that is NeedSampler");
  verifyTexel(op, 4);
  verifyImageOperands(op, Use::Texel);
}

void verifyStorageImage(OpRef op) {
  const ImageType image(op.operandType(0));
  if (image.samplerUse() == ImageSamplerUse::NeedSampler) fail(op, "cannot use an image that is NeedSampler");
  if (op.is(ImageWrite) && image.dim() == Dim::SubpassData) fail(op, "cannot write subpass data");
  verifyTexel(op, 0);
  verifyImageOperands(op, Use::Texel);
}

void verifyQuerySize(OpRef op) {
  requireDim(op, "query", {Dim::Dim1D, Dim::Dim2D, Dim::Dim3D, Dim::Cube, Dim::Rect, Dim::Buffer});
  const ImageType image(op.operandType(0));
  if (image.dim() != Dim::Rect && image.dim() != Dim::Buffer && image.sampling() == ImageSampling::SingleSampled &&
      image.samplerUse() == ImageSamplerUse::NeedSampler)
    fail(op, "cannot query an image with levels of detail; 'spirv.ImageQuerySizeLod' can");
  verifySize(op);
}

void verifyQuerySizeLod(OpRef op) {
  requireLevels(op);
  verifySize(op);
}

void verifyPayload(OpRef op) {
  const Value payload = EXTEmitMeshTasksOp(op).payload();
  if (payload && storageClassOf(op.body().type(payload)) != StorageClass::TaskPayloadWorkgroupEXT)
    fail(op, "needs a payload in the storage class TaskPayloadWorkgroupEXT");
}

} // namespace skerry::spirv
