#include "targets/spirv/spirv.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/symbols.h"
#include "ir/walk.h"
#include "passes/common/renumber_spaces.h"
#include "passes/optimize/mem2reg.h"
#include "passes/optimize/passes.h"
#include "support/timing.h"
#include "targets/spirv/select.h"
#include "targets/spirv/steps.h"
#include "targets/spirv/variables.h"

namespace skerry::spirv {
namespace {

constexpr std::string_view defaultDataLayout = "e-i64:64";

SmallVector<OpRef, 8> kernelsOf(OpRef module) {
  SmallVector<OpRef, 8> kernels = ll::definedFunctions(module);
  llvm::erase_if(kernels, [](OpRef function) { return !isKernel(function); });
  return kernels;
}

/// The first call in the module's functions whose callee `matches`; null if there is none.
OpRef findCall(OpRef module, function_ref<bool(Attr callee)> matches) {
  OpRef found;
  for (const OpRef function : ll::definedFunctions(module))
    forEachOp(function.region(), [&](OpRef op) {
      if (!found && op.is(ll::Call) && calleeName(op) && matches(calleeName(op))) found = op;
    });
  return found;
}

/// vload_half and its like are still calls here, which take pointers.
bool hasHalfValues(OpRef module) {
  bool found = false;
  for (const OpRef function : ll::definedFunctions(module))
    forEachOp(function.region(), [&](OpRef op) {
      const auto isHalf = [](Type type) { return type && scalarType(type) == types::f16; };
      found |= isHalf(op.resultType()) || (!op.operands().empty() && isHalf(op.operandType(0)));
    });
  return found;
}

/// Whether an edge goes back to a block that need not have been passed. OpenCL lets a driver refuse that.
bool isIrreducible(FunctionState& kernel) {
  BlockTable<uint8_t> isPassed(kernel.region, 0);
  for (const Block block : kernel.cfg().order()) {
    isPassed[block] = 1;
    for (const Successor& edge : kernel.body.terminator(block).successors())
      if (isPassed[edge.block] != 0 && !kernel.dominators().dominates(edge.block, block)) return true;
  }
  return false;
}

void checkModule(OpRef module, const ll::DataLayout& layout, Api api) {
  if (kernelsOf(module).empty())
    fail(module.location(), "the module has no kernel, and SPIR-V for {} has nothing else", api);
  const unsigned bits = layout.pointerBits(GlobalSpace);
  const bool isUniform =
      llvm::all_of(std::array{0, 2, 3, 4}, [&](unsigned space) { return layout.pointerBits(space) == bits; });
  if (layout.isBigEndian() || !isUniform || (bits != 64 && (bits != 32 || api == Api::Vulkan)))
    fail(module.location(), "{} needs a little-endian data layout whose pointers all have {}64 bits", api,
         api == Api::Vulkan ? "" : "32 or ");
}

void prepare(OpRef module, const TargetFacts& facts, const Options& options, const Hooks& hooks) {
  const StageTimer timer(module.context().timings, "prepare");
  const auto hide = [&] {
    ModuleState state(module, facts);
    prepareForInlining(state);
  };
  hide();
  ll::raiseNamedIntrinsics(module);
  if (options.isVulkan()) openClToPortableSpaces(module);
  lowerSystemCalls(module, facts.layout, options);
  lowerBuiltIns(module, options);
  if (!options.isVulkan()) return;
  if (const OpRef user = findCall(module, [](Attr callee) { return isLibraryMath(callee.bytes()); })) {
    hide();
    hooks.linkMath(user);
    hide();
  }
}

/// Vulkan's arguments cannot be written, and PoCL gives all the threads of a work-group the same.
void copyWrittenParameters(FunctionState& kernel) {
  copyWrittenByvalArguments(kernel.op, kernel.layout, [](unsigned) { return true; });
}

void optimizeModule(OpRef module, const TargetFacts& facts, const Options& options, const Hooks& hooks) {
  const auto legalizeEarly = [&](FunctionState& function) {
    if (isKernel(function.op)) copyWrittenParameters(function);
    if (splitVectors(function.op, Target(options, function.layout))) function.controlFlowChanged();
  };
  hooks.optimize({.target = facts, .legalize = legalizeEarly});
  if (ll::definedFunctions(module).size() == kernelsOf(module).size()) return;
  // A recursion that has become a loop can be inlined now.
  const Symbols symbols(module);
  if (findCall(module, [&](Attr callee) {
        return !symbols.find(callee).is(ll::Func) || !symbols.find(callee).region().empty();
      }))
    hooks.optimize({.target = facts, .legalize = legalizeEarly});
}

void legalizeKernel(FunctionState& kernel, KernelInterface& interface, const Options& options) {
  const StageTimer timer(kernel.context().timings, "legalize");
  const bool hasAggregates = llvm::any_of(
      interface.parameters, [](const KernelParameter& each) { return each.kind == KernelParameter::Kind::Bytes; });
  copyWrittenParameters(kernel);
  if (options.isVulkan()) {
    gatherParameters(kernel, interface);
    if (!options.offers(Capability::FMAKHR)) useFmaWhereFused(kernel);
  } else {
    adaptParameters(kernel, interface);
  }
  if (hasAggregates && splitAggregates(kernel)) simplify(kernel);
  hoistSlots(kernel);
  contractFloats(kernel);
  legalize(kernel.op, Target(options, kernel.layout));
  kernel.controlFlowChanged();
}

uint64_t stackBytesOf(FunctionState& kernel) {
  uint64_t bytes = 0;
  for (const Value slot : findSlots(kernel)) bytes += slotSize(kernel.body.definition(slot), kernel.layout).value_or(0);
  return bytes;
}

KernelUsage compileKernel(FunctionState& kernel, Output& output, Interface& interface, DataBuilder& data) {
  Timings* timings = kernel.context().timings;
  KernelInterface& own = interface.kernels.emplace_back(describeKernel(kernel, output.options));
  legalizeKernel(kernel, own, output.options);
  Sequence statements;
  if (output.options.isVulkan()) {
    const StageTimer timer(timings, "lower pointers");
    lowerPointers(kernel, own, data);
    eliminateDeadCode(kernel);
  }
  if (output.options.isVulkan() || isIrreducible(kernel)) {
    const StageTimer timer(timings, "structurize");
    statements = structurize(kernel.op);
    kernel.controlFlowChanged();
  }
  const StageTimer timer(timings, "select");
  Selector(output, kernel).run(own, statements);
  return {own.name, {{"shared_bytes", own.staticSharedBytes}, {"stack_bytes", stackBytesOf(kernel)}}};
}

} // namespace

OpRef compileKernels(OpRef module, Options options, const Hooks& hooks, std::vector<KernelUsage>& usage) {
  TargetFacts facts{.layout = ll::DataLayout::of(module, defaultDataLayout)};
  checkModule(module, facts.layout, options.api);
  // Kernels of no platform number their spaces as MLIR's GPU dialect does.
  if (ll::kernelPlatformOf(kernelsOf(module).front()) == ll::KernelPlatform::None)
    module.setAttr(portableMark, unitAttr);
  options.isFromOpenCl = !module.attr(portableMark);
  options.hasHalves = options.isVulkan() || !options.isFromOpenCl || hasHalfValues(module);
  // OpenCL C for OpenCL keeps SPIR's numbers, so that it needs no generic pointers.
  facts.hasGenericSpace = options.isVulkan() || !options.isFromOpenCl;
  if (!facts.hasGenericSpace) facts.privateSpace = 0;
  prepare(module, facts, options, hooks);
  optimizeModule(module, facts, options, hooks);

  const SmallVector<OpRef, 8> kernels = kernelsOf(module);
  ModuleState state(module, facts);
  for (const OpRef kernel : kernels) {
    if (!isOptimizable(kernel)) fail(kernel, "has control flow that is not supported for {}", options.api);
    FunctionState function(state, kernel);
    if (!options.isVulkan() && !options.isFromOpenCl)
      eliminateDeadCode(function); // Casts to generic pointers, above all.
  }
  Output output(state, options);
  Interface interface;
  interface.api = options.api;
  DataBuilder data(state, interface.data);
  for (const OpRef kernel : kernels) {
    FunctionState function(state, kernel);
    usage.push_back(compileKernel(function, output, interface, data));
  }
  const StageTimer timer(module.context().timings, "capabilities");
  const OpRef made = output.finish(interface);
  forEachOp(module.region(), [&](OpRef op) {
    if (op != made) op.body().erase(op.id());
  });
  made.body().settle();
  return made;
}

} // namespace skerry::spirv
