// `skerry translate`: a drop-in for mlir-translate.
#include "llvm_bridge/export.h"
#include "mlir_tool.h"
#include "support/timing.h"

namespace skerry {
namespace {

constexpr const char* examples = R"(  skerry translate --mlir-to-llvmir kernel.mlir -o kernel.ll
  skerry translate --import-llvm kernel.bc --mlir-print-debuginfo
  skerry translate --deserialize-spirv shader.spv -o shader.mlir
  skerry translate --serialize-spirv shader.mlir -o shader.spv)";

std::string serializeSpirv(OpRef root, const spirv::WriteOptions& options) {
  const StageTimer timer(root.context().timings, "write");
  const OpRef module = spirv::findModule(root);
  if (!module) fail(root, "holds no 'spirv.module'");
  return spirv::writeBinary(module, options);
}

/// In a context of its own, where the names of structs are free again.
void printSpirv(const Source& binary, const MlirTool& tool, Location blamed, llvm::raw_ostream& out) {
  Context context;
  try {
    print(readSpirv(context, binary, tool.reading).root(), out, tool.printing);
  } catch (const Error& error) {
    fail(blamed, "the module's binary cannot be read back: {}", error.what());
  }
}

void declareImportOptions(CommandLine& commandLine, ImportOptions& import) {
  commandLine.flag("--emit-expensive-warnings", import.emitExpensiveWarnings, "Warn of all that import leaves out");
  commandLine.flag("--drop-di-composite-type-elements", import.dropCompositeTypeElements,
                   "Import no members of debug types");
  commandLine.flag("--prefer-unregistered-intrinsics", import.preferUnregisteredIntrinsics,
                   "Import intrinsics as llvm.call_intrinsic");
  commandLine.flag("--import-structs-as-literals", import.importStructsAsLiterals,
                   "Import structs without their names");
  commandLine.flag("--convert-debug-rec-to-intrinsics", import.convertDebugRecordsToIntrinsics,
                   "Import debug records as intrinsics");
}

} // namespace

int translateCommand(Arguments arguments) {
  CommandLine commandLine("translate", "Convert between MLIR, LLVM IR and SPIR-V, with mlir-translate's flags.",
                          examples, std::move(arguments));
  bool exporting = false, importing = false, serializing = false, deserializing = false;
  bool roundTrip = false, roundTripWithLines = false;
  std::string copyPrefix;
  commandLine.flag("--mlir-to-llvmir", exporting, "MLIR to LLVM IR; to bitcode if OUT ends in .bc");
  commandLine.flag("--import-llvm", importing, "LLVM IR or bitcode to MLIR");
  commandLine.flag("--serialize-spirv", serializing, "A spirv.module to a SPIR-V binary");
  commandLine.flag("--deserialize-spirv", deserializing, "A SPIR-V binary to a spirv.module");
  commandLine.flag("--test-spirv-roundtrip", roundTrip, "Both of those");
  commandLine.flag("--test-spirv-roundtrip-debug", roundTripWithLines, "The same, and every op keeps its line");
  MlirTool tool(commandLine, false);
  declareImportOptions(commandLine, tool.reading.llvm);
  commandLine.flag("--spirv-structurize-control-flow", tool.reading.spirv.structurize,
                   "With =false, read blocks in place of selections and loops");
  commandLine.option("--spirv-save-validation-files-with-prefix", "PREFIX", copyPrefix,
                     "Also save each binary by itself, as PREFIX0.spv, PREFIX1.spv and so on");
  if (!commandLine.parse()) return 0;
  serializing |= roundTrip || roundTripWithLines;
  deserializing |= roundTrip || roundTripWithLines;
  if (int(exporting) + int(importing) + int(serializing || deserializing) != 1)
    throw UsageError("give one of --mlir-to-llvmir, --import-llvm, --serialize-spirv and --deserialize-spirv");
  tool.reading.spirv.debugInfo = tool.printing.debugInfo || tool.printing.nameLocAsPrefix;
  tool.reading.spirv.implicitModule = false;

  protectInput(tool.input(), tool.output());
  unsigned copies = 0;
  return tool.run([&](Context& context, Source source, std::optional<Module>& holder, llvm::raw_ostream& out) {
    if (!exporting && !serializing) {
      holder =
          importing ? readLlvm(context, std::move(source), tool.reading) : readSpirv(context, source, tool.reading);
      const StageTimer timer(context.timings, "write");
      return print(holder->root(), out, tool.printing);
    }
    const OpRef root = holder.emplace(readMlir(context, std::move(source), tool.reading)).root();
    if (exporting)
      return exportLlvm(root, out, {.bitcode = hasExtension(tool.output(), ".bc"), .leak = tool.reading.llvm.leak});

    using Lines = spirv::WriteOptions::Lines;
    const std::string binary = serializeSpirv(root, {roundTripWithLines ? Lines::All : Lines::Given});
    if (!copyPrefix.empty())
      save(format("{}{}.spv", copyPrefix, copies++), [&](llvm::raw_ostream& copy) { copy << binary; });
    deserializing ? printSpirv(Source::fromText("binary", binary), tool, root.location(), out) : void(out << binary);
  });
}

} // namespace skerry
