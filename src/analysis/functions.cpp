#include "analysis/functions.h"

#include "dialects/func/ops.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/symbols.h"

namespace skerry {
namespace {

ll::Linkage linkageOf(OpRef symbol) {
  if (const auto function = symbol.as<ll::FuncOp>()) return function.linkage();
  return symbol.is(ll::Global) ? ll::GlobalOp(symbol).linkage() : ll::Linkage::external;
}

} // namespace

bool isKernel(OpRef function) {
  return ll::kernelPlatformOf(function) != ll::KernelPlatform::None ||
         lookup(function.discardableAttrs(), "gpu.kernel");
}

bool hasExactDefinition(OpRef function) {
  using enum ll::Linkage;
  const ll::Linkage linkage = linkageOf(function);
  return linkage != weak && linkage != linkonce && linkage != extern_weak && linkage != common;
}

bool isLocalSymbol(OpRef symbol) {
  return linkageOf(symbol) == ll::Linkage::internal || linkageOf(symbol) == ll::Linkage::private_;
}

bool isDiscardable(OpRef symbol) {
  using enum ll::Linkage;
  if (symbol.is(ll::Func) && symbol.region().empty()) return true;
  if (symbol.is(ll::Func) && isKernel(symbol)) return false;
  const ll::Linkage linkage = linkageOf(symbol);
  return isLocalSymbol(symbol) || linkage == linkonce || linkage == linkonce_odr || linkage == available_externally;
}

bool isParameter(Body& body, Value value) {
  return body.isArgument(value) && body.blockOf(value) == body.owner().region().entry();
}

Attr parameterAttr(Body& body, Value value, std::string_view name) {
  return isParameter(body, value) ? ll::argumentAttr(body.owner(), body.numberOf(value), name) : Attr();
}

Attr calleeName(OpRef op) {
  const Attr callee = op.has(CallLike) ? op.attr(Common::Callee) : Attr();
  return callee ? leafName(callee) : Attr();
}

} // namespace skerry
