#include "analysis/addresses.h"

#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/symbols.h"

namespace skerry {
namespace {

/// How many steps of an address are followed, so that a long chain is not quadratic.
constexpr unsigned longestChain = 12;

bool hasOwnSize(Type type) { return isScalable(type) || type.is(ll::TargetExtension) || type.is(ll::X86Amx); }

} // namespace

bool hasFixedSize(Type type) {
  while (type.is(ll::Array)) type = elementType(type);
  return type.is(ll::Struct) ? llvm::none_of(ll::structFields(type), hasOwnSize) : !hasOwnSize(type);
}

Address splitAddress(Body& body, Value pointer, const ll::DataLayout& layout) {
  uint64_t offset = 0;
  for (unsigned step = 0; step < longestChain; ++step) {
    const auto gep = body.definition(pointer).as<ll::GepOp>();
    if (!gep || gep.operands().size() != 1 || !hasFixedSize(gep.elemType())) break;
    const ArrayRef<int32_t> indices = gep.rawConstantIndices().bytesAs<int32_t>();
    offset += gep.elemType() == types::i8 && indices.size() == 1 ? indices[0] : ll::offsetOfGep(gep, layout).constant;
    pointer = body.resolve(gep.base());
  }
  return {pointer, static_cast<int64_t>(offset)};
}

Value underlyingObject(Body& body, Value pointer) {
  for (unsigned step = 0; step < longestChain; ++step) {
    const OpRef op = body.definition(pointer);
    if (!op.is(ll::Gep) && !op.is(ll::AddrSpaceCast)) break;
    pointer = body.resolve(op.operand(0));
  }
  return pointer;
}

Type accessedType(OpRef access) {
  return access.is(ll::Load) ? access.resultType() : access.operandType(access.is(ll::Store) ? 0 : 1);
}

Value accessedAddress(OpRef access) { return access.operand(access.is(ll::Store) ? 1 : 0); }

uint64_t alignmentOf(OpRef op, const ll::DataLayout& layout) {
  if (const uint64_t stated = op.number(Common::Alignment)) return stated;
  return layout.alignment(op.is(ll::Alloca) ? ll::AllocaOp(op).elemType() : accessedType(op));
}

std::optional<uint64_t> slotSize(OpRef alloca, const ll::DataLayout& layout) {
  const Type type = ll::AllocaOp(alloca).elemType();
  const std::optional<int64_t> count = ll::constantInteger(alloca.body(), alloca.body().resolve(alloca.operand(0)));
  if (!count || *count < 0 || !hasFixedSize(type) || ll::AllocaOp(alloca).inalloca()) return std::nullopt;
  return llvm::SaturatingMultiply<uint64_t>(*count, layout.size(type));
}

std::optional<BulkAccess> BulkAccess::of(OpRef op) {
  const bool isFill = op.is(ll::IntrMemset) || op.is(ll::IntrMemsetInline);
  if (!isFill && !op.is(ll::IntrMemcpy) && !op.is(ll::IntrMemcpyInline) && !op.is(ll::IntrMemmove)) return std::nullopt;
  const std::optional<int64_t> length =
      op.operands().size() == 3 ? ll::constantInteger(op.body(), op.operand(2)) : signedValue(op.attr("len"));
  if (!length || *length < 0 || op.number(Common::Volatile) != 0) return std::nullopt;
  const auto alignment = [&](unsigned index) {
    const Attr stated = ll::argumentAttr(op, index, "llvm.align");
    return stated && llvm::isPowerOf2_64(stated.value()) ? stated.value() : 1;
  };
  return BulkAccess{op.operand(0), op.operand(1), isFill, static_cast<uint64_t>(*length), alignment(0), alignment(1)};
}

bool isLifetimeMarker(OpRef op) { return op.is(ll::IntrLifetimeStart) || op.is(ll::IntrLifetimeEnd); }

} // namespace skerry
