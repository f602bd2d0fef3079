// What must happen before libdevice is linked and the optimiser runs.
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/symbols.h"
#include "dialects/nvvm/warp.ops.h"
#include "ir/replace_ops.h"
#include "passes/legalize/term.h"
#include "passes/nvvm_to_llvm.h"
#include "passes/opencl.h"
#include "targets/ptx/nvvm_raise.h"
#include "targets/ptx/select.h"

#include <cmath>
#include <numbers>

namespace skerry::ptx {
namespace {

using legal::Term;
using legal::Terms;

/// The function of libdevice for f64, less its `__nv_`; that for f32 has an `f` more.
std::string_view libraryName(Opcode opcode) {
  if (!isTranscendental(opcode) && opcode != ll::IntrLdexp && opcode != ll::IntrFrexp) return {};
  return opcode == ll::FRem ? "fmod" : opDef(opcode).name.substr(std::string_view("llvm.intr.").size());
}

/// Math that one exact instruction does not do.
class MathLowering {
public:
  explicit MathLowering(OpRef module) : module(module) {}
  /// Nothing if the op is left to the emitter.
  std::optional<Term> lower(Builder& builder, OpRef op);

private:
  Term call(std::string_view name, Type result, ArrayRef<Term> arguments);
  Term lowerScalar(OpRef op, Opcode opcode, unsigned field, Terms arguments);
  Term lowerField(Builder& builder, OpRef op, Type type, unsigned field);
  Term splitExponent(Term x, bool wantsExponent);

  OpRef module;
  std::optional<Symbols> symbols;
};

Term MathLowering::call(std::string_view name, Type result, ArrayRef<Term> arguments) {
  if (!symbols) symbols.emplace(module);
  SmallVector<Type, 2> types;
  SmallVector<Value, 2> values;
  for (const Term argument : arguments) {
    types.push_back(argument.type());
    values.push_back(argument.value);
  }
  const std::string symbol = format("__nv_{}{}", name, types[0] == types::f32 ? "f" : "");
  const OpRef callee = ll::lookupOrDeclare(module, *symbols, symbol, ll::functionType(module.context(), result, types));
  return {arguments[0].builder(), ll::call(arguments[0].builder(), callee, values).result()};
}

/// frexp: zero, infinity and NaN keep their value, with an exponent of 0.
Term MathLowering::splitExponent(Term x, bool wantsExponent) {
  const Term magnitude = x.apply(ll::IntrFabs),
             isFinite = magnitude.compare(ll::FCmpPredicate::olt, x.floatConstant(HUGE_VAL));
  const Term isOrdinary = isFinite & magnitude.compare(ll::FCmpPredicate::ogt, x.floatConstant(0));
  const Term above = call("ilogb", types::i32, {x}) + 1, exponent = isOrdinary.select(above, above.constant(0));
  return wantsExponent ? exponent : call("ldexp", x.type(), {x, -exponent});
}

/// For f32, what the special-function unit gives, if the op's flags accept that. exp2 is as good as libdevice's.
std::optional<Term> approximate(OpRef op, Opcode opcode, Term x) {
  if (x.type() != types::f32 || (opcode != ll::IntrExp2 && !allows(op, ll::FastMath::afn))) return std::nullopt;
  const auto apply = [&](Opcode step, Term argument, ArrayRef<Term> others = {}) {
    const Term result = argument.apply(step, others);
    op.body().definition(result.value).setNumber(Common::FastMath, op.number(Common::FastMath));
    return result;
  };
  const auto scale = [&](Term term, double factor) { return apply(ll::FMul, term, {term.floatConstant(factor)}); };
  using namespace std::numbers;
  switch (opcode) {
  case ll::IntrExp2:
  case ll::IntrLog2:
  case ll::IntrSin:
  case ll::IntrCos: return apply(opcode, x);
  case ll::IntrExp: return apply(ll::IntrExp2, scale(x, log2e));
  case ll::IntrExp10: return apply(ll::IntrExp2, scale(x, ln10 / ln2));
  case ll::IntrLog: return scale(apply(ll::IntrLog2, x), ln2);
  case ll::IntrLog10: return scale(apply(ll::IntrLog2, x), ln2 / ln10);
  default: return std::nullopt;
  }
}

/// An exponent of any width as an i32. Beyond that range, only its sign and its parity matter.
Term asExponent(Term power) {
  if (power.width() <= 32) return power.resize(32, true);
  const Term limited =
      power.apply(ll::IntrSmin, {power.constant(INT32_MAX)}).apply(ll::IntrSmax, {power.constant(INT32_MIN)});
  const Term even = limited & -2;
  return (even | (power & 1)).resize(32);
}

Term MathLowering::lowerScalar(OpRef op, Opcode opcode, unsigned field, Terms arguments) {
  const Type type = arguments[0].type();
  for (Term& argument : arguments)
    argument = isInteger(argument.type()) ? asExponent(argument)
               : argument.width() == 16   ? argument.cast(ll::FPExt, types::f32)
                                          : argument;
  if (opcode == ll::IntrSincos) opcode = field == 0 ? ll::IntrSin : ll::IntrCos;
  if (opcode == ll::IntrFrexp && field == 1)
    return splitExponent(arguments[0], true).resize(bitWidth(scalarType(ll::memberType(op.resultType(), 1))), true);
  std::optional<Term> result =
      opcode == ll::IntrFrexp ? splitExponent(arguments[0], false) : approximate(op, opcode, arguments[0]);
  if (!result) result = call(libraryName(opcode), arguments[0].type(), arguments);
  return result->cast(ll::FPTrunc, type);
}

Term MathLowering::lowerField(Builder& builder, OpRef op, Type type, unsigned field) {
  const auto lowerLane = [&](unsigned lane) {
    Terms arguments;
    for (const Value operand : op.operands()) {
      const Term whole(builder, operand);
      arguments.push_back(isVector(whole.type()) ? whole.lane(lane) : whole);
    }
    return lowerScalar(op, op.opcode(), field, arguments);
  };
  return isVector(type) ? legal::makeVector(builder, type, lowerLane) : lowerLane(0);
}

std::optional<Term> MathLowering::lower(Builder& builder, OpRef op) {
  const Type operand = op.operandType(0), element = scalarType(operand), type = op.resultType();
  if (isScalable(operand) || !isFloat(element) || floatKind(element) > FloatKind::f64) return std::nullopt;
  if (!type.is(ll::Struct)) return lowerField(builder, op, type, 0);
  if (ll::memberCount(type) != 2 || ll::memberType(type, 0) != operand ||
      (op.is(ll::IntrSincos) && ll::memberType(type, 1) != operand))
    return std::nullopt;
  return legal::makeStruct(type,
                           {lowerField(builder, op, operand, 0), lowerField(builder, op, ll::memberType(type, 1), 1)});
}

} // namespace

void prepare(OpRef module) {
  ll::raiseNamedIntrinsics(module);
  MathLowering math(module);
  for (const OpRef function : ll::definedFunctions(module)) {
    bool hasInlinePtx = false;
    const auto isCandidate = [&](OpRef op) {
      hasInlinePtx |= op.is(nvvm::InlinePtx);
      return op.is(ll::CallIntrinsic) || !libraryName(op.opcode()).empty();
    };
    replaceOps(function.region(), isCandidate, [&](Builder& builder, OpRef op) {
      if (op.is(ll::CallIntrinsic)) return nvvm::raiseIntrinsic(builder, op);
      const std::optional<Term> result = math.lower(builder, op);
      if (result) builder.body.replace(op.result(), result->value);
      return result.has_value();
    });
    if (hasInlinePtx) nvvm::lowerInlinePtx(function);
  }
}

} // namespace skerry::ptx
