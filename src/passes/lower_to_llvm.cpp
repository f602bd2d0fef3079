#include "passes/lower_to_llvm.h"

#include "dialects/arith/ops.ops.h"
#include "dialects/builtin/ops.ops.h"
#include "dialects/cf/ops.ops.h"
#include "dialects/func/ops.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/nvvm/launch_bounds.h"
#include "dialects/ub/ops.ops.h"
#include "ir/verifier.h"
#include "ir/walk.h"

namespace skerry {
namespace {

/// Ops with the same operands, results and successors.
constexpr std::pair<Opcode, Opcode> counterparts[] = {
    {func::Func, ll::Func},          {func::Call, ll::Call},
    {func::Return, ll::Return},      {cf::Br, ll::Br},
    {cf::CondBr, ll::CondBr},        {cf::Switch, ll::Switch},
    {ub::Poison, ll::Poison},        {ub::Unreachable, ll::Unreachable},
    {arith::Constant, ll::Constant},
};

Type loweredSignature(func::FuncOp function) {
  const ArrayRef<Type> results = functionResults(function.functionType());
  if (results.size() > 1) fail(function, "has several results; pack them in an LLVM struct to compile it");
  const Type result = results.empty() ? ll::voidType(function.context()) : results.front();
  return ll::functionType(function.context(), result, functionInputs(function.functionType()));
}

void lower(OpRef op, Opcode opcode) {
  AttrDraft draft(op.context(), opcode);
  draft.setDiscardable(op.discardableAttrs());
  for (const AttrField& field : op.def().attrs)
    if (const int same = opDef(opcode).field(field.name); same >= 0) draft.set(same, op.attr(field.name));
  if (op.is(func::Func)) draft.set(ll::FuncOp::Field::functionType, loweredSignature(func::FuncOp(op)));
  op.node().opcode = opcode;
  op.setAttrs(draft.finish());
}

/// MLIR's lowering of a matrix maximum writes `llvm.mlir.constant(0x7E00 : f16) : vector<2xf16>` for a splat.
void spreadScalarConstant(OpRef op) {
  if (!op.is(ll::Constant) || !isVector(op.resultType())) return;
  const ll::ConstantOp constant(op);
  if (const Attr value = constant.value(); value.is(kind::Float) && typeOf(value) == elementType(op.resultType()))
    constant.setValue(denseElementsAttr(op.context(), op.resultType(), ArrayRef(value)));
}

} // namespace

void checkModuleMember(OpRef op, std::string_view output) {
  switch (op.opcode()) {
  case ll::Func:
  case ll::Global:
  case ll::Alias:
  case ll::Comdat:
  case ll::ModuleFlags:
  case ll::LinkerOptions: return;
  case ll::GlobalCtors:
  case ll::GlobalDtors:
    if (op.attr("priorities").children().empty()) return;
    [[fallthrough]];
  default: fail(op, "is not supported in a module that becomes {}", output);
  }
}

void lowerToLlvm(OpRef module) {
  if (!module.is(builtin::Module)) walk(module, spreadScalarConstant);
  bool isNeeded = false;
  forEachOp(module.region(), [&](OpRef op) {
    isNeeded |= op.is(func::Func);
    if (op.is(ll::Func)) nvvm::adoptLaunchBounds(op);
  });
  if (!isNeeded) return;
  walk(module, [](OpRef op) {
    for (const auto& [from, to] : counterparts)
      if (op.is(from)) lower(op, to);
  });
  verify(module);
}

} // namespace skerry
