#include "passes/optimize/slot_copies.h"

#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"

#include <llvm/ADT/Sequence.h>

namespace skerry {
namespace {

/// The scalar that starts at `offset` in an array of `type`, and the bytes from there to the next change of type.
/// The scalar is null in padding and in an array of bytes, which may stand for anything.
std::pair<Type, uint64_t> scalarAt(Type type, uint64_t offset, const ll::DataLayout& layout) {
  uint64_t room = ~uint64_t(0);
  if (type == types::i8 || layout.size(type) == 0) return {{}, room};
  offset %= layout.size(type);
  while (ll::isAggregate(type) || isVector(type)) {
    room = std::min(room, layout.size(type) - offset);
    if (!type.is(ll::Struct)) {
      const uint64_t stride = layout.size(elementType(type));
      if (elementType(type) == types::i8 || stride == 0) return {{}, room};
      offset %= stride;
      type = elementType(type);
      continue;
    }
    const auto members = llvm::seq<uint64_t>(0, ll::memberCount(type));
    const uint64_t next =
        llvm::partition_point(members, [&](uint64_t i) { return layout.offsetOf(type, i) <= offset; }) -
        members.begin();
    if (next == 0) return {{}, room};
    if (next < ll::memberCount(type)) room = std::min(room, layout.offsetOf(type, next) - offset);
    offset -= layout.offsetOf(type, next - 1);
    type = ll::memberType(type, next - 1);
    if (offset >= layout.size(type)) return {{}, room};
  }
  const bool isPlain = (ll::fitsInWord(type) || ll::isPointer(type)) && layout.bits(type) == layout.size(type) * 8;
  return {isPlain && offset == 0 ? type : Type(), std::min(room, layout.size(type) - offset)};
}

/// `byte` in every byte of the type.
Value repeated(Builder& builder, Value byte, Type type, const ll::DataLayout& layout) {
  const std::optional<int64_t> known = ll::constantInteger(builder.body, byte);
  if (known == 0) return builder.emit(ll::Zero, type);
  const Type integer = integerType(builder.context(), layout.bits(type));
  Value bits = byte;
  if (integer != types::i8) {
    const Value ones = ll::constantFromBits(builder, integer, APInt::getSplat(bitWidth(integer), APInt(8, 1)));
    bits = builder.emit(ll::Mul, integer, {builder.emit(ll::ZExt, integer, {byte}), ones});
  }
  return integer == type ? bits : builder.emit(ll::isPointer(type) ? ll::IntToPtr : ll::Bitcast, type, {bits});
}

} // namespace

void expandBulkAccess(Builder& builder, const BulkAccess& bulk, Type shape, uint64_t offset,
                      const ll::DataLayout& layout) {
  constexpr uint64_t paddingPiece = 4;
  const auto pointerTo = [&](Value base, uint64_t at) {
    return ll::offsetPointer(builder, base, static_cast<int64_t>(at), ll::GepFlags::inbounds);
  };
  // All is read before anything is written, since the two ends may overlap.
  SmallVector<std::pair<uint64_t, Value>, 16> pieces;
  for (uint64_t at = 0; at < bulk.length;) {
    auto [type, room] = scalarAt(shape, offset + at, layout);
    if (!type || layout.size(type) > bulk.length - at) {
      const uint64_t bytes = std::min({room, bulk.length - at, llvm::MinAlign(offset + at, paddingPiece)});
      type = integerType(builder.context(), std::bit_floor(bytes) * 8);
    }
    const uint64_t alignment = llvm::MinAlign(bulk.sourceAlignment, at);
    pieces.emplace_back(at, bulk.isFill ? repeated(builder, bulk.source, type, layout)
                                        : ll::load(builder, type, pointerTo(bulk.source, at), alignment).result());
    at += layout.size(type);
  }
  for (const auto& [at, value] : pieces)
    ll::store(builder, value, pointerTo(bulk.destination, at), llvm::MinAlign(bulk.destinationAlignment, at));
}

} // namespace skerry
