#include "driver/compile.h"

#include "dialects/builtin/ops.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/verify.h"
#include "driver/back_ends/amd_assembly.h"
#include "driver/back_ends/back_end.h"
#include "driver/back_ends/r600_object.h"
#include "driver/device_module.h"
#include "driver/input.h"
#include "driver/libraries.h"
#include "driver/spirv_input.h"
#include "ir/verifier.h"
#include "passes/lower_to_llvm.h"
#include "passes/relax_atomics.h"
#include "portable/portable.h"
#include "support/suggest.h"
#include "support/timing.h"
#include "targets/spirv/spirv.h"
#include "text/dot.h"
#include "text/print.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/raw_ostream.h>

namespace skerry {
namespace {

constexpr const BackEnd* backEnds[] = {&nvidiaBackEnd, &amdBackEnd, &spirvBackEnd, &r600BackEnd, &cpuBackEnd};

struct OutputName {
  OutputKind kind;
  std::string_view name, extension;
};

constexpr OutputName outputNames[] = {
    {OutputKind::Ptx, "ptx", ".ptx"},        {OutputKind::Cubin, "cubin", ".cubin"},
    {OutputKind::Hsaco, "hsaco", ".hsaco"},  {OutputKind::Spv, "spv", ".spv"},
    {OutputKind::Obj, "obj", ".o"},          {OutputKind::Asm, "asm", ".s"},
    {OutputKind::Llvm, "llvm", ".ll"},       {OutputKind::Mlir, "mlir", ".mlir"},
    {OutputKind::Bitcode, "bitcode", ".bc"}, {OutputKind::Fatbin, "fatbin", ".fatbin"},
    {OutputKind::Dot, "dot", ".dot"},        {OutputKind::Json, "json", ".json"},
};

const BackEnd& backEndFor(std::string_view target, Location user) {
  for (const BackEnd* backEnd : backEnds)
    if (llvm::is_contained(backEnd->targets(), target)) return *backEnd;
  fail(user, "unknown target '{}'{}", target, didYouMean(target, allTargets()));
}

OutputKind chooseOutput(const BackEnd& backEnd, std::string_view target, OutputKind asked, Location user) {
  if (asked == OutputKind::Default) return backEnd.outputs.front();
  if (asked != OutputKind::Dot && !llvm::is_contained(backEnd.outputs, asked))
    fail(user, "there is no {} output for {}; it has {}", asked, target,
         llvm::join(llvm::map_range(backEnd.outputs, [](OutputKind kind) { return toString(kind); }), ", "));
  return asked;
}

void raiseForeignKernels(const CompileJob& job, ll::KernelPlatform wanted) {
  using enum ll::KernelPlatform;
  const ll::KernelPlatform own = portable::platformOf(job.module);
  if (wanted == None || own == wanted || own == None || own == OpenCl) return;
  const StageTimer timer(job.module.context().timings, "raise");
  const std::string chip = namedTarget(job.module);
  const auto staysForSpirv = [](std::string_view name) {
    return portable::hasCounterpart(name) || spirv::isHipPrintCall(name);
  };
  linkWhatIsNotProvided(job.module, wanted == OpenCl ? +staysForSpirv : portable::hasCounterpart, chip, job.options);
  portable::raise(job.module, own, own == Amd ? amdTargetOf(job.module, chip, {}).waveSize : 32);
  verify(job.module);
}

std::string writeOutputOf(OpRef root, const CompileJob& job, const BackEnd& backEnd) {
  if (job.output == OutputKind::Dot) return toDot(job.module);
  if (job.output == OutputKind::Mlir) return toText(root, {.debugInfo = job.options.lineInfo});
  if (job.output != OutputKind::Llvm && job.output != OutputKind::Bitcode) return backEnd.generate(job);
  std::string text;
  llvm::raw_string_ostream out(text);
  exportLlvm(job.module, out,
             {.defaults = backEnd.llvmTarget, .bitcode = job.output == OutputKind::Bitcode, .leak = job.options.leak});
  return text;
}

} // namespace

std::string_view toString(OutputKind kind) {
  return kind == OutputKind::Default ? "default" : outputNames[static_cast<size_t>(kind) - 1].name;
}

std::string_view extensionOf(OutputKind kind) { return outputNames[static_cast<size_t>(kind) - 1].extension; }

std::vector<std::string_view> allOutputKinds() {
  std::vector<std::string_view> names;
  for (const OutputName& output : outputNames) names.push_back(output.name);
  return names;
}

std::vector<std::string_view> allTargets() {
  std::vector<std::string_view> names;
  for (const BackEnd* backEnd : backEnds) llvm::append_range(names, backEnd->targets());
  return names;
}

OutputKind outputKindNamed(std::string_view name) {
  for (const OutputName& output : outputNames)
    if (output.name == name) return output.kind;
  fail(Location(), "unknown kind of output '{}'; the kinds are {}", name, llvm::join(allOutputKinds(), ", "));
}

OutputKind outputKindOfFile(std::string_view path) {
  for (const OutputName& output : outputNames)
    if (hasExtension(path, output.extension)) return output.kind;
  return OutputKind::Default;
}

void checkOptions(const CompileOptions& options) {
  if (!options.target.empty()) chooseOutput(backEndFor(options.target, {}), options.target, options.output, {});
}

void CompileJob::showAfter(std::string_view pass, function_ref<std::string()> print) const {
  if (options.printAfter != pass && options.printAfter != "all") return;
  hasShownPass = true;
  options.showIr(format("// -----// IR Dump After {} //----- //\n{}", pass, print()));
}

void CompileJob::optimize(PipelineOptions facts, unsigned lowestLevel) const {
  facts.level = std::max(options.level, lowestLevel);
  facts.contractEverywhere = options.contractEverywhere;
  if (options.verifyEach || !options.printAfter.empty())
    facts.afterPass = [&](std::string_view pass, OpRef on) {
      showAfter(pass, [&] { return toText(on); });
      if (options.verifyEach) verify(on);
    };
  skerry::optimize(module, facts);
}

std::string CompileJob::generateWithLlvm(const Machine& machine, CodeOptions code) const {
  code.level = options.level;
  code.assembly = output == OutputKind::Asm;
  code.lineInfo = options.lineInfo;
  code.leak = options.leak;
  return generateCode(module, machine, code);
}

Compiled compile(OpRef root, const CompileOptions& options) {
  convertForeignSpirv(root, options);
  const OpRef module = findDeviceModule(root, options.gpuModule);
  const std::string target = options.target.empty() ? namedTarget(module) : options.target;
  if (target.empty() && options.output == OutputKind::Dot) return {toDot(module), "no target", OutputKind::Dot};
  if (target.empty()) fail(module.location(), "the module names no target; give one with --target");
  const BackEnd& backEnd = backEndFor(target, module.location());
  Compiled compiled{{}, target, chooseOutput(backEnd, target, options.output, module.location())};
  const CompileJob job{module, target, compiled.kind, options, compiled.kernels};

  lowerToLlvm(module);
  ll::verifyLowerable(module);
  if (options.relaxAtomics) relaxAtomics(module);
  raiseForeignKernels(job, backEnd.platform);
  backEnd.prepare(job);
  compiled.code = writeOutputOf(root, job, backEnd);
  if (!options.printAfter.empty() && !job.hasShownPass)
    warn(module.context(), {}, format("no pass named '{}' ran; --time-passes lists those that do", options.printAfter));
  return compiled;
}

Compiled compileSource(Context& context, Source source, const CompileOptions& options) {
  if (isAmdAssembly(source)) return assembleForAmd(context, std::move(source), options);
  if (isR600Object(source)) return listR600Object(source, options);
  auto module = std::make_unique<Module>(
      readModule(context, std::move(source), {.llvm = {.forCompiling = true, .leak = options.leak}}));
  const OpRef root = module->root();
  if (options.leak) llvm::BuryPointer(std::move(module));
  return compile(root, options);
}

} // namespace skerry
