#include "llvm_bridge/machine/back_end.h"

#include "dialects/llvm/attributes.ops.h"
#include "ir/node_draft.h"
#include "ir/symbol_table.h"
#include "llvm_bridge/export/llvm_module.h"
#include "llvm_bridge/machine/assembly_text.h"
#include "llvm_bridge/machine/sizes.h"
#include "llvm_bridge/start.h"
#include "support/suggest.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <bit>

namespace skerry {
namespace {

/// Turns LLVM's reports into ours. The back end goes on after an error, so only the first is kept.
class Reports final : public llvm::DiagnosticHandler {
public:
  explicit Reports(OpRef module) : module(module) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& report) override {
    if (report.getSeverity() == llvm::DS_Error && !error) error = translate(report);
    if (report.getSeverity() == llvm::DS_Warning) {
      Diagnostic warning = translate(report);
      warn(module.context(), warning.location, std::move(warning.message));
    }
    return true;
  }

  std::optional<Diagnostic> error;

private:
  Diagnostic atCookie(uint64_t cookie, std::string message) const {
    return {Severity::Error, cookie != 0 ? std::bit_cast<Location>(cookie) : module.location(), std::move(message)};
  }

  Diagnostic translate(const llvm::DiagnosticInfo& report) const {
    if (const auto* assembly = llvm::dyn_cast<llvm::DiagnosticInfoInlineAsm>(&report))
      return atCookie(assembly->getLocCookie(), "in inline assembly: " + assembly->getMsgStr().str());
    if (const auto* assembler = llvm::dyn_cast<llvm::DiagnosticInfoSrcMgr>(&report)) {
      const llvm::SMDiagnostic& inner = assembler->getSMDiag();
      const std::string_view message = inner.getMessage(), line = inner.getLineContents().trim();
      return atCookie(assembler->getLocCookie(),
                      line.empty() ? std::string(message) : format("in the assembly '{}': {}", line, message));
    }
    std::string text;
    llvm::raw_string_ostream out(text);
    llvm::DiagnosticPrinterRawOStream printer(out);
    report.print(printer);
    if (!llvm::is_contained({llvm::DK_ResourceLimit, llvm::DK_StackSize, llvm::DK_Unsupported, llvm::DK_RegAllocFailure,
                             llvm::DK_GenericWithLoc},
                            report.getKind()))
      return atCookie(0, llvm::StringRef(text).trim().str());
    const auto& inFunction = static_cast<const llvm::DiagnosticInfoWithLocationBase&>(report);
    llvm::StringRef message = llvm::StringRef(text).trim();
    message.consume_front(inFunction.getLocationStr() + ": ");
    return {Severity::Error, locationOf(inFunction.getFunction(), module), message.str()};
  }

  OpRef module;
};

const llvm::Target& findTarget(const Machine& machine, Location user) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(machine.triple), error);
  if (!target) fail(user, "this build has no back end for {}", machine.triple);
  return *target;
}

/// LLVM would only print a line and go on.
void checkFeatures(const Machine& machine, Location user) {
  if (machine.features.empty()) return;
  const llvm::Target& target = findTarget(machine, user);
  const std::unique_ptr<llvm::MCSubtargetInfo> plain(
      target.createMCSubtargetInfo(llvm::Triple(machine.triple), "", ""));
  std::vector<std::string_view> known;
  for (const llvm::SubtargetFeatureKV& feature : plain->getAllProcessorFeatures()) known.emplace_back(feature.Key);
  for (const std::string_view feature : machine.features)
    if (const std::string_view name = feature.substr(1); !llvm::binary_search(known, name))
      fail(user, "{} has no feature '{}'{}", machine.triple, name, didYouMean(name, known));
}

void runPasses(llvm::Module& llvmModule, llvm::TargetMachine& machine, const CodeOptions& options) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = options.level >= 2;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, options.passes))
    llvm::reportFatalInternalError(std::move(error));
  passes.run(llvmModule, modules);
}

/// An external array in the LDS is not a symbol, but the memory that the launch asks for.
void checkDefined(const llvm::Module& llvmModule, OpRef module) {
  constexpr unsigned sharedSpace = 3;
  for (const llvm::GlobalObject& global : llvmModule.global_objects())
    if (global.isDeclaration() && !global.use_empty() && !global.getName().starts_with("llvm.") &&
        global.getAddressSpace() != sharedSpace && !global.hasExternalWeakLinkage())
      fail(locationOf(global, module), "'{}' is used, but defined nowhere; `--emit obj` leaves it to be linked later",
           std::string_view(global.getName()));
}

std::string emit(llvm::Module& llvmModule, llvm::TargetMachine& machine, const CodeOptions& options) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  auto passes = std::make_unique<llvm::legacy::PassManager>();
  passes->add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  const auto kind = options.assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(*passes, out, nullptr, kind))
    llvm::reportFatalInternalError("it cannot write this kind of file");
  passes->run(llvmModule);
  if (options.leak) std::ignore = passes.release();
  return std::string(code);
}

/// LLVM hands an instruction's `srcloc` back with each error in its assembly.
void markInlineAssembly(const InstructionOrigins& origins) {
  for (const auto& [instruction, location] : origins) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(const_cast<llvm::Instruction*>(instruction));
    if (!call || !call->isInlineAsm()) continue;
    llvm::LLVMContext& context = call->getContext();
    llvm::Constant* cookie = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), std::bit_cast<uint64_t>(location));
    call->setMetadata("srcloc", llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(cookie)));
  }
}

} // namespace

Location locationOf(const llvm::GlobalValue& global, OpRef module) {
  const OpRef symbol = Symbols(module).find(std::string_view(global.getName()));
  return (symbol ? symbol : module).location();
}

std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Machine& machine, unsigned level, Location user) {
  const llvm::Triple triple(machine.triple);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  options.MCOptions.ABIName = machine.abi;
  return std::unique_ptr<llvm::TargetMachine>(
      findTarget(machine, user)
          .createTargetMachine(triple, machine.cpu, llvm::join(machine.features, ","), options, llvm::Reloc::PIC_,
                               std::nullopt, static_cast<llvm::CodeGenOptLevel>(level)));
}

std::string runBackEnd(LlvmArena& arena, llvm::Module& llvmModule, OpRef module, const Machine& machine,
                       const CodeOptions& options) {
  Timings* timings = module.context().timings;
  auto* reports = new Reports(module);
  llvmModule.getContext().setDiagnosticHandler(std::unique_ptr<Reports>(reports), /*RespectFilters=*/true);
  std::string code;
  try {
    arena.run(module.location(), format("LLVM cannot compile this for {}", machine.cpu), [&] {
      auto targetMachine = createTargetMachine(machine, options.level, module.location());
      targetMachine->Options.MCOptions.AsmVerbose = options.assembly && canCommentAssembly(module.context());
      if (const StageTimer timer(timings, "llvm-passes"); !options.passes.empty())
        runPasses(llvmModule, *targetMachine, options);
      if (options.afterPasses) options.afterPasses(llvmModule);
      if (options.isWholeProgram) checkDefined(llvmModule, module);
      const StageTimer timer(timings, "llvm-back-end");
      code = emit(llvmModule, *targetMachine, options);
      if (options.leak) std::ignore = targetMachine.release();
    });
  } catch (const Error&) {
    if (!reports->error) throw; // Otherwise LLVM fell over what it had already reported.
  }
  if (reports->error) throw Error(*reports->error);
  return code;
}

std::string generateCode(OpRef module, const Machine& machine, const CodeOptions& options) {
  {
    const StageTimer timer(module.context().timings, "llvm-start");
    startLlvmBackEnds();
  }
  checkFeatures(machine, module.location());
  checkSizesForLlvm(module);
  if (options.assembly) checkNamesForAssembly(module);
  LlvmArena arena(options.leak);
  InstructionOrigins origins;
  llvm::Module& llvmModule = buildLlvmModule(module, arena, origins);
  markInlineAssembly(origins);
  if (!options.lineInfo) llvm::StripDebugInfo(llvmModule);
  try {
    return runBackEnd(arena, llvmModule, module, machine, options);
  } catch (const Error& error) {
    const auto isThere = [&](const auto& origin) { return origin.second == error.diagnostic.location; };
    if (llvm::any_of(origins, isThere)) throw;
    blameOneOp(module, machine, options);
    blameFunction(module, error);
    throw;
  }
}

/// The names of the features that the machine has, sorted.
static std::vector<std::string> enabledFeatures(const Machine& machine, Location user) {
  std::vector<std::string> names;
  const llvm::Triple triple(machine.triple);
  if (triple.isNVPTX()) { // LLVM's back end is not linked in. Each chip is a feature there, and none implies another.
    if (!machine.cpu.empty()) names.push_back(machine.cpu);
    for (const std::string& feature : machine.features) {
      std::erase(names, feature.substr(1));
      if (feature.starts_with('+')) names.push_back(feature.substr(1));
    }
    llvm::sort(names);
    return names;
  }
  startLlvmBackEnds();
  checkFeatures(machine, user);
  const auto subtarget = [&](llvm::StringRef cpu, llvm::StringRef features) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        findTarget(machine, user).createMCSubtargetInfo(triple, cpu, features));
  };
  if (!machine.cpu.empty() && !subtarget("", "")->isCPUStringValid(machine.cpu))
    fail(user, "{} has no chip '{}'", machine.triple, machine.cpu);
  for (const llvm::SubtargetFeatureKV& feature :
       subtarget(machine.cpu, llvm::join(machine.features, ","))->getEnabledProcessorFeatures())
    names.emplace_back(feature.Key);
  return names;
}

void deriveTargetFeatures(OpRef module) {
  Context& context = module.context();
  const auto target = module.attr("llvm.target").as<ll::TargetAttr>();
  if (!target) fail(module, "needs an #llvm.target as its attribute 'llvm.target'");
  Machine machine{std::string(target.triple().bytes()), std::string(target.chip().bytes())};
  if (target.features())
    for (const Attr feature : ll::TargetFeaturesAttr(target.features()).features().children())
      machine.features.emplace_back(feature.bytes());
  SmallVector<Attr, 64> enabled;
  for (const std::string& name : enabledFeatures(machine, module.location()))
    enabled.push_back(stringAttr(context, "+" + name));
  const Attr features = ll::TargetFeaturesAttr::get(context, arrayAttr(context, enabled));
  module.setAttr("llvm.target", NodeDraft(context, target).set(ll::TargetAttr::Field::features, features).finish());
}

} // namespace skerry
