// Where a multiplication and an addition may, or must, be one instruction. The output lets a driver fuse no others.
#include "analysis/uses.h"
#include "dialects/llvm/float_bits.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/opencl.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "passes/common/edit.h"
#include "passes/legalize/real.h"
#include "targets/spirv/steps.h"

namespace skerry::spirv {
namespace {

using legal::Real;
using legal::Term;

bool mayContract(OpRef op) { return allows(op, ll::FastMath::contract); }

/// Only a fused op sees the error of a product. The factor comes from the launch, so that the driver's compiler cannot
/// answer in the device's place.
Term probeFusing(Builder& builder, ModuleState& module, Type type) {
  const OpRef callee = ll::lookupOrDeclare(module.op, module.symbols, ll::mangleOpenCl("get_num_groups", types::i32),
                                           ll::functionType(builder.context(), types::i64, types::i32));
  const Term groups =
      Term(builder, ll::call(builder, callee, legal::integer(builder, 32, 0).value).result()).resize(32);
  const Real one = groups.apply(ll::IntrUmin, {groups.constant(1)}).cast(ll::UIToFP, type);
  const Real factor = one * (1 + std::ldexp(1, -static_cast<int>(ll::fractionWidth(floatKind(type)))));
  return Real(factor.apply(ll::IntrFmuladd, {factor, -(factor * factor)})) > 0;
}

} // namespace

void contractFloats(FunctionState& kernel) {
  Body& body = kernel.body;
  std::optional<IdMap<Value, uint32_t>> uses;
  const auto isSum = [&](OpRef op) {
    const bool isCandidate = (op.is(ll::FAdd) || op.is(ll::FSub)) && mayContract(op);
    if (isCandidate && !uses) uses = countUses(kernel.region);
    return isCandidate;
  };
  replaceOps(kernel.region, isSum, [&](Builder& builder, OpRef sum) {
    for (const unsigned side : {0, 1}) {
      const OpRef product = body.definition(sum.operand(side));
      if (!product.is(ll::FMul) || !mayContract(product) || uses->lookup(product.result()) != 1 ||
          product.block() != sum.block())
        continue;
      Real factor = Term(builder, product.operand(0)), addend = Term(builder, sum.operand(1 - side));
      if (Real& negated = side == 0 ? addend : factor; sum.is(ll::FSub)) negated = -negated;
      body.replace(sum.result(), factor.apply(ll::IntrFmuladd, {{builder, product.operand(1)}, addend}).value);
      return true;
    }
    return false;
  });
}

void useFmaWhereFused(FunctionState& kernel) {
  const auto isFma = [](OpRef op, Type type) { return op.is(ll::IntrFma) && scalarType(op.resultType()) == type; };
  for (const Type type : {types::f32, types::f64}) {
    OpRef first;
    forEachOp(kernel.region, [&](OpRef op) { first = !first && isFma(op, type) ? op : first; });
    if (!first) continue;
    Value isUnfused;
    buildAtStart(kernel.body, kernel.region.entry(), first.location(),
                 [&](Builder& builder) { isUnfused = (~probeFusing(builder, kernel.module, type)).value; });
    replaceOps(
        kernel.region, [&](OpRef op) { return isFma(op, type); },
        [&](Builder& builder, OpRef op) {
          const Term native(builder, builder.emit(ll::IntrFmuladd, op.resultType(), op.operands()));
          const auto emulate = [&](MutableArrayRef<Term> state) {
            state[0].value = builder.emit(ll::IntrFma, op.resultType(), op.operands());
          };
          builder.body.replace(op.result(), legal::when({builder, isUnfused}, {native}, emulate)[0].value);
          return true;
        });
    kernel.controlFlowChanged();
  }
}

} // namespace skerry::spirv
