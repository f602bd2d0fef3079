// MLIR's checks of the LLVM dialect's calls, returns and exception handling.
#include "dialects/llvm/debug_info.h"
#include "dialects/llvm/extensions.ops.h"
#include "dialects/llvm/instructions.hooks.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/llvm/types.h"
#include "dialects/llvm/verify.h"

#include <numeric>

namespace skerry::ll {
namespace {

OpRef enclosingFunction(OpRef op) {
  while (op && !op.is(Func)) op = op.parent();
  return op;
}

/// LLVM cannot inline a call that has no location into a function with debug information.
void verifyCallLocation(OpRef call, OpRef callee) {
  if (call.location().attr != unknownLoc.id() && call.location() != Location()) return;
  const OpRef caller = enclosingFunction(call);
  if (caller && !callee.region().empty() && subprogramOf(caller) && subprogramOf(callee))
    fail(call, "needs a location, since both its function and its callee have a subprogram");
}

bool isKnownAddress(OpRef op) {
  if (op.is(Bitcast) && op.operands().size() == 1) return op.body().definition(op.operand(0)).is(AddressOf);
  return op.is(AddressOf) || op.is(Zero);
}

} // namespace

void verifyCallSignature(OpRef call, Type signature) {
  const ArrayRef<Value> arguments = callArguments(call);
  const ArrayRef<Type> parameters = parameterTypes(signature);
  if (isVariadic(signature) ? arguments.size() < parameters.size() : arguments.size() != parameters.size())
    fail(call, "passes {} arguments to a function of the type {}", arguments.size(), signature);
  for (size_t i = 0; i < parameters.size(); ++i)
    if (const Type type = call.body().type(arguments[i]); type != parameters[i])
      fail(call, "passes {} as argument {}, but the function takes {}", type, i, parameters[i]);
  const Type returned = returnType(signature), result = call.resultType();
  if (!result && !isVoid(returned)) fail(call, "has no result, but the function returns {}", returned);
  if (result && isVoid(returned)) fail(call, "has a result, but the function returns nothing");
  if (result && result != returned) fail(call, "has {} as its result, but the function returns {}", result, returned);
}

void verifyCallSite(OpRef op) {
  if (!op.attr(Common::Callee)) {
    if (op.operandGroup(0).empty()) fail(op, "needs a callee, or a function's address as its first operand");
    if (!isPointer(op.operandType(0))) fail(op, "needs a pointer to call, not {}", op.operandType(0));
  }
  if (const Attr stated = op.attr(CallOp::Field::varCalleeType)) {
    if (!isVariadic(stated.asType())) fail(op, "needs a variadic function type in 'vararg', not {}", stated);
    verifyCallSignature(op, stated.asType());
  }
}

void verifyBundles(OpRef op) {
  const unsigned sizesField = op.is(Call) ? int(CallOp::Field::opBundleSizes) : op.def().field("op_bundle_sizes");
  const ArrayRef<int32_t> sizes = op.attr(sizesField).bytesAs<int32_t>();
  const Attr tags = op.attr(sizesField + 1);
  if (llvm::any_of(sizes, [](int32_t size) { return size < 0; }) ||
      std::accumulate(sizes.begin(), sizes.end(), size_t(0)) != op.operandGroup(1).size())
    fail(op, "has bundle sizes that do not add up to its {} bundle operands", op.operandGroup(1).size());
  if (const size_t count = tags ? tags.children().size() : 0; count != sizes.size())
    fail(op, "has {} tags for {} operand bundles", count, sizes.size());
}

void verifyCalleeSymbols(OpRef op, SymbolTables& symbols) {
  const Attr name = op.attr(Common::Callee);
  if (!name) return;
  const OpRef callee = symbols.lookup(op, name);
  if (!callee) fail(op, "calls {}, which is not defined", name);
  if (!callee.is(Func) && !callee.is(IFunc)) fail(op, "calls {}, which is no 'llvm.func' or 'llvm.mlir.ifunc'", name);
  if (callee.is(Func)) verifyCallLocation(op, callee);
  const Type signature = callee.is(Func) ? FuncOp(callee).functionType() : IFuncOp(callee).iFuncType();
  if (!signature.is(Function)) fail(op, "calls {}, whose type {} is no function's", name, signature);
  if (isVariadic(signature) && !op.attr(CallOp::Field::varCalleeType))
    fail(op, "calls the variadic {}, and needs its type in 'vararg(…)'", name);
  verifyCallSignature(op, signature);
}

void verifyCallIntrinsic(OpRef op) {
  if (const Attr name = CallIntrinsicOp(op).intrin(); !name.bytes().starts_with("llvm."))
    fail(op, R"(needs an intrinsic's name, which starts with "llvm.", not {})", name);
}

void verifyInlineAsm(OpRef op) {
  if (InlineAsmOp(op).tailCallKind() == TailCallKind::musttail) fail(op, "cannot be 'musttail'");
}

void verifyReturn(OpRef op) {
  const OpRef function = enclosingFunction(op);
  if (!function) return;
  const Type expected = returnType(FuncOp(function).functionType());
  if (op.operands().empty()) {
    if (!isVoid(expected)) fail(op, "needs a value, since its function returns {}", expected);
  } else if (op.operandType(0) != expected || isVoid(expected)) {
    fail(op, "returns {}, but its function returns {}", op.operandType(0), expected);
  }
}

void verifyInvoke(OpRef op) {
  const ArrayRef<Op> handler = op.body().ops(op.successors()[1].block);
  if (handler.empty() ||
      !llvm::is_contained({LandingPad, CleanupPad, CatchSwitch}, op.body()[handler.front()].opcode()))
    fail(op, "must unwind to a block that starts with 'llvm.landingpad'");
}

void verifyLandingPad(OpRef op) {
  if (const OpRef function = enclosingFunction(op); function && !FuncOp(function).personality())
    fail(op, "needs a function that has a personality");
  if (op.operands().empty() && !LandingPadOp(op).cleanup()) fail(op, "needs a clause or 'cleanup'");
  for (const auto [number, clause] : llvm::enumerate(op.operands()))
    if (!op.body().type(clause).is(Array) && !isKnownAddress(op.body().definition(clause)))
      fail(op, "needs a symbol's address or null in clause {}", number);
}

} // namespace skerry::ll
