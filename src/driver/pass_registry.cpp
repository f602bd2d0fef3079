#include "driver/pass_registry.h"

#include "driver/gpu_to_binary.h"
#include "driver/pass_pipeline.h"
#include "driver/target_options.h"
#include "llvm_bridge/layout_spec.h"
#include "llvm_bridge/machine/machine.h"
#include "passes/dead_code.h"
#include "passes/dead_symbols.h"
#include "passes/exit_values.h"
#include "passes/forward_memory.h"
#include "passes/hoist_accesses.h"
#include "passes/hoist_invariants.h"
#include "passes/infer_address_spaces.h"
#include "passes/inliner.h"
#include "passes/invariant_loads.h"
#include "passes/legalize.h"
#include "passes/mem2reg.h"
#include "passes/mlir/passes.h"
#include "passes/nvvm_to_llvm.h"
#include "passes/rotate.h"
#include "passes/share_addresses.h"
#include "passes/share_slots.h"
#include "passes/simplify.h"
#include "passes/simplify_cfg.h"
#include "passes/sink.h"
#include "passes/spirv/passes.h"
#include "passes/spirv_to_llvm.h"
#include "passes/split_aggregates.h"
#include "passes/sroa.h"
#include "passes/standalone.h"
#include "passes/state.h"
#include "passes/step_pointers.h"
#include "passes/strip_debug_info.h"
#include "passes/structurize.h"
#include "passes/tail_recursion.h"
#include "passes/thread_jumps.h"
#include "passes/unroll.h"
#include "passes/unroll_partly.h"
#include "passes/vectorize_memory.h"

#include <llvm/Support/raw_ostream.h>

namespace skerry {
namespace {

using Options = const PassOptions&;

template <bool (*pass)(FunctionState&)>
void onFunctions(OpRef op, Options /*options*/) {
  runOnEachFunction(op, pass);
}

bool structurizeAlone(FunctionState& function) { return !structurize(function.op).empty(); }

void optimizeAtLevel(OpRef op, Options options) {
  const auto level = static_cast<unsigned>(options.choice("level", {"0", "1", "2", "3"}, 2));
  runOnEachModule(op, [&](ModuleState& module) {
    optimize(module.op, {.level = level, .target = module.target, .legalize = {}, .afterPass = {}});
  });
}

template <void (*pass)(OpRef)>
void withoutOptions(OpRef op, Options /*options*/) {
  pass(op);
}

void canonicalize(OpRef op, Options options) {
  const size_t regions = options.choice("region-simplify", {"disabled", "normal", "aggressive"}, 1);
  mlir::canonicalize(op, {static_cast<mlir::RegionSimplification>(regions), options.number("max-iterations", 10),
                          options.flag("test-convergence"), options.list("enable-patterns"),
                          options.list("disable-patterns"), options.number("max-num-rewrites", -1)});
}

void inlineEverywhere(OpRef op, Options options) {
  const Pipeline usual = Pipeline::parse(format("any({})", options.text("default-pipeline", "canonicalize")));
  std::vector<Pipeline> special;
  for (const std::string& text : options.list("op-pipelines")) special.push_back(Pipeline::parse(text));
  const auto optimize = [&](OpRef function) {
    const auto found = llvm::find_if(special, [&](const Pipeline& pipeline) { return pipeline.isFor(function); });
    (found == special.end() ? usual : *found).runUnchecked(function);
  };
  const auto threshold = static_cast<uint32_t>(options.number("inlining-threshold", -1));
  mlir::inlineAllCalls(op, {optimize, static_cast<unsigned>(options.number("max-iterations", 4)),
                            threshold == UINT32_MAX ? std::nullopt : std::optional<uint64_t>(threshold)});
}

void ensureDebugScopes(OpRef op, Options options) {
  const size_t kind = options.choice("emission-kind", {"None", "Full", "LineTablesOnly", "DebugDirectivesOnly"}, 2);
  mlir::ensureDebugScopes(op, static_cast<ll::DIEmissionKind>(kind));
}

void useVisibility(OpRef op, Options options) {
  mlir::useVisibility(op,
                      static_cast<ll::Visibility>(options.choice("visibility", {"default", "hidden", "protected"})));
}

/// These two print before the module, as mlir-opt's do.
void combineAndListNames(OpRef op) {
  const auto list = [](Attr module, Attr from, Attr to) {
    llvm::outs() << format("[{}] {} -> {}\n", module ? module.bytes() : "None", from.bytes(), to.bytes());
  };
  spirv::combineModules(op, {.onRename = list});
  llvm::outs().flush();
}

void listAvailability(OpRef op) { (llvm::outs() << spirv::describeAvailability(op)).flush(); }

// In alphabetical order.
void convertSpirv(OpRef op, Options options) {
  constexpr std::string_view clients[] = {"Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"};
  spirv::LlvmOptions settings = {options.flag("kernels"), clients[options.choice("client-api", clients)] == "OpenCL"};
  spirv::addSpecializations(settings.specializations, options.text("spec"));
  spirv::convertToLlvm(op, settings);
}

constexpr PassDef passes[] = {
    {"canonicalize", "Fold ops, gather constants and simplify regions", "",
     "region-simplify max-iterations test-convergence top-down max-num-rewrites disable-patterns enable-patterns",
     canonicalize},
    {"convert-nvvm-to-llvm", "Write the nvvm ops that have no intrinsic as inline assembly", "", "",
     [](OpRef op, Options) { nvvm::convertToInlineAsm(op); }},
    {"convert-spirv-to-llvm", "Convert the spirv dialect to the llvm dialect", "", "client-api kernels spec",
     convertSpirv},
    {"cse", "Merge equal ops", "", "", withoutOptions<mlir::eliminateCommonSubexpressions>},
    {"decorate-spirv-composite-type-layout", "Give the structs of SPIR-V's buffers offsets and strides", "", "",
     withoutOptions<spirv::decorateLayouts>},
    {"ensure-debug-info-scope-on-llvm-func", "Give each function a debug subprogram", "builtin.module", "emission-kind",
     ensureDebugScopes},
    {"gpu-module-to-binary", "Compile each gpu.module for its targets", "", "format toolkit l opts section",
     compileGpuModules},
    {"inline", "Inline every call that can be", "", "default-pipeline op-pipelines max-iterations inlining-threshold",
     inlineEverywhere},
    {"llvm-add-comdats", "Give linkonce functions a comdat", "builtin.module", "", withoutOptions<mlir::addComdats>},
    {"llvm-legalize-for-export", "Separate repeated edges, and merge debug fragments", "", "",
     withoutOptions<mlir::legalizeForExport>},
    {"llvm-optimize-for-nvvm-target", "Divide f16 by way of an approximate reciprocal", "", "",
     [](OpRef op, Options) { nvvm::expandHalfDivisions(op); }},
    {"llvm-request-c-wrappers", "Mark each func.func as wanting a C interface", "func.func", "",
     withoutOptions<mlir::requestCWrapper>},
    {"llvm-target-to-data-layout", "Derive a module's DLTI layout from its llvm.target", "", "initialize-llvm-targets",
     [](OpRef op, Options) { deriveLayoutSpec(op); }},
    {"llvm-target-to-target-features", "List all the features of a module's llvm.target", "", "initialize-llvm-targets",
     withoutOptions<deriveTargetFeatures>},
    {"llvm-use-default-visibility", "Replace the default visibility of functions and globals", "", "visibility",
     useVisibility},
    {"loop-invariant-code-motion", "Accepted for pipelines' sake: it works on loop ops, which these dialects lack", "",
     "", [](OpRef, Options) {}},
    {"mem2reg", "Turn allocas into values", "", "region-simplify", withoutOptions<mlir::promoteAllocas>},
    {"nvvm-attach-target", "Add an NVVM target to gpu.modules", "",
     "module triple chip features O fast ftz l ptxas-cmd-options", attachNvvmTarget},
    {"reconcile-unrealized-casts", "Remove unrealized casts that undo each other or are unused", "", "",
     withoutOptions<mlir::reconcileCasts>},
    {"rocdl-attach-target", "Add a ROCDL target to gpu.modules", "",
     "module triple chip features abi O wave64 fast daz finite-only unsafe-math correct-sqrt l", attachRocdlTarget},
    {"sccp", "Propagate constants through branches and calls", "", "", withoutOptions<mlir::propagateConstants>},
    {"skerry-dead-code", "Remove unused ops, block arguments and stack slots", "", "", onFunctions<eliminateDeadCode>},
    {"skerry-dead-symbols", "Remove functions and variables that nothing can need", "", "",
     [](OpRef op, Options) { runOnEachModule(op, eliminateDeadSymbols); }},
    {"skerry-exit-values", "Replace counters by their last values after a loop", "", "", onFunctions<foldExitValues>},
    {"skerry-forward-memory", "Reuse loaded and stored values", "", "", onFunctions<forwardMemory>},
    {"skerry-hoist-accesses", "Take loads and stores of fixed addresses out of loops", "", "",
     onFunctions<hoistAccesses>},
    {"skerry-hoist-invariants", "Take arithmetic that does not change out of loops", "", "",
     onFunctions<hoistInvariants>},
    {"skerry-infer-address-spaces", "Give generic pointers their address space", "", "",
     onFunctions<inferAddressSpaces>},
    {"skerry-inline", "Inline calls", "", "", [](OpRef op, Options) { runOnEachModule(op, inlineCalls); }},
    {"skerry-invariant-loads", "Mark the loads of memory that a kernel never writes", "", "",
     onFunctions<markInvariantLoads>},
    {"skerry-legalize", "Expand all that a target may lack", "", "", onFunctions<legalizeForSmallestTarget>},
    {"skerry-mem2reg", "Turn scalar stack slots into values", "", "", onFunctions<promoteSlots>},
    {"skerry-merge-addresses", "Compute once an address that several branches share", "", "",
     onFunctions<mergeAddresses>},
    {"skerry-optimize", "Run the whole optimiser of `skerry compile`", "", "level", optimizeAtLevel},
    {"skerry-orient-latches", "Make loops go round again on a true condition", "", "", onFunctions<orientLatches>},
    {"skerry-rotate", "Move the test of a short loop to its end", "", "", onFunctions<rotateLoops>},
    {"skerry-scale-indices", "Share and hoist the multiplications in a loop's addresses", "", "",
     onFunctions<scaleIndices>},
    {"skerry-share-slots", "Overlay stack slots whose lifetimes never meet", "", "", onFunctions<shareSlots>},
    {"skerry-simplify", "Fold, simplify and merge ops", "", "", onFunctions<simplify>},
    {"skerry-simplify-cfg", "Merge blocks, and turn short branches into selects", "", "",
     onFunctions<simplifyControlFlow>},
    {"skerry-sink", "Move index arithmetic to the block that uses it", "", "", onFunctions<sinkToUsers>},
    {"skerry-split-aggregates", "Replace structs and arrays by their scalars", "", "", onFunctions<splitAggregates>},
    {"skerry-sroa", "Cut stack slots into scalar ones", "", "", onFunctions<splitSlots>},
    {"skerry-structurize", "Rewrite control flow as nested ifs and loops", "", "", onFunctions<structurizeAlone>},
    {"skerry-step-pointers", "Step a loop's addresses instead of computing them", "", "", onFunctions<stepPointers>},
    {"skerry-tail-recursion", "Turn tail recursion into loops", "", "", onFunctions<eliminateTailRecursion>},
    {"skerry-thread-jumps", "Send edges past the branches that they decide", "", "", onFunctions<threadJumps>},
    {"skerry-unroll", "Unroll loops that have a constant trip count", "", "", onFunctions<unrollLoops>},
    {"skerry-unroll-partly", "Unroll short loops by a factor", "", "", onFunctions<unrollPartly>},
    {"skerry-vectorize-memory", "Merge neighbouring loads and stores", "", "", onFunctions<vectorizeMemory>},
    {"spirv-attach-target", "Add a SPIR-V target to gpu.modules", "",
     "module ver caps exts client_api vendor device_type device_id", attachSpirvTarget},
    {"spirv-canonicalize-gl", "Turn pairs of selects into clamps", "", "", withoutOptions<spirv::canonicalizeGl>},
    {"spirv-link", "Make one spirv.module of several, and give imports their definitions", "builtin.module",
     "keep-exports",
     [](OpRef op, Options options) {
       spirv::combineModules(op, {.links = true, .keepsExports = options.flag("keep-exports")});
     }},
    {"spirv-lower-abi-attrs", "Turn ABI attributes into variables and entry points", "spirv.module", "",
     withoutOptions<spirv::lowerAbiAttributes>},
    {"spirv-promote-to-replicated-constants", "State once the member that a constant repeats", "", "",
     withoutOptions<spirv::replicateConstants>},
    {"spirv-rewrite-inserts", "Turn insertions of every member into one construction", "", "",
     withoutOptions<spirv::rewriteInserts>},
    {"spirv-unify-aliased-resource", "Reach the aliased buffers of a binding through one", "spirv.module", "",
     withoutOptions<spirv::unifyAliasedResources>},
    {"spirv-update-vce", "Declare the version, capabilities and extensions that a module needs", "spirv.module", "",
     withoutOptions<spirv::updateVce>},
    {"spirv-webgpu-prepare", "Expand the ops that WebGPU lacks", "", "", withoutOptions<spirv::prepareForWebGpu>},
    {"sroa", "Split allocas of structs and short arrays", "", "", withoutOptions<mlir::destructureAllocas>},
    {"strip-debuginfo", "Make every location unknown", "", "", [](OpRef op, Options) { stripDebugInfo(op); }},
    {"symbol-dce", "Remove unused private symbols", "", "", withoutOptions<mlir::eliminateUnusedSymbols>},
    {"test-spirv-module-combiner", "Make one spirv.module of several, and list the new names", "builtin.module", "",
     withoutOptions<combineAndListNames>},
    {"test-spirv-op-availability", "List what each SPIR-V op needs", "", "", withoutOptions<listAvailability>},
};

} // namespace

ArrayRef<PassDef> allPasses() { return passes; }

const PassDef* findPass(std::string_view name) {
  const PassDef* found = llvm::find_if(passes, [&](const PassDef& pass) { return pass.name == name; });
  return found == std::end(passes) ? nullptr : found;
}

} // namespace skerry
