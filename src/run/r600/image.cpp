#include "run/r600/image.h"

#include "dialects/llvm/float_bits.h"

#include <cmath>
#include <cstring>

namespace skerry::r600::sim {
namespace {

/// The coordinate of the texel that stands for `index`. Only a border's is outside the image.
int32_t addressed(Sampler::Addressing addressing, int64_t index, int64_t size) {
  const int64_t inPair = (index % (2 * size) + 2 * size) % (2 * size);
  switch (addressing) {
  case Sampler::Addressing::Edge: return int32_t(std::clamp<int64_t>(index, 0, size - 1));
  case Sampler::Addressing::Border: return int32_t(std::clamp<int64_t>(index, -1, size));
  case Sampler::Addressing::Repeat: return int32_t(inPair % size);
  case Sampler::Addressing::Mirror: break;
  }
  return int32_t(inPair < size ? inPair : 2 * size - 1 - inPair);
}

int64_t greatest(const ChannelFormat& format) { return (int64_t(1) << (8 * format.bytes - format.isSigned)) - 1; }

} // namespace

uint32_t ChannelFormat::convert(const char* from) const {
  uint32_t bits = 0;
  std::memcpy(&bits, from, bytes);
  if (kind == Kind::Float) return bytes == 2 ? asBits(float(ll::halfToDouble(bits))) : bits;
  const int64_t value = isSigned ? llvm::SignExtend64(bits, 8 * bytes) : bits;
  if (kind == Kind::Integer) return uint32_t(value);
  return asBits(kind == Kind::Scaled ? float(value) : std::max(-1.0F, float(value) / float(greatest(*this))));
}

void ChannelFormat::store(char* to, uint32_t value) const {
  const int64_t most = greatest(*this);
  if (kind == Kind::Float && bytes == 2) value = uint32_t(ll::fromDouble(FloatKind::f16, asFloat(value)));
  if (kind == Kind::Integer)
    value = uint32_t(isSigned ? std::clamp<int64_t>(int32_t(value), -most - 1, most) : std::min<int64_t>(value, most));
  if (const float real = asFloat(value); kind == Kind::Normalized)
    value = std::isnan(real) ? 0 : uint32_t(std::lrint(std::clamp(real, isSigned ? -1.0F : 0.0F, 1.0F) * float(most)));
  std::memcpy(to, &value, bytes);
}

bool Image::contains(Texel texel) const {
  return llvm::all_of(llvm::zip(texel, size),
                      [](auto axis) { return std::get<0>(axis) >= 0 && std::get<0>(axis) < std::get<1>(axis); });
}

char* Image::at(Texel texel) const {
  return &data[((size_t(texel[2]) * size[1] + texel[1]) * size[0] + texel[0]) * channels * format.bytes];
}

Vector Image::read(Texel texel) const {
  Vector value = {0, 0, 0, channels == 4 ? 0 : format.one()};
  for (unsigned i = 0; i < channels && contains(texel); ++i) value[i] = format.load(at(texel) + i * format.bytes);
  return value;
}

void Image::write(Texel texel, const Vector& value) const {
  for (unsigned i = 0; i < channels; ++i) format.store(at(texel) + i * format.bytes, value[i]);
}

Vector Image::sample(const Sampler& sampler, std::array<float, 3> place, std::optional<float> reference) const {
  const bool filters = sampler.isLinear && format.kind != ChannelFormat::Kind::Integer;
  // The two texels on each axis, and the weight of the second.
  std::array<Texel, 2> texels = {};
  std::array<float, 3> weights = {};
  for (unsigned axis = 0; axis < axes; ++axis) {
    const bool isFace = isCube && axis == 2;
    const float start =
        std::isnan(place[axis]) ? 0 : std::clamp(place[axis] - (filters && !isFace ? 0.5F : 0), -1e9F, 1e9F);
    weights[axis] = filters && !isFace ? start - std::floor(start) : 0;
    for (int i = 0; i < 2; ++i)
      texels[i][axis] = addressed(isCube ? Sampler::Addressing::Edge : sampler.addressing,
                                  int64_t(std::floor(start)) + i, size[axis]);
  }
  const auto corner = [&](unsigned bits) {
    Vector value = read({texels[bits & 1][0], texels[bits >> 1 & 1][1], texels[bits >> 2][2]});
    if (reference) value.fill(asBits(*reference <= asFloat(value[0]) ? 1 : 0));
    return value;
  };
  if (!filters) return corner(0);
  Vector sum = {};
  for (unsigned bits = 0; bits < 8; ++bits) {
    float weight = 1;
    for (unsigned axis = 0; axis < 3; ++axis) weight *= (bits >> axis & 1) != 0 ? weights[axis] : 1 - weights[axis];
    if (weight == 0) continue;
    const Vector value = corner(bits);
    for (unsigned i = 0; i < 4; ++i) sum[i] = asBits(asFloat(sum[i]) + weight * asFloat(value[i]));
  }
  return sum;
}

} // namespace skerry::r600::sim
