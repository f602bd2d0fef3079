// OpenCL's images and samplers. They are parameters or constants, and only its built-in functions take them.
#include "analysis/functions.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/ops.h"
#include "passes/opencl/sampler.h"
#include "targets/spirv/select.h"

namespace skerry::spirv {
namespace {

/// What OpenCL C adds to SPIR-V's numbers: CLK_R and CLK_SNORM_INT8.
constexpr int64_t firstOrder = 0x10B0, firstDataType = 0x10D0;

bool isArrayed(ImageType image) { return image.arrayed() == ImageArrayed::Arrayed; }
unsigned axesOf(ImageType image) { return image.dim() == Dim::Dim3D ? 3 : image.dim() == Dim::Dim2D ? 2 : 1; }
bool isDepth(ImageType image) { return image.depth_() == ImageDepth::IsDepth; }

/// Three coordinates come as four.
bool isPlaceIn(ImageType image, Type type, bool mayBeFloats) {
  return laneCount(type) == llvm::bit_ceil(axesOf(image) + isArrayed(image)) &&
         (scalarType(type) == types::i32 || (mayBeFloats && scalarType(type) == types::f32));
}

bool isTexelOf(ImageType image, Type type) {
  if (isDepth(image)) return type == types::f32;
  return isVector(type) && laneCount(type) == 4 &&
         llvm::is_contained<Type>({types::f32, types::f16, types::i32}, elementType(type));
}

} // namespace

Type handleType(Context& context, Type type) {
  if (!type || !type.is(ll::TargetExtension)) return {};
  if (ll::extensionName(type) == "spirv.Sampler") return context.internType(TypeSampler);
  // These are the operands of OpTypeImage.
  const ArrayRef<uint32_t> fields = ll::extensionIntegers(type);
  if (ll::extensionName(type) != "spirv.Image" || fields.size() != 7) return {};
  const auto dim = static_cast<Dim>(fields[0]);
  const bool mayBeArrayed = dim == Dim::Dim1D || dim == Dim::Dim2D;
  if ((dim > Dim::Dim3D && dim != Dim::Buffer) || fields[1] > (dim == Dim::Dim2D) || fields[2] > mayBeArrayed ||
      fields[3] != 0 || fields[6] > static_cast<uint32_t>(AccessQualifier::ReadWrite))
    return {};
  return ImageType::get(
      context, types::none, dimAttr(context, dim), imageDepthAttr(context, ImageDepth(fields[1])),
      imageArrayedAttr(context, ImageArrayed(fields[2])), imageSamplingAttr(context, ImageSampling::SingleSampled),
      imageSamplerUseAttr(context, ImageSamplerUse::SamplerUnknown), imageFormatAttr(context, ImageFormat::Unknown),
      accessQualifierAttr(context, AccessQualifier(fields[6])));
}

/// For clang's `__translate_sampler_initializer`.
Value Selector::selectSampler(OpRef op) {
  namespace sampler = opencl::sampler;
  const Type type = handleType(context, op.resultType());
  if (!type || !type.is(TypeSampler) || op.operands().size() != 1) return {};
  const std::optional<int64_t> bits = ll::constantInteger(body, op.operand(0));
  if (!bits || (*bits & sampler::addressing) > sampler::mirror) fail(op, "needs a constant that is a sampler");
  AttrDraft attrs(context, ConstantSampler);
  attrs.setNumber(ConstantSamplerOp::Field::samplerAddressingMode, sampler::addressingOf(*bits));
  attrs.setNumber(ConstantSamplerOp::Field::param, *bits & sampler::normalized);
  attrs.setNumber(ConstantSamplerOp::Field::samplerFilterMode, (*bits & sampler::linear) != 0);
  prologue.location = builder.location;
  return prologue.add(ConstantSampler, type, {}, attrs.finish()).result();
}

Value Selector::selectImageRead(OpRef op, ImageType image) {
  const bool isSampled = op.operands().size() == 3 && typeOf(operand(op, 1)).is(TypeSampler);
  if (op.operands().size() != 2U + isSampled || !isTexelOf(image, op.resultType()) ||
      !isPlaceIn(image, op.operandType(1 + isSampled), isSampled) || (isSampled && image.dim() == Dim::Buffer))
    return {};
  const Type texel = typeFor(op.resultType());
  if (!isSampled) return emit(ImageRead, texel, {operand(op, 0), operand(op, 1)});
  const Value both = emit(SampledImage, SampledImageType::get(context, image), {operand(op, 0), operand(op, 1)}),
              level = constant(types::f32, scalarAttr(context, types::f32, APInt::getZero(32)));
  AttrDraft attrs(context, ImageSampleExplicitLod);
  attrs.setNumber(ImageSampleExplicitLodOp::Field::imageOperands, static_cast<uint64_t>(ImageOperands::Lod));
  const Type four = vectorType(context, {4}, scalarType(texel));
  const Value colour =
      builder.add(ImageSampleExplicitLod, four, {both, operand(op, 2), level}, attrs.finish()).result();
  return isDepth(image) ? extract(colour, 0) : colour;
}

/// The name is without its `get_image_`.
Value Selector::selectImageQuery(OpRef op, ImageType image, llvm::StringRef name) {
  const Type word = types::i32, type = op.resultType();
  if (op.operands().size() != 1 || !type) return {};
  if (const bool isOrder = name == "channel_order"; (isOrder || name == "channel_data_type") && type == word)
    return emit(IAdd, word,
                {emitLike(op, isOrder ? ImageQueryOrder : ImageQueryFormat),
                 integer(word, isOrder ? firstOrder : firstDataType)});
  const unsigned axes = axesOf(image), count = axes + isArrayed(image);
  const Type all = count == 1 ? word : vectorType(context, {count}, word);
  const Value sizes = image.dim() == Dim::Buffer ? emit(ImageQuerySize, all, {operand(op, 0)})
                                                 : emit(ImageQuerySizeLod, all, {operand(op, 0), integer(word, 0)});
  const auto along = [&](unsigned axis) { return count == 1 ? sizes : extract(sizes, axis); };
  constexpr llvm::StringRef axisNames[] = {"width", "height", "depth"};
  if (const size_t axis = llvm::find(axisNames, name) - axisNames; axis < axes && type == word) return along(axis);
  if (name == "array_size" && isArrayed(image) && type == output.sizeType())
    return type == word ? along(axes) : emit(UConvert, type, {along(axes)});
  if (name != "dim" || axes == 1 || type != vectorType(context, {llvm::bit_ceil(axes)}, word)) return {};
  SmallVector<Value, 4> lanes;
  for (unsigned i = 0; i < laneCount(type); ++i) lanes.push_back(i < axes ? along(i) : integer(word, 0));
  return emit(CompositeConstruct, type, lanes);
}

/// A call whose first argument is an image. A write gives that image, for want of a result.
Value Selector::selectImageCall(OpRef op, llvm::StringRef name) {
  const ImageType image(typeOf(operand(op, 0)));
  if (name.consume_front("get_image_")) return selectImageQuery(op, image, name);
  if (name.starts_with("read_image") && op.resultType()) return selectImageRead(op, image);
  if (!name.starts_with("write_image") || op.resultType() || op.operands().size() != 3 ||
      !isPlaceIn(image, op.operandType(1), false) || !isTexelOf(image, op.operandType(2)))
    return {};
  builder.add(ImageWrite, {}, {operand(op, 0), operand(op, 1), operand(op, 2)});
  return operand(op, 0);
}

} // namespace skerry::spirv
