// Division of f16 by one step of Newton's method on an approximate reciprocal.
#include "dialects/llvm/build.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/nvvm/arithmetic.ops.h"
#include "ir/walk.h"
#include "passes/mlir/passes.h"

namespace skerry::mlir {
namespace {

Value divide(Builder& builder, Value dividend, Value divisor) {
  constexpr Type f32 = types::f32;
  const Type word = integerType(builder.context(), 32, Signedness::Unsigned); // As MLIR prints these two constants.
  const Value zero = ll::constant(builder, types::i32, integerAttr(builder.context(), word, 0));
  const Value exponentMask = ll::constant(builder, types::i32, integerAttr(builder.context(), word, 0x7f800000));
  const Value a = builder.emit(ll::FPExt, f32, dividend);
  const Value b = builder.emit(ll::FPExt, f32, divisor);
  const Value reciprocal = builder.emit(nvvm::Reciprocal, f32, b);
  const Value estimate = builder.emit(ll::FMul, f32, {a, reciprocal});
  const Value remainder = builder.emit(ll::IntrFma, f32, {estimate, builder.emit(ll::FNeg, f32, b), a});
  const Value refined = builder.emit(ll::IntrFma, f32, {remainder, reciprocal, estimate});
  // Refining would turn an infinity into a NaN, and lose the sign of a zero.
  const Value exponent =
      builder.emit(ll::And, types::i32, {builder.emit(ll::Bitcast, types::i32, estimate), exponentMask});
  const Value isTiny = ll::compare(builder, ll::ICmpPredicate::eq, exponent, zero);
  const Value isHuge = ll::compare(builder, ll::ICmpPredicate::eq, exponent, exponentMask);
  const Value isSpecial = builder.emit(ll::Or, types::i1, {isTiny, isHuge});
  return builder.emit(ll::FPTrunc, types::f16, builder.emit(ll::Select, f32, {isSpecial, estimate, refined}));
}

void expandInBlock(Body& body, Block block) {
  for (const Op id : body.takeOps(block)) {
    const OpRef op = body[id];
    Builder builder(body, block, op.location());
    const bool isChosen = op.is(ll::FDiv) && op.resultType() == types::f16;
    if (isChosen) body.replace(op.result(), divide(builder, op.operand(0), op.operand(1)));
    builder.keep(id);
    if (isChosen) body.erase(id);
  }
}

} // namespace

void expandHalfDivisions(OpRef root) {
  SmallVector<Body*> bodies;
  walk(root, [&](OpRef op) {
    for (unsigned i = 0; i < op.regionCount(); ++i) {
      const RegionRef region = op.region(i);
      for (const Block block : region.blocks()) expandInBlock(*region.body, block);
      bodies.push_back(region.body);
    }
  });
  for (Body* body : bodies) body->settle();
}

} // namespace skerry::mlir
