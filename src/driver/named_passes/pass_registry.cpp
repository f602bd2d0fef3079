#include "driver/named_passes/pass_registry.h"

#include "driver/named_passes/gpu_to_binary.h"
#include "driver/named_passes/pass_pipeline.h"
#include "driver/named_passes/target_options.h"
#include "llvm_bridge/layout_spec.h"
#include "llvm_bridge/machine/machine.h"
#include "passes/legalize.h"
#include "passes/mlir/passes.h"
#include "passes/nvvm_to_llvm.h"
#include "passes/optimize/inliner.h"
#include "passes/optimize/passes.h"
#include "passes/optimize/standalone.h"
#include "passes/spirv/passes.h"
#include "passes/spirv_to_llvm.h"
#include "passes/structurize.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>

namespace skerry {
namespace {

using Options = const PassOptions&;

template <FunctionPass pass>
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

void convertSpirv(OpRef op, Options options) {
  constexpr std::string_view clients[] = {"Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"};
  spirv::LlvmOptions settings = {options.flag("kernels"), clients[options.choice("client-api", clients)] == "OpenCL"};
  spirv::addSpecializations(settings.specializations, options.text("spec"));
  spirv::convertToLlvm(op, settings);
}

constexpr PassDef ownRows[] = {
    {"canonicalize", "Fold ops, gather constants and simplify regions", "",
     "region-simplify max-iterations test-convergence top-down max-num-rewrites disable-patterns enable-patterns",
     canonicalize},
    {"convert-nvvm-to-llvm", "Write the nvvm ops that have no intrinsic as inline assembly", "", "",
     withoutOptions<nvvm::convertToInlineAsm>},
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
     withoutOptions<mlir::expandHalfDivisions>},
    {"llvm-request-c-wrappers", "Mark each func.func as wanting a C interface", "func.func", "",
     withoutOptions<mlir::requestCWrapper>},
    {"llvm-target-to-data-layout", "Derive a module's DLTI layout from its llvm.target", "", "initialize-llvm-targets",
     withoutOptions<deriveLayoutSpec>},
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
    {"skerry-dead-symbols", "Remove functions and variables that nothing can need", "", "",
     [](OpRef op, Options) { runOnEachModule(op, [](ModuleState& module) { eliminateDeadSymbols(module); }); }},
    {"skerry-inline", "Inline calls", "", "", [](OpRef op, Options) { runOnEachModule(op, inlineCalls); }},
    {"skerry-legalize", "Expand all that a target may lack", "", "", onFunctions<legalizeForSmallestTarget>},
    {"skerry-optimize", "Run the whole optimiser of `skerry compile`", "", "level", optimizeAtLevel},
    {"skerry-structurize", "Rewrite control flow as nested ifs and loops", "", "", onFunctions<structurizeAlone>},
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
    {"strip-debuginfo", "Make every location unknown", "", "", withoutOptions<mlir::stripDebugInfo>},
    {"symbol-dce", "Remove unused private symbols", "", "", withoutOptions<mlir::eliminateUnusedSymbols>},
    {"test-spirv-module-combiner", "Make one spirv.module of several, and list the new names", "builtin.module", "",
     withoutOptions<combineAndListNames>},
    {"test-spirv-op-availability", "List what each SPIR-V op needs", "", "", withoutOptions<listAvailability>},
};

/// Those and the optimiser's, in alphabetical order.
constexpr auto passes = []<size_t... index>(std::index_sequence<index...>) {
  std::array<PassDef, sizeof...(index) + std::size(ownRows)> all = {PassDef{
      functionPasses[index].flag, functionPasses[index].summary, "", "", onFunctions<functionPasses[index].run>}...};
  std::ranges::copy(ownRows, all.begin() + sizeof...(index));
  std::ranges::sort(all, {}, &PassDef::name);
  return all;
}(std::make_index_sequence<std::size(functionPasses)>());

} // namespace

ArrayRef<PassDef> allPasses() { return passes; }

const PassDef* findPass(std::string_view name) {
  const PassDef* found = llvm::find_if(allPasses(), [&](const PassDef& pass) { return pass.name == name; });
  return found == allPasses().end() ? nullptr : found;
}

} // namespace skerry
