// Promises: the flags by which an op gives poison, or a looser float result, when they do not hold.
#pragma once

#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"

namespace skerry {

/// An integer op's promises are its only packed attribute, so they are its node's `flags`.
namespace promise {
inline constexpr uint32_t noSignedWrap = static_cast<uint32_t>(ll::Overflow::nsw);
inline constexpr uint32_t noUnsignedWrap = static_cast<uint32_t>(ll::Overflow::nuw);
inline constexpr uint32_t noWrap = noSignedWrap | noUnsignedWrap;
inline constexpr uint32_t exact = 1, disjoint = 1, nonNegative = 1;
} // namespace promise

/// Whether the integer op, which is of a kind that can make them, makes all these promises.
inline bool promises(OpRef op, uint32_t wanted) { return (op.node().flags & wanted) == wanted; }

/// The bits of any op's `flags` that are promises. Clearing one never makes the op wrong.
inline uint32_t promiseBits(OpRef op) {
  const OpDef& def = op.def();
  const auto bitsOf = [&](int field) {
    return field < 0 ? 0 : ((1U << def.attrs[field].width) - 1) << def.attrs[field].shift;
  };
  if (op.is(ll::Gep)) return bitsOf(ll::GepOp::Field::noWrapFlags);
  return bitsOf(def.field(Common::FastMath)) | bitsOf(def.field(Common::Overflow)) | bitsOf(def.field(Common::Exact)) |
         bitsOf(def.field(Common::Disjoint)) | bitsOf(def.field(Common::NonNegative));
}

} // namespace skerry
