// Images and samplers: what the texture unit reads, and what a typed store writes.
#pragma once

#include "run/r600/lanes.h"
#include "support/adt.h"

#include <llvm/Support/Endian.h>

namespace skerry::r600::sim {

/// How one channel of a texel or of a vertex lies in memory.
struct ChannelFormat {
  /// The first three are ImageArgument's. A Scaled integer is read as the float of the same value.
  enum class Kind : uint8_t { Float, Integer, Normalized, Scaled };

  Kind kind;
  unsigned bytes;
  bool isSigned;

  uint32_t load(const char* from) const {
    return bytes == 4 && kind <= Kind::Integer ? llvm::support::endian::read32le(from) : convert(from);
  }
  /// Rounds and saturates.
  void store(char* to, uint32_t value) const;
  uint32_t one() const { return kind == Kind::Integer ? 1 : asBits(1); }
  uint32_t convert(const char* from) const;
};

using Texel = std::array<int32_t, 3>;

struct Sampler {
  enum class Addressing : uint8_t { Edge, Border, Repeat, Mirror };
  Addressing addressing = Addressing::Edge;
  bool isLinear = false;
};

/// It has one level, so the level of detail never matters.
struct Image {
  std::string name;
  MutableArrayRef<char> data;
  ChannelFormat format;
  unsigned channels = 1, axes = 2;
  /// Width, height and depth.
  Texel size = {1, 1, 1};
  /// Whether its six layers are the faces +X, -X, +Y, -Y, +Z and -Z.
  bool isCube = false;

  bool contains(Texel texel) const;
  /// Channels that it lacks read as 0, 0, 0 and 1.
  Vector read(Texel texel) const;
  void write(Texel texel, const Vector& value) const;
  /// `place` counts texels. With a reference, each texel is first made 1 where the reference is at most its X, else 0.
  Vector sample(const Sampler& sampler, std::array<float, 3> place, std::optional<float> reference) const;

private:
  char* at(Texel texel) const;
};

} // namespace skerry::r600::sim
