#include "passes/mlir/slots.h"

#include "analysis/addresses.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"

#include <llvm/ADT/SetVector.h>

namespace skerry::mlir {

void Sizes::readLayout() {
  const OpRef user = std::exchange(newUser, {});
  const Attr previous = std::exchange(stated, ll::DataLayout::statedAround(user).value);
  if (!known || stated != previous) known = ll::DataLayout::of(user);
}

std::optional<uint64_t> Sizes::of(Type type) {
  if (ll::isPointer(type) || ll::fitsInWord(type)) return layout().storeSize(type);
  if (!facts.isSized(type) || !hasFixedSize(type)) return std::nullopt;
  return layout().storeSize(type);
}

bool Sizes::hasGaps(Type aggregate) {
  if (aggregate.is(ll::Array))
    return layout().storeSize(elementType(aggregate)) * ll::arrayLength(aggregate) != layout().storeSize(aggregate);
  uint64_t filled = 0;
  for (const Type field : ll::structFields(aggregate)) filled += layout().storeSize(field);
  return filled != layout().storeSize(aggregate);
}

bool Sizes::keepsEveryBit(Type type) {
  llvm::SmallSetVector<Type, 8> parts;
  parts.insert(type);
  for (size_t next = 0; next < parts.size(); ++next) {
    const Type part = parts[next];
    if (ll::isAggregate(part) ? hasGaps(part) : layout().bits(part) != layout().storeSize(part) * 8) return false;
    if (part.is(ll::Array)) parts.insert(elementType(part));
    if (part.is(ll::Struct)) parts.insert_range(ll::structFields(part));
  }
  return true;
}

bool isAlias(OpRef op) {
  if (!op.is(ll::Gep)) return mayBeAlias(op.opcode());
  return op.operands().size() == 1 &&
         llvm::all_of(ll::GepOp(op).rawConstantIndices().bytesAs<int32_t>(), [](int32_t index) { return index == 0; });
}

bool isMarker(OpRef op) {
  return isLifetimeMarker(op) || op.is(ll::IntrInvariantEnd) || op.is(ll::IntrDbgDeclare) || op.is(ll::IntrDbgValue);
}

void forgetDescribedAddress(Builder& builder, OpRef debugValue) {
  builder.location = builder.body.node(debugValue.operand(0)).location;
  debugValue.operands()[0] = builder.emit(ll::Undef, debugValue.operandType(0));
  builder.keep(debugValue.id());
}

} // namespace skerry::mlir
