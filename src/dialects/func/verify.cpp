// The func dialect's verifiers.
#include "dialects/builtin/functions.h"
#include "dialects/func/calls.h"
#include "dialects/func/ops.hooks.h"
#include "dialects/func/ops.ops.h"
#include "ir/symbol_table.h"

namespace skerry::func {
namespace {

Type signatureOf(OpRef user, Attr name, SymbolTables& symbols) {
  const auto function = symbols.lookup(user, name).as<FuncOp>();
  if (!function) fail(user, "names {}, which is no 'func.func'", name);
  // A function in an outer table may not have been verified yet.
  if (!isSignature(function.attr(FuncOp::Field::functionType))) fail(function, "needs a function type");
  return function.functionType();
}

} // namespace

void verifyOperandTypes(OpRef op, ArrayRef<Value> operands, ArrayRef<Type> expected) {
  if (operands.size() != expected.size())
    fail(op, "passes {} values, but the function's type has {}", operands.size(), expected.size());
  for (size_t i = 0; i < operands.size(); ++i)
    if (const Type type = op.body().type(operands[i]); type != expected[i])
      fail(op, "passes {} as value {}, but the function's type has {}", type, i, expected[i]);
}

void verifyCallTypes(OpRef call, ArrayRef<Value> arguments, Type signature) {
  verifyOperandTypes(call, arguments, functionInputs(signature));
  const ArrayRef<Type> results = functionResults(signature);
  if (call.resultCount() != results.size())
    fail(call, "has {} results, but the function returns {}", call.resultCount(), results.size());
  for (unsigned i = 0; i < results.size(); ++i)
    if (call.resultType(i) != results[i])
      fail(call, "has {} as result {}, but the function returns {}", call.resultType(i), i, results[i]);
}

bool isSignature(Attr attr) { return attr.is(kind::FunctionType); }
bool isFunctionValue(Type type) { return isSignature(type); }

void verifyFunc(OpRef op) {
  const FuncOp function(op);
  const Attr visibility = function.symVisibility();
  if (op.region().empty() && (!visibility || visibility.bytes() == "public"))
    fail(op, "has no body, so it must be private or nested");
  const Type signature = function.functionType();
  builtin::verifyFunctionSignature(op, functionInputs(signature), functionResults(signature).size());
}

void verifyReturn(OpRef op) {
  const auto function = op.parent().as<FuncOp>();
  if (!function) fail(op, "must be directly inside a 'func.func'");
  verifyOperandTypes(op, op.operands(), functionResults(function.functionType()));
}

void verifyCallIndirect(OpRef op) { verifyCallTypes(op, CallIndirectOp(op).calleeOperands(), op.operandType(0)); }

void verifyCallSymbols(OpRef op, SymbolTables& symbols) {
  verifyCallTypes(op, op.operands(), signatureOf(op, CallOp(op).callee(), symbols));
}

void verifyConstantSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = ConstantOp(op).value();
  if (const Type signature = signatureOf(op, name, symbols); signature != op.resultType())
    fail(op, "has the type {}, but {} is {}", op.resultType(), name, signature);
}

} // namespace skerry::func
