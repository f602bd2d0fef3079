// The back end's passes, in order.
#include "targets/r600/r600.h"

#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "passes/optimize/passes.h"
#include "support/timing.h"
#include "targets/r600/arguments.h"
#include "targets/r600/encode.h"
#include "targets/r600/images.h"
#include "targets/r600/passes.h"
#include "targets/r600/pointers.h"
#include "targets/r600/select.h"
#include "text/print.h"

namespace skerry::r600 {
namespace {

using namespace codegen;

class FunctionCompiler {
public:
  FunctionCompiler(ModuleState& module, const Shared& shared, OpRef op, Stage stage, PassObserver observe)
      : function(module, op), shared(shared), observe(observe),
        machine{shared.target.chip, symbolName(op).bytes(), op.location(), stage} {}

  const MachineFunction& compile() {
    checkStage();
    uint32_t implicitArguments = 0;
    Sequence statements;
    if (machine.stage == Stage::Kernel) {
      run("r600-images", [&] { lowerImages(function.op); });
      run("r600-arguments", [&] { implicitArguments = lowerArguments(function.op, function.layout); });
    }
    run("legalize", [&] { legalizeAndTidy(); });
    run("structurize", [&] { statements = structurize(function.op); });
    run("r600-select", [&] {
      InstructionSelector(shared, function.op, machine, implicitArguments).run(statements);
      removeDeadCode(machine);
    });
    run("r600-rebalance", [&] { rebalance(machine); });
    run("r600-merge-vectors", [&] { mergeVectors(machine); });
    run("r600-coalesce", [&] { coalesce(machine); });
    run("r600-predicate", [&] { predicate(machine); });
    scheduleAndAllocate();
    run("r600-merge-clauses", [&] { mergeClauses(machine); });
    run("r600-finalize", [&] { finalizeControlFlow(machine); });
    return machine;
  }

private:
  void run(std::string_view name, function_ref<void()> pass) {
    {
      const StageTimer timer(function.context().timings, name);
      pass();
    }
    observe(name, [&] { return machine.blocks.empty() ? skerry::toText(function.op) : toText(machine); });
  }

  void checkStage() {
    const Chip& chip = machine.chip;
    if (machine.stage == Stage::Kernel && !chip.hasCompute())
      fail(function.op, "is a kernel, but {} runs only shaders; the lowest chip that runs kernels is cedar", chip.name);
    if (!isOptimizable(function.op))
      fail(function.op, "has control flow that {} does not: only branches and switches", chip.name);
    constexpr size_t idRegisters = 2;
    const size_t inputs =
        machine.stage == Stage::Kernel ? idRegisters : function.body.arguments(function.region.entry()).size();
    if (inputs > usableRegisters)
      fail(function.op, "has more inputs than the {} registers of {}", usableRegisters, chip.name);
    machine.inputRegisters = inputs;
  }

  void legalizeAndTidy() {
    const uint32_t before = function.body.nodeCount();
    splitAggregates(function);
    legalize(function.op, shared.target);
    function.controlFlowChanged();
    if (function.body.nodeCount() != before) simplify(function);
    resolvePointers(function);
    eliminateDeadCode(function);
    if (function.body.nodeCount() == before) return;
    hoistInvariants(function);
    legalize(function.op, shared.target);
  }

  /// Nothing can be spilled, so a schedule that takes too many registers is tried again with less freedom.
  void scheduleAndAllocate() {
    const std::vector<MachineFunction::VariableFacts> unassigned = machine.variables;
    for (const Reach reach : {Reach::Far, Reach::Near, Reach::None}) {
      bool fits = false;
      machine.variables = unassigned;
      run("r600-schedule", [&] { schedule(machine, reach); });
      run("r600-allocate", [&] { fits = allocateRegisters(machine); });
      if (fits) return;
    }
    fail(function.op, "runs out of registers: it needs more than the {} that {} has, and nothing can be spilled",
         usableRegisters, machine.chip.name);
  }

  FunctionState function;
  const Shared& shared;
  PassObserver observe;
  MachineFunction machine;
};

void refuseStartUpCode(OpRef module, const Chip& chip) {
  if (lookup(module.discardableAttrs(), "llvm.module_asm"))
    fail(module, "has assembly, which is not supported on {}", chip.name);
  forEachOp(module.region(), [&](OpRef op) {
    if ((op.is(ll::GlobalCtors) || op.is(ll::GlobalDtors)) && !op.attr("priorities").children().empty())
      fail(op, "is not supported on {}", chip.name);
  });
}

KernelUsage usageOf(const MachineFunction& function) {
  uint64_t bundles = 0;
  for (const MachineBlock& block : function.blocks)
    for (const Clause& clause : block.clauses)
      bundles += std::ranges::count(clause.operations, true, &Operation::endsBundle);
  return {std::string(function.name),
          {{"registers", function.registerCount},
           {"shared_bytes", function.localBytes},
           {"stack_entries", function.stackEntries},
           {"bundles", bundles}}};
}

} // namespace

void legalizeEarly(FunctionState& function, const Chip& chip) {
  if (splitVectors(function.op, Target(chip, function.layout))) function.controlFlowChanged();
}

Output emit(OpRef op, const Chip& chip, const TargetFacts& facts, PassObserver observe) {
  ModuleState module(op, facts);
  const Target target(chip, facts.layout);
  ConstantTables tables(facts.layout, module.symbols);
  const Shared shared{target, module.symbols, tables};
  refuseStartUpCode(op, chip);
  Output output;
  std::vector<EncodedFunction> encoded;
  for (const OpRef function : ll::definedFunctions(op)) {
    const std::optional<Stage> stage = stageOf(function);
    if (!stage) continue;
    FunctionCompiler compiler(module, shared, function, *stage, observe);
    const MachineFunction& machine = compiler.compile();
    const StageTimer timer(op.context().timings, "r600-encode");
    encoded.push_back(encode(machine));
    output.usage.push_back(usageOf(machine));
  }
  output.object = writeObject(chip, encoded, tables);
  return output;
}

} // namespace skerry::r600
