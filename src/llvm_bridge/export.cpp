// Runs the export, has LLVM's verifier judge it, and writes it.
#include "llvm_bridge/export.h"

#include "llvm_bridge/export/llvm_module.h"
#include "llvm_bridge/export/module.h"
#include "llvm_bridge/guard.h"
#include "support/timing.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/thread.h>

namespace skerry {
namespace {

/// LLVM's verifier and printer recurse along chains of metadata, so many nodes get a stack that fits them all.
void withStackFor(size_t nodeCount, Location location, function_ref<void()> work) {
  constexpr size_t bytesPerNode = 1024, ordinaryStack = size_t(1) << 20;
  constexpr std::string_view failure = "LLVM failed on the exported module";
  if (nodeCount * bytesPerNode < ordinaryStack) return runGuarded(location, failure, work);
  const auto stackSize = std::min<size_t>(8 * ordinaryStack + nodeCount * bytesPerNode, size_t(1) << 31);
  std::exception_ptr error;
  llvm::thread worker(std::optional<unsigned>(stackSize), [&] {
    try {
      runGuarded(location, failure, work);
    } catch (...) {
      error = std::current_exception();
    }
  });
  worker.join();
  if (error) std::rethrow_exception(error);
}

/// The op of the function's first instruction that `report` quotes, or else the function's.
Location blameInFunction(const ModuleExporter& exporter, const llvm::Function& function, llvm::StringRef report) {
  llvm::StringSet<> quoted;
  for (const llvm::StringRef line : llvm::split(report, '\n')) quoted.insert(line.trim());
  llvm::ModuleSlotTracker slots(&exporter.target);
  const DenseMap<const llvm::Instruction*, Location> origins(exporter.origins.begin(), exporter.origins.end());
  bool isFound = false;
  for (const llvm::BasicBlock& block : function) {
    for (const llvm::Instruction& instruction : block) {
      std::string text;
      llvm::raw_string_ostream out(text);
      if (!isFound) instruction.print(out, slots);
      isFound = isFound || quoted.contains(llvm::StringRef(text).trim());
      if (isFound && origins.contains(&instruction)) return origins.lookup(&instruction);
    }
  }
  const OpRef op = exporter.symbols.lookup(stringAttr(exporter.context, function.getName())).op;
  return (op ? op : exporter.root).location();
}

[[noreturn]] void failWithReport(Location location, llvm::StringRef report) {
  const auto [complaint, rest] = report.split('\n');
  constexpr size_t quoteLength = 200;
  const std::string_view subject = rest.split('\n').first.trim().take_front(quoteLength);
  fail(location, "this is not valid LLVM IR: {}{}{}", std::string_view(complaint),
       subject.empty() ? "" : " At: ", subject);
}

/// The verifier gives only text, so a fault is traced back by what that text quotes.
void checkWithLlvm(const ModuleExporter& exporter) {
  std::string report;
  llvm::raw_string_ostream out(report);
  if (!llvm::verifyModule(exporter.target, &out)) return;
  for (const llvm::Function& function : exporter.target) {
    if (function.isDeclaration() || !llvm::verifyFunction(function)) continue;
    report.clear();
    llvm::verifyFunction(function, &out);
    failWithReport(blameInFunction(exporter, function, report), report);
  }
  const llvm::StringRef quotedName = llvm::StringRef(report).split('@').second.split('\n').first.trim('"');
  const OpRef symbol = exporter.symbols.lookup(stringAttr(exporter.context, quotedName)).op;
  failWithReport((symbol ? symbol : exporter.root).location(), report);
}

/// Calls `use` on the verified module, where LLVM may recurse as deeply as it needs.
llvm::Module& build(OpRef root, llvm::LLVMContext& llvmContext, const TargetDefaults& defaults,
                    function_ref<void(llvm::Module&)> use) {
  Timings* timings = root.context().timings;
  auto& target = *new llvm::Module("LLVMDialectModule", llvmContext);
  target.setTargetTriple(llvm::Triple(std::string(defaults.triple)));
  target.setDataLayout(defaults.dataLayout);
  ModuleExporter exporter(root, target);
  runGuarded(root.location(), "LLVM failed while the module was being exported", [&] {
    const StageTimer timer(timings, "export");
    exporter.run();
  });
  withStackFor(exporter.metadata.nodeCount(), root.location(), [&] {
    {
      const StageTimer timer(timings, "llvm-verify");
      checkWithLlvm(exporter);
    }
    use(target);
  });
  return target;
}

} // namespace

llvm::Module& buildLlvmModule(OpRef module, llvm::LLVMContext& llvmContext, const TargetDefaults& defaults) {
  return build(module, llvmContext, defaults, [](llvm::Module&) {});
}

void exportLlvm(OpRef module, llvm::raw_ostream& out, const ExportOptions& options) {
  auto* llvmContext = new llvm::LLVMContext; // After an error it is in no state to be freed.
  build(module, *llvmContext, options.defaults, [&](const llvm::Module& target) {
    const StageTimer timer(module.context().timings, "write");
    if (options.bitcode)
      llvm::WriteBitcodeToFile(target, out);
    else
      target.print(out, nullptr);
    if (!options.leak) delete llvmContext;
  });
}

} // namespace skerry
