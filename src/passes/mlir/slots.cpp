#include "passes/mlir/slots.h"

#include "analysis/addresses.h"
#include "dialects/llvm/arithmetic.h"
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"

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
