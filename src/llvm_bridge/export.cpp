// Runs the export, has LLVM's verifier judge it, and writes it.
#include "llvm_bridge/export.h"

#include "llvm_bridge/export/llvm_module.h"
#include "llvm_bridge/export/module.h"
#include "llvm_bridge/long_tables.h"
#include "llvm_bridge/start.h"
#include "support/stack.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/IR/Verifier.h>

namespace skerry {
namespace {

/// LLVM's verifier and printer recurse along chains of metadata, so many nodes get a stack that fits them all.
void withStackFor(LlvmArena& arena, size_t nodeCount, Location location, function_ref<void()> work) {
  constexpr size_t bytesPerNode = 1024, ordinaryStack = size_t(1) << 20;
  constexpr std::string_view failure = "LLVM failed on the exported module";
  if (nodeCount * bytesPerNode < ordinaryStack) return arena.run(location, failure, work);
  const auto stackSize = std::min<size_t>(8 * ordinaryStack + nodeCount * bytesPerNode, size_t(1) << 31);
  runOnNewStack([&] { arena.run(location, failure, work); }, stackSize);
}

/// The instruction that the report's first complaint is about, as text; empty if it quotes none. Instructions are
/// indented, and one that uses a value follows the one that defines it.
llvm::StringRef quotedInstruction(llvm::StringRef report) {
  llvm::StringRef quoted;
  for (const llvm::StringRef line : llvm::split(report, '\n')) {
    const bool isInstruction = line.starts_with("  ");
    if (!isInstruction && !quoted.empty()) break;
    if (isInstruction && !line.starts_with("   ") && line != "  ]") quoted = line;
  }
  return quoted;
}

/// The function or global that the report's first complaint is about; null if it is about something else.
OpRef quotedSymbol(const ModuleExporter& exporter, llvm::StringRef report) {
  const llvm::StringRef subject = report.split('\n').second.split('\n').first;
  if (!subject.starts_with("ptr ")) return {};
  return exporter.symbols.lookup(stringAttr(exporter.context, subject.split('@').second.trim('"'))).op;
}

/// The op that made the quoted instruction, or else the function's.
Location blameInFunction(const ModuleExporter& exporter, const llvm::Function& function, llvm::StringRef quoted) {
  llvm::ModuleSlotTracker slots(&exporter.target);
  const DenseMap<const llvm::Instruction*, Location> origins(exporter.origins.begin(), exporter.origins.end());
  bool isFound = false;
  for (const llvm::BasicBlock& block : function) {
    for (const llvm::Instruction& instruction : block) {
      std::string text;
      llvm::raw_string_ostream out(text);
      if (!isFound) instruction.print(out, slots);
      isFound = isFound || llvm::StringRef(text).split('\n').first == quoted;
      if (isFound && origins.contains(&instruction)) return origins.lookup(&instruction);
    }
  }
  const OpRef op = exporter.symbols.lookup(stringAttr(exporter.context, function.getName())).op;
  return (op ? op : exporter.root).location();
}

[[noreturn]] void failWithReport(Location location, llvm::StringRef report) {
  fail(location, "this is not valid LLVM IR: {}", std::string_view(report.split('\n').first));
}

/// The verifier gives only text, so a fault is traced back by what that text quotes.
void checkWithLlvm(const ModuleExporter& exporter) {
  std::string report;
  llvm::raw_string_ostream out(report);
  if (!llvm::verifyModule(exporter.target, &out)) return;
  if (const OpRef symbol = quotedSymbol(exporter, report)) failWithReport(symbol.location(), report);
  for (const llvm::Function& function : exporter.target) {
    if (function.isDeclaration() || !llvm::verifyFunction(function)) continue;
    report.clear();
    llvm::verifyFunction(function, &out);
    failWithReport(blameInFunction(exporter, function, quotedInstruction(report)), report);
  }
  failWithReport(exporter.root.location(), report);
}

/// Calls `use` on the verified module, where LLVM may recurse as deeply as it needs.
llvm::Module& build(OpRef root, LlvmArena& arena, const TargetDefaults& defaults,
                    function_ref<void(ModuleExporter&)> use) {
  startLlvmAnalyses();
  Timings* timings = root.context().timings;
  auto& target = *new llvm::Module("LLVMDialectModule", arena.context());
  target.setTargetTriple(llvm::Triple(std::string(defaults.triple)));
  target.setDataLayout(defaults.dataLayout);
  ModuleExporter exporter(root, target);
  arena.run(root.location(), "LLVM failed while the module was being exported", [&] {
    const StageTimer timer(timings, "export");
    exporter.run();
  });
  withStackFor(arena, exporter.metadata.nodeCount(), root.location(), [&] {
    {
      const StageTimer timer(timings, "llvm-verify");
      checkWithLlvm(exporter);
    }
    use(exporter);
  });
  return target;
}

} // namespace

llvm::Module& buildLlvmModule(OpRef module, LlvmArena& arena, InstructionOrigins& origins) {
  return build(module, arena, {}, [&](ModuleExporter& exporter) { origins = std::move(exporter.origins); });
}

void exportLlvm(OpRef module, llvm::raw_ostream& out, const ExportOptions& options) {
  LlvmArena arena(options.leak);
  build(module, arena, options.defaults, [&](const ModuleExporter& exporter) {
    llvm::Module& target = exporter.target;
    const StageTimer timer(module.context().timings, "write");
    if (options.bitcode)
      llvm::WriteBitcodeToFile(target, out);
    else
      printWithLongTables(target, out);
  });
}

} // namespace skerry
