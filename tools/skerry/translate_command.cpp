// `skerry translate`: a drop-in for mlir-translate.
#include "llvm_bridge/export.h"
#include "mlir_tool.h"
#include "support/timing.h"

namespace skerry {
namespace {

constexpr const char* examples = R"(  skerry translate --mlir-to-llvmir kernel.mlir -o kernel.ll
  skerry translate --import-llvm kernel.bc --mlir-print-debuginfo)";

} // namespace

int translateCommand(Arguments arguments) {
  CommandLine commandLine("translate", "Convert between MLIR and LLVM IR, with mlir-translate's flags.", examples,
                          std::move(arguments));
  bool exporting = false, importing = false;
  commandLine.flag("--mlir-to-llvmir", exporting, "MLIR to LLVM IR; to bitcode if OUT ends in .bc");
  commandLine.flag("--import-llvm", importing, "LLVM IR or bitcode to MLIR");
  MlirTool tool(commandLine, false);
  ImportOptions& import = tool.reading.llvm;
  commandLine.flag("--emit-expensive-warnings", import.emitExpensiveWarnings, "Warn of all that import leaves out");
  commandLine.flag("--drop-di-composite-type-elements", import.dropCompositeTypeElements,
                   "Import no members of debug types");
  commandLine.flag("--prefer-unregistered-intrinsics", import.preferUnregisteredIntrinsics,
                   "Import intrinsics as llvm.call_intrinsic");
  commandLine.flag("--import-structs-as-literals", import.importStructsAsLiterals,
                   "Import structs without their names");
  commandLine.flag("--convert-debug-rec-to-intrinsics", import.convertDebugRecordsToIntrinsics,
                   "Import debug records as intrinsics");
  if (!commandLine.parse()) return 0;
  if (exporting == importing) throw UsageError("give one of --mlir-to-llvmir and --import-llvm");

  return tool.run([&](Context& context, Source source, std::optional<Module>& holder, llvm::raw_ostream& out) {
    if (importing) {
      const OpRef root = holder.emplace(readLlvm(context, std::move(source), tool.reading)).root();
      const StageTimer timer(context.timings, "write");
      print(root, out, tool.printing);
    } else {
      const OpRef root = holder.emplace(readMlir(context, std::move(source), tool.reading)).root();
      exportLlvm(root, out, {.bitcode = tool.output().ends_with(".bc"), .leak = import.leak});
    }
  });
}

} // namespace skerry
