#include "passes/pipeline.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "ir/walk.h"
#include "passes/dead_code.h"
#include "passes/dead_symbols.h"
#include "passes/forward_memory.h"
#include "passes/infer_address_spaces.h"
#include "passes/inliner.h"
#include "passes/invariant_loads.h"
#include "passes/mem2reg.h"
#include "passes/promote_parameters.h"
#include "passes/share_slots.h"
#include "passes/simplify.h"
#include "passes/simplify_cfg.h"
#include "passes/split_aggregates.h"
#include "passes/sroa.h"
#include "passes/tail_recursion.h"
#include "passes/unroll.h"
#include "passes/vectorize_memory.h"
#include "support/timing.h"

namespace skerry {
namespace {

bool allowContraction(FunctionState& function) {
  forEachOp(function.region, [](OpRef op) {
    if (op.is(ll::FAdd) || op.is(ll::FSub) || op.is(ll::FMul))
      op.setNumber(Common::FastMath, static_cast<uint64_t>(ll::fastMathOf(op) | ll::FastMath::contract));
  });
  return true;
}

/// The passes of one function, in order. Each step that repeats does so a fixed few times at most.
class FunctionPipeline {
public:
  FunctionPipeline(ModuleState& module, OpRef op, const PipelineOptions& options)
      : function(module, op), options(options), level(ll::FuncOp(op).optimizeNone() ? 0 : options.level) {}

  /// What is worth doing before the function is inlined anywhere.
  void runEarly(Inliner& inliner) {
    const bool inlined = run("inline", [&](FunctionState& caller) { return inliner.inlineCalls(caller); });
    if (options.contractEverywhere) run("contract", allowContraction);
    run("split-aggregates", splitAggregates);
    if (level == 0) return;
    if (inlined) run("simplify-cfg", simplifyControlFlow);
    if (options.legalize)
      run("legalize", [&](FunctionState& state) {
        options.legalize(state);
        return true;
      });
    promoteStack();
    cleanUp();
    if (promoteStack()) cleanUp();
    if (level == 1) return;
    if (inliner.isRecursive(function.op) && run("tail-recursion", eliminateTailRecursion)) cleanUp();
    unrollNests();
  }

  /// What only pays in a function that stays.
  void runLate(ParameterPromoter& parameters) {
    const bool hasNewCalls = run("update-calls", [&](FunctionState& caller) { return parameters.updateCalls(caller); });
    if (level == 0) return;
    if (hasNewCalls) promoteStack();
    bool isUntidy = hasNewCalls;
    if (level > 1) {
      isUntidy |= run("forward-memory", forwardMemory);
      run("promote-parameters", [&](FunctionState& callee) { return parameters.promote(callee); });
      run("invariant-loads", markInvariantLoads);
    }
    isUntidy |= run("infer-address-spaces", inferAddressSpaces);
    if (isUntidy) cleanUp();
    if (level > 1 && run("vectorize-memory", vectorizeMemory)) {
      run("simplify", simplify);
      run("dead-code", eliminateDeadCode);
    }
    run("share-slots", shareSlots);
  }

  FunctionState function;

private:
  bool run(std::string_view name, function_ref<bool(FunctionState&)> pass) {
    bool changed = false;
    {
      const StageTimer timer(function.context().timings, name);
      changed = pass(function);
    }
    if (options.afterPass) options.afterPass(name, function.op);
    return changed;
  }

  /// A slot whose address was kept in another can only go after that one has.
  bool promoteStack() {
    constexpr unsigned mostRounds = 6;
    bool anyPromoted = false;
    for (unsigned round = 0; round < mostRounds && !findSlots(function).empty(); ++round) {
      const bool wasSplit = round > 0 && run("sroa", splitSlots);
      const bool wasPromoted = run("mem2reg", [](FunctionState& state) { return promoteSlots(state); });
      anyPromoted |= wasPromoted;
      if (round > 0 && !wasSplit && !wasPromoted) break;
    }
    return anyPromoted;
  }

  /// Each round takes the loops that the last one left innermost.
  void unrollNests() {
    constexpr unsigned deepestNest = 5;
    for (unsigned round = 0; round < deepestNest && run("unroll", unrollLoops); ++round) {
      run("simplify-cfg", simplifyControlFlow);
      cleanUp();
      if (promoteStack()) cleanUp();
    }
  }

  void cleanUp() {
    run("simplify", simplify);
    run("dead-code", eliminateDeadCode);
    if (!run("simplify-cfg", simplifyControlFlow)) return;
    run("simplify", simplify);
    run("dead-code", eliminateDeadCode);
    run("simplify-cfg", simplifyControlFlow);
  }

  const PipelineOptions& options;
  unsigned level;
};

} // namespace

void optimize(OpRef op, const PipelineOptions& options) {
  if (op.region().empty()) return;
  Body& body = *op.region().body;
  ModuleState module(op, options.target, options.level);
  Inliner inliner(module);
  IdMap<Op, bool> hasRunEarly(body.nodeCount());
  for (const Op id : inliner.order()) {
    const OpRef function = body[id];
    if (function.is(ll::Func) && function.region().empty()) module.effects.summarizeDeclaration(function);
    if (inliner.willMove(function) || !isOptimizable(function)) continue;
    FunctionPipeline pipeline(module, function, options);
    pipeline.runEarly(inliner);
    hasRunEarly[id] = true;
    if (inliner.isCalled(function)) module.effects.summarize(function, pipeline.function.cfg());
  }

  {
    const StageTimer timer(op.context().timings, "dead-symbols");
    eliminateDeadSymbols(module);
  }
  if (options.afterPass) options.afterPass("dead-symbols", op);

  forEachOp(op.region(), [&](OpRef function) {
    if (!hasRunEarly[function.id()] && isOptimizable(function))
      FunctionPipeline(module, function, options).runEarly(inliner);
  });
  ParameterPromoter parameters(module);
  for (const Op id : parameters.order())
    if (isOptimizable(body[id])) FunctionPipeline(module, body[id], options).runLate(parameters);
}

} // namespace skerry
