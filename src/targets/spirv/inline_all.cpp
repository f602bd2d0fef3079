// Neither API has function pointers, recursion or linking, and their drivers inline every call anyway.
#include "analysis/functions.h"
#include "analysis/symbol_graph.h"
#include "dialects/llvm/symbols.h"
#include "ir/replace_ops.h"
#include "ir/walk.h"
#include "passes/legalize/term.h"
#include "passes/lower_to_llvm.h"
#include "passes/optimize/passes.h"
#include "targets/spirv/steps.h"

namespace skerry::spirv {
namespace {

using legal::Term;

void hideMember(OpRef op) {
  checkModuleMember(op, "SPIR-V");
  if (op.is(ll::Global) && symbolName(op).bytes().starts_with("llvm.")) op.body().erase(op.id());
  const auto function = op.as<ll::FuncOp>();
  if (!function || function.region().empty()) return;
  function.setPassthrough({});
  ll::forceInlining(function);
  ll::makeInternal(function);
  if (isKernel(op)) function.setLinkage(ll::Linkage::external);
}

class IndirectCalls {
public:
  explicit IndirectCalls(ModuleState& module) : module(module) {}

  bool lower(Builder& builder, OpRef call) {
    if (const OpRef known = ll::calleeOf(call, tables);
        known && ll::FuncOp(known).functionType() == ll::calleeType(call)) {
      const Value result = ll::call(builder, known, ll::callArguments(call)).result();
      if (call.resultType()) builder.body.replace(call.result(), result);
      return true;
    }
    const Term pointer(builder, call.operand(0));
    legal::Terms result;
    if (call.resultType()) result.push_back(legal::poison(builder, call.resultType()));
    for (const OpRef callee : candidates(call)) {
      const OpRef address =
          builder.add(ll::AddressOf, pointer.type(), {}, {symbolRefAttr(call.context(), symbolName(callee))});
      result = legal::when(pointer.equals(Term(builder, address.result())), result, [&](MutableArrayRef<Term> state) {
        const OpRef direct = ll::call(builder, callee, ll::callArguments(call));
        if (!state.empty()) state[0].value = direct.result();
      });
    }
    if (call.resultType()) builder.body.replace(call.result(), result[0].value);
    return true;
  }

private:
  /// The functions of its type whose addresses are taken.
  ArrayRef<OpRef> candidates(OpRef call) {
    if (!addressTaken) {
      const SymbolGraph graph(module.op, module.symbols, [](OpRef op) { return !isDiscardable(op); });
      addressTaken.emplace();
      for (const OpRef function : ll::definedFunctions(module.op))
        if (graph.isAddressTaken(function) && !isKernel(function))
          (*addressTaken)[ll::FuncOp(function).functionType()].push_back(function);
    }
    const ArrayRef<OpRef> found = (*addressTaken)[ll::calleeType(call)];
    if (found.empty()) fail(call, "goes through a pointer, which no function of the module can be behind");
    return found;
  }

  ModuleState& module;
  SymbolTables tables;
  std::optional<DenseMap<Type, SmallVector<OpRef, 2>>> addressTaken;
};

} // namespace

void prepareForInlining(ModuleState& module) {
  forEachOp(module.op.region(), hideMember);
  module.op.region().body->settle();
  eliminateDeadSymbols(module);
  IndirectCalls indirect(module);
  for (const OpRef function : ll::definedFunctions(module.op)) {
    const auto isIndirect = [](OpRef op) {
      if (op.is(ll::Call)) ll::CallOp(op).setNoInline(false);
      return op.is(ll::Call) && !op.attr(Common::Callee);
    };
    replaceOps(function.region(), isIndirect,
               [&](Builder& builder, OpRef call) { return indirect.lower(builder, call); });
  }
}

} // namespace skerry::spirv
