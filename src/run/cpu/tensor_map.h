// The descriptor of PTX's tensor copies, and the copies themselves, in tiled mode.
#pragma once

#include "run/cpu/memory.h"

namespace skerry::cpu {

/// Its 128 bytes are opaque, so this layout is the executor's own, and only `tensormap.replace` can fill it.
struct TensorMap {
  static constexpr size_t mostAxes = 5;
  template <class T>
  using PerAxis = std::array<T, mostAxes>;

  struct Field {
    uint32_t offset, size;
    bool isPerAxis;
  };
  /// By its name in `tensormap.replace`.
  static std::optional<Field> fieldNamed(std::string_view name);

  Word address;
  /// In bytes, from the second axis on.
  PerAxis<Word> strides;
  PerAxis<uint32_t> sizes, box, steps;
  uint32_t lastAxis, elementType, interleave, swizzle, fill;
};
static_assert(sizeof(TensorMap) == 128);

/// One thread's copy of a box, whose corner may lie outside the tensor.
struct TensorCopy {
  /// Returns the bytes of the box.
  Word run(Warp& warp, unsigned lane, uint32_t site) const;

  /// A generic address, and a shared one.
  Word map, tile;
  ArrayRef<int32_t> corner;
  bool toShared;
  /// For cp.reduce: what it does to an element of integers without a sign.
  std::optional<ll::AtomicBinOp> reduction;
};

} // namespace skerry::cpu
