#include "targets/r600/images.h"

#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/opencl.h"
#include "ir/replace_ops.h"
#include "passes/legalize/real.h"
#include "passes/opencl/sampler.h"
#include "targets/r600/target.h"

namespace skerry::r600::codegen {
namespace {

namespace sampler = opencl::sampler;
using legal::Real;
using legal::Term;
using legal::Terms;

enum Word : uint8_t { Width = 1, Height, Depth, DataType, Order, WordCount };
/// CL_R, CL_RG, CL_RGB and CL_LUMINANCE, whose border is opaque.
constexpr int64_t ordersWithoutAlpha[] = {0x10B0, 0x10B2, 0x10B4, 0x10B9};

struct Resource {
  enum class Kind : uint8_t { Read, Written, Sampler };
  static constexpr unsigned most[] = {resource::Returned - resource::FirstImage, ratCount - 1, samplerCount};

  Kind kind;
  /// Among those of its kind.
  unsigned number;
  unsigned dimensions;
  Value parameter;
};

/// What clang says of each parameter: on the kernel, or before LLVM 3.9 in a list on the module.
ArrayRef<Attr> describedAs(OpRef kernel, std::string_view what) {
  const auto items = [](Attr list) { return list.is(kind::Array) ? list.children() : ArrayRef<Attr>(); };
  const Attr own = lookup(lookup(kernel.discardableAttrs(), "llvm.metadata"), what);
  for (const Attr node : items(lookup(kernel.parent().attr("llvm.named_metadata"), "opencl.kernels"))) {
    if (own || items(node).empty() || !node.child(0).is(kind::SymbolRef) ||
        leafName(node.child(0)) != symbolName(kernel))
      continue;
    for (const Attr list : items(node))
      if (!items(list).empty() && list.child(0).is(kind::String) && list.child(0).bytes() == what)
        return items(list).drop_front();
  }
  return items(own);
}

llvm::StringRef textAt(ArrayRef<Attr> list, size_t index) {
  return index < list.size() && list[index].is(kind::String) ? list[index].bytes() : "";
}

/// An image inside the kernel, at the place where a builder is.
class Image {
public:
  Image(Builder& builder, const Resource& resource) : builder(builder), resource(resource) {}

  Term word(unsigned number) const {
    const OpRef load = ll::load(builder, types::i32, Term(builder, resource.parameter).offset(4 * number).value, 4);
    ll::LoadOp(load).setInvariant(true);
    return {builder, load.result()};
  }

  /// Zeros outside the image.
  Term load(ArrayRef<Term> texel) const { return fetch("txf", vectorOf(texel, integer(0)), 0, false); }

  void store(ArrayRef<Term> texel, Term colour) const {
    const Term index = vectorOf(texel, integer(0));
    callIntrinsic(builder, "rat.store.typed", {},
                  {colour.cast(ll::Bitcast, index.type()).value, index.value, integer(1 + resource.number).value});
  }

  /// The driver sets up the sampler, but it is the instruction that says whether coordinates are normalised.
  Term sampleWith(const Resource& state, ArrayRef<Term> coordinates) const {
    const bool areTexels = isInteger(coordinates[0].type());
    Terms place;
    for (const Term each : coordinates)
      place.push_back(areTexels ? Real(each.cast(ll::SIToFP, types::f32)) + 0.5 : Real(each));
    const Term whole = vectorOf(place, place[0].floatConstant(0)), inTexels = fetch("txl", whole, state.number, false);
    if (areTexels) return inTexels;
    const Term bits = Term(builder, state.parameter).cast(ll::PtrToInt, types::i32);
    return (bits & sampler::normalized).equals(0).select(inTexels, fetch("txl", whole, state.number, true));
  }

  /// The driver knows nothing of a sampler that the source declares, so instructions do its work.
  Term sampleAs(unsigned bits, ArrayRef<Term> coordinates, bool hasFloats) const {
    const bool filters = (bits & sampler::linear) != 0 && hasFloats && isFloat(coordinates[0].type());
    SmallVector<Axis, 3> axes;
    for (const auto [i, coordinate] : llvm::enumerate(coordinates))
      axes.push_back(locate(bits, coordinate, word(Width + i), filters));
    SmallVector<Real, 8> corners;
    for (unsigned corner = 0; corner < (filters ? 1U << axes.size() : 1); ++corner) {
      Terms texel;
      for (const auto [i, axis] : llvm::enumerate(axes)) texel.push_back(axis.texels[corner >> i & 1]);
      const Term colour =
          (bits & sampler::addressing) == sampler::border ? loadOrBorder(texel, hasFloats) : load(texel);
      corners.emplace_back(colour.cast(ll::Bitcast, vectorType(builder.context(), {4}, types::f32)));
    }
    for (size_t count = corners.size() / 2, axis = 0; count > 0; count /= 2, ++axis) {
      const Real weight = vectorOf({}, axes[axis].weight), rest = weight.of(1) - weight;
      for (size_t i = 0; i < count; ++i) corners[i] = corners[2 * i] * rest + corners[2 * i + 1] * weight;
    }
    return corners[0];
  }

private:
  struct Axis {
    std::array<Term, 2> texels;
    /// Of the second.
    Term weight = {};
  };

  Term integer(int64_t number) const { return legal::integer(builder, 32, number); }

  Term vectorOf(ArrayRef<Term> first, Term rest) const {
    return legal::makeVector(builder, vectorType(builder.context(), {4}, rest.type()),
                             [&](unsigned lane) { return lane < first.size() ? first[lane] : rest; });
  }

  Term fetch(std::string_view intrinsic, Term place, unsigned sampler, bool isNormalized) const {
    SmallVector<Value, 10> arguments = {place.value};
    arguments.append(3, integer(0).value);
    arguments.append({integer(resource::FirstImage + resource.number).value, integer(sampler).value});
    arguments.append(4, integer(isNormalized).value);
    return callIntrinsic(builder, intrinsic, place.type(), arguments);
  }

  Term loadOrBorder(ArrayRef<Term> texel, bool hasFloats) const {
    const Term colour = load(texel), order = word(Order);
    Term isOpaque = legal::integer(builder, 1, 0);
    for (const int64_t each : ordersWithoutAlpha) isOpaque = isOpaque | order.equals(each);
    return colour.withLane(3, isOpaque.select(integer(hasFloats ? std::bit_cast<int32_t>(1.0F) : 1), colour.lane(3)));
  }

  /// By the formulas of OpenCL's "Image Addressing and Filtering".
  static Axis locate(unsigned bits, Term coordinate, Term size, bool filters) {
    const unsigned addressing = bits & sampler::addressing;
    const auto addressed = [&](Term texel) {
      if (addressing == sampler::repeat)
        return texel.isNegative().select(texel + size, texel.isBelow(size).select(texel, texel - size));
      if (addressing != sampler::edge && addressing != sampler::mirror) return texel;
      return texel.apply(ll::IntrSmax, {texel.constant(0)}).apply(ll::IntrSmin, {size - 1});
    };
    if (isInteger(coordinate.type())) return {{addressed(coordinate)}};
    const Real length = size.cast(ll::SIToFP, types::f32);
    Real place = coordinate;
    if (addressing == sampler::repeat) place = place - place.apply(ll::IntrFloor);
    if (addressing == sampler::mirror) place = (place - Real((place * 0.5).apply(ll::IntrRoundeven)) * 2).abs();
    if ((bits & sampler::normalized) != 0) place = place * length;
    place = (filters ? place - 0.5 : place).atLeast(-1).atMost(length);
    const Real whole = place.apply(ll::IntrFloor);
    const Term first = whole.cast(ll::FPToSI, types::i32);
    return filters ? Axis{{addressed(first), addressed(first + 1)}, place - whole} : Axis{{addressed(first)}};
  }

  Builder& builder;
  const Resource& resource;
};

class ImageLowering {
public:
  explicit ImageLowering(OpRef kernel) : kernel(kernel), body(*kernel.region().body) {}

  void run() {
    findResources();
    if (resources.empty()) return;
    replaceOps(
        kernel.region(), [](OpRef op) { return op.is(ll::Call) || op.is(ll::CallIntrinsic); },
        [&](Builder& builder, OpRef call) { return replaceCall(builder, call); });
    replaceOps(kernel.region(), isSamplerLiteral, [&](Builder& builder, OpRef call) {
      body.replace(call.result(), legal::poison(builder, call.resultType()).value);
      return true;
    });
  }

private:
  static std::string_view nameOf(OpRef call) {
    const Attr name = call.is(ll::CallIntrinsic) ? ll::CallIntrinsicOp(call).intrin() : calleeName(call);
    return name ? name.bytes() : "";
  }
  static bool isSamplerLiteral(OpRef op) {
    return op && nameOf(op) == "__translate_sampler_initializer" && op.operands().size() == 1 && op.resultType();
  }

  void findResources() {
    const ArrayRef<Attr> baseTypes = describedAs(kernel, "kernel_arg_base_type"),
                         access = describedAs(kernel, "kernel_arg_access_qual");
    const ArrayRef<Attr> typeNames = baseTypes.empty() ? describedAs(kernel, "kernel_arg_type") : baseTypes;
    std::array<unsigned, 3> counts = {};
    for (const auto [i, parameter] : llvm::enumerate(body.arguments(kernel.region().entry()))) {
      using enum Resource::Kind;
      const llvm::StringRef type = textAt(typeNames, i);
      const bool isImage = type == "image2d_t" || type == "image3d_t";
      if (!isImage && type.starts_with("image") && type.ends_with("_t") && type.contains("d_"))
        fail(kernel, "has a parameter of type {}, but the R600 family has only image2d_t and image3d_t", type.str());
      if (!isImage && type != "sampler_t") continue;
      if (!ll::isPointer(body.type(parameter)) && (isImage || body.type(parameter) != types::i32))
        fail(kernel, "passes its {} as {}, and not as a pointer", type.str(), body.type(parameter));
      if (textAt(access, i) == "read_write") fail(kernel, "has a read_write image, which the R600 family does not");
      const Resource::Kind kind = !isImage ? Sampler : textAt(access, i) == "write_only" ? Written : Read;
      const unsigned number = counts[size_t(kind)]++;
      if (number == Resource::most[size_t(kind)])
        fail(kernel, "runs out of {}, of which there are {}",
             std::array{"textures", "images to write", "samplers"}[size_t(kind)], number);
      resources.push_back({kind, number, type == "image3d_t" ? 3U : 2U, parameter});
      if (isImage) passByReference(i, parameter);
    }
  }

  void passByReference(size_t index, Value parameter) {
    Context& context = kernel.context();
    const ll::FuncOp function(kernel);
    SmallVector<Type, 8> parameters(ll::parameterTypes(function.functionType()));
    body.node(parameter).type = parameters[index] = ll::pointerType(context, space::Constant);
    function.setFunctionType(ll::functionType(context, ll::returnType(function.functionType()), parameters));
    SmallVector<Attr, 8> attrs(parameters.size(), dictionaryAttr(context, {}));
    if (const Attr old = kernel.attr(Common::ArgAttrs)) llvm::copy(old.children(), attrs.begin());
    attrs[index] =
        withEntry(context, dictionaryAttr(context, {}), "llvm.byref", ll::arrayType(context, WordCount, types::i32));
    kernel.setAttr(Common::ArgAttrs, arrayAttr(context, attrs));
  }

  const Resource* resourceOf(Value value) const {
    const Resource* found = llvm::find_if(resources, [&](const Resource& each) { return each.parameter == value; });
    return found == resources.end() ? nullptr : found;
  }

  bool replaceCall(Builder& builder, OpRef call) const {
    const std::optional<ll::OpenClName> builtIn = ll::OpenClName::parse(nameOf(call));
    const llvm::StringRef name = builtIn ? builtIn->name : llvm::StringRef(nameOf(call));
    const bool isAccess = name.starts_with("read_image") || name.starts_with("write_image");
    if (call.operands().empty() ||
        (builtIn ? !isAccess && !name.starts_with("get_image_") : !name.starts_with("llvm.OpenCL.")))
      return false;
    const Resource* resource = resourceOf(call.operand(0));
    if (!resource || (resource->kind == Resource::Kind::Sampler) != name.starts_with("llvm.OpenCL.sampler."))
      fail(call, "needs one of the kernel's own parameters as its image, since the chip cannot choose one as it runs");
    const Term result = isAccess ? access(builder, call, name, *resource) : query(builder, call, name, *resource);
    if (call.resultType() != (result.value ? result.type() : Type())) refuse(call);
    if (result.value) body.replace(call.result(), result.value);
    return true;
  }

  [[noreturn]] static void refuse(OpRef call) {
    fail(call, "calls '{}', which the R600 family does not have for this image or with these types", nameOf(call));
  }

  static Term query(Builder& builder, OpRef call, llvm::StringRef name, const Resource& resource) {
    const Image image(builder, resource);
    constexpr std::string_view scalars[] = {"width", "height", "depth", "channel_data_type", "channel_order"};
    for (const auto [i, scalar] : llvm::enumerate(scalars))
      if (name == format("get_image_{}", scalar)) return image.word(Width + i);
    if (name == "get_image_dim")
      return legal::makeVector(
          builder, vectorType(builder.context(), {2 * resource.dimensions - 2}, types::i32),
          [&](unsigned i) { return i < 3 ? image.word(Width + i) : legal::integer(builder, 32, 0); });
    if (name.contains(".get.resource.id")) return legal::integer(builder, 32, resource.number);
    if (!name.contains(".get.size") && !name.contains(".get.format")) refuse(call);
    const bool isSize = name.contains(".get.size");
    const Type words = ll::arrayType(builder.context(), isSize ? 3 : 2, types::i32);
    const Term first = Term(builder, resource.parameter).offset(4 * (isSize ? Width : DataType));
    return {builder, ll::load(builder, words, first.value, 4).result()};
  }

  Term access(Builder& builder, OpRef call, llvm::StringRef name, const Resource& resource) const {
    const bool writes = name.starts_with("write");
    const size_t count = call.operands().size(), placeAt = writes ? 1 : count - 1;
    if (writes != (resource.kind == Resource::Kind::Written) || (count != 3 && (writes || count != 2))) refuse(call);
    const Term place(builder, call.operand(placeAt));
    const Type colour = writes ? call.operandType(2) : call.resultType();
    const auto hasWords = [](Type type, size_t lanes) {
      return type && isVector(type) && laneCount(type) == lanes &&
             llvm::is_contained({types::i32, types::f32}, scalarType(type));
    };
    const bool hasSampler = placeAt == 2;
    if (!hasWords(colour, 4) || !hasWords(place.type(), 2 * resource.dimensions - 2) ||
        (!hasSampler && isFloat(scalarType(place.type()))))
      refuse(call);
    Terms coordinates;
    for (unsigned i = 0; i < resource.dimensions; ++i) coordinates.push_back(place.lane(i));
    const Image image(builder, resource);
    if (writes) return image.store(coordinates, {builder, call.operand(2)}), Term();
    return (hasSampler ? sample(image, call, coordinates) : image.load(coordinates)).cast(ll::Bitcast, colour);
  }

  Term sample(const Image& image, OpRef call, ArrayRef<Term> coordinates) const {
    const Value given = call.operand(1);
    if (const Resource* state = resourceOf(given); state && state->kind == Resource::Kind::Sampler)
      return image.sampleWith(*state, coordinates);
    const OpRef source = body.definition(given);
    const std::optional<int64_t> bits = ll::constantInteger(body, isSamplerLiteral(source) ? source.operand(0) : given);
    if (!bits) fail(call, "needs a constant, or one of the kernel's own parameters, as its sampler");
    return image.sampleAs(*bits, coordinates, isFloat(scalarType(call.resultType())));
  }

  const OpRef kernel;
  Body& body;
  SmallVector<Resource, 4> resources;
};

} // namespace

void lowerImages(OpRef kernel) { ImageLowering(kernel).run(); }

} // namespace skerry::r600::codegen
