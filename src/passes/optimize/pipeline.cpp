// The order of the optimiser's passes.
#include "analysis/functions.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/interfaces.h"
#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "passes/optimize.h"
#include "passes/optimize/inliner.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/promote_parameters.h"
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

void runPass(std::string_view name, OpRef on, const PipelineOptions& options, function_ref<void()> pass) {
  {
    const StageTimer timer(on.context().timings, name);
    pass();
  }
  if (options.afterPass) options.afterPass(name, on);
}

/// The passes of one function, in order. A step that repeats does so a fixed few times at most.
class FunctionPipeline {
public:
  FunctionPipeline(ModuleState& module, OpRef op, const PipelineOptions& options)
      : function(module, op), options(options), level(ll::FuncOp(op).optimizeNone() ? 0 : options.level) {}

  /// Callees first: what is worth doing before the function is inlined anywhere.
  void runEarly(Inliner& inliner) {
    const bool inlined = run("inline", [&](FunctionState& caller) { return inliner.inlineCalls(caller); });
    if (options.contractEverywhere) run("contract", allowContraction);
    run(splitAggregates);
    if (level == 0) return;
    if (options.legalize) runPass("legalize-early", function.op, options, [&] { options.legalize(function); });
    if (inlined) run(simplifyControlFlow);
    if (hasSlots()) run(promoteSlots);
    promoteStack();
    cleanUp();
    if (promoteStack()) cleanUp();
    if (level >= 2) {
      if (run(threadJumps)) cleanUpBlocks();
      if (inliner.isRecursive(function.op) && run(eliminateTailRecursion)) cleanUp();
      unrollNests();
    }
    if (inliner.isCalled(function.op)) function.module.effects.summarize(function.op, function.cfg());
  }

  /// Callees first, in a module where calls remain.
  void runAcrossCalls(ParameterPromoter& parameters, bool hasKnownCallers) {
    const bool hasNewCalls = run("update-calls", [&](FunctionState& caller) { return parameters.updateCalls(caller); });
    if (level < 2) return;
    if (hasNewCalls) {
      promoteStack();
      cleanUp();
    }
    if (hasKnownCallers) run("promote-parameters", [&](FunctionState& callee) { return parameters.promote(callee); });
  }

  /// Callers first: what only pays in a function that stays.
  void runLate(ArgumentSpaces& spaces) {
    if (level == 0) return;
    if (level >= 2) {
      bool changed = run(foldExitValues);
      changed |= run(rotateLoops);
      changed |= run(forwardMemory);
      changed |= run(hoistAccesses);
      if (changed) cleanUpBlocks();
      run(hoistInvariants);
      run(sinkToUsers);
      run(mergeAddresses);
      if (run(orientLatches)) run(eliminateDeadCode);
      run(markInvariantLoads);
    }
    const bool shapesLoops = level >= 2 && options.target.isFollowedByPtxas;
    run("infer-address-spaces", [&](FunctionState& state) { return inferAddressSpaces(state, spaces); });
    if (shapesLoops) shapeLoops();
    if (level >= 2 && run(vectorizeMemory)) cleanUpOps();
    if (shapesLoops) run(scaleIndices);
    run(shareSlots);
  }

private:
  bool run(std::string_view name, function_ref<bool(FunctionState&)> pass) {
    bool changed = false;
    runPass(name, function.op, options, [&] { changed = pass(function); });
    return changed;
  }

  bool run(FunctionPass pass) {
    const auto* row = llvm::find_if(functionPasses, [&](const NamedFunctionPass& each) { return each.run == pass; });
    assert(row != std::end(functionPasses) && "the pass has no row");
    return run(row->name(), pass);
  }

  /// A slot whose address was kept in another can only go after that one has.
  bool promoteStack() {
    constexpr unsigned mostRounds = 5;
    unsigned round = 0;
    while (round < mostRounds && hasSlots() && run(splitSlots) && run(promoteSlots)) ++round;
    return round > 0;
  }

  /// No pass after inlining leaves a slot in a function that had none.
  bool hasSlots() { return mayHaveSlots = mayHaveSlots && !findSlots(function).empty(); }

  /// Each round takes the loops that the last one left innermost.
  void unrollNests() {
    constexpr unsigned deepestNest = 5;
    for (unsigned round = 0; round < deepestNest && run(unrollLoops); ++round) {
      cleanUpBlocks();
      if (promoteStack()) cleanUp();
    }
  }

  void shapeLoops() {
    const bool stepsPointers = run(stepPointers);
    if (run(unrollPartly))
      cleanUpBlocks();
    else if (stepsPointers)
      cleanUpOps();
  }

  void cleanUpOps() {
    run(simplify);
    run(eliminateDeadCode);
  }

  void cleanUp() {
    cleanUpOps();
    if (!run(simplifyControlFlow)) return;
    cleanUpOps();
    run(simplifyControlFlow);
  }

  /// After a pass that has added blocks.
  void cleanUpBlocks() {
    run(simplifyControlFlow);
    cleanUp();
  }

  FunctionState function;
  const PipelineOptions& options;
  unsigned level;
  bool mayHaveSlots = true;
};

void runEarly(ModuleState& module, const PipelineOptions& options) {
  Body& body = *module.op.region().body;
  Inliner inliner(module);
  SmallVector<Op, 8> moving;
  for (const Op id : inliner.order()) {
    const OpRef function = body[id];
    if (function.is(ll::Func) && function.region().empty()) module.effects.summarizeDeclaration(function);
    if (!isOptimizable(function)) continue;
    if (inliner.willMove(function))
      moving.push_back(id);
    else
      FunctionPipeline(module, function, options).runEarly(inliner);
  }
  runPass("dead-symbols", module.op, options, [&] { eliminateDeadSymbols(module); });
  for (const Op id : moving) // Any that is left could not be inlined after all.
    if (body[id].is(ll::Func)) FunctionPipeline(module, body[id], options).runEarly(inliner);
}

void runLate(ModuleState& module, const PipelineOptions& options) {
  SmallVector<OpRef, 8> functions;
  bool canSeeEveryCall = options.level >= 2;
  forEachOp(module.op.region(), [&](OpRef op) {
    if (!op.has(FunctionLike) || op.region().empty()) return;
    if (isOptimizable(op)) functions.push_back(op);
    canSeeEveryCall &= !functions.empty() && functions.back() == op && !ll::FuncOp(op).optimizeNone();
  });

  ArgumentSpaces spaces;
  if (canSeeEveryCall && llvm::any_of(functions, isDiscardable)) {
    const SymbolGraph graph(module.op, module.symbols, [](OpRef op) { return !isDiscardable(op); });
    ParameterPromoter parameters;
    functions.clear();
    for (const Op id : graph.postOrder()) {
      const auto function = (*module.op.region().body)[id].as<ll::FuncOp>();
      if (!function || function.region().empty()) continue;
      const bool hasKnownCallers = isDiscardable(function) && hasExactDefinition(function) &&
                                   !graph.isAddressTaken(function) && !graph.isInCycle(function);
      if (hasKnownCallers) {
        ll::makeInternal(function); // Even a `linkonce_odr` one: other modules have their own copy.
        spaces.try_emplace(function.symName());
      }
      FunctionPipeline(module, function, options).runAcrossCalls(parameters, hasKnownCallers);
      functions.push_back(function);
    }
  }
  for (const OpRef function : llvm::reverse(functions)) FunctionPipeline(module, function, options).runLate(spaces);
}

} // namespace

void optimize(OpRef op, const PipelineOptions& options) {
  if (op.region().empty()) return;
  ModuleState module(op, options.target, options.level);
  runEarly(module, options);
  if (options.level > 0) runLate(module, options);
}

} // namespace skerry
