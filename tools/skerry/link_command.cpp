// `skerry link`: several SPIR-V modules to one.
#include "commands.h"
#include "driver/input.h"
#include "driver/link.h"
#include "spirv_binary/binary.h"
#include "text/print.h"

namespace skerry {

int linkCommand(Arguments arguments) {
  CommandLine commandLine("link", "Link SPIR-V modules into one.", "  skerry link shader.spv library.spv -o linked.spv",
                          std::move(arguments));
  Arguments inputs;
  std::string output = "-";
  bool keepsExports = false;
  commandLine.rest("FILE", inputs, "The .spv, .mlir or .mlirbc files, or - for standard input");
  commandLine.option("-o", "OUT", output, "The output: MLIR if it ends in .mlir, else a binary");
  commandLine.flag("--keep-exports", keepsExports,
                   "Keep the exports of a module that has an entry point and no import");
  if (!commandLine.parse()) return 0;
  if (inputs.empty()) throw UsageError("the input files are missing");

  Context context;
  const auto job = [&] {
    std::vector<Source> sources;
    for (const std::string& input : inputs) {
      protectInput(input, output);
      sources.push_back(Source::read(input));
    }
    const Module linked = linkSpirv(context, std::move(sources), keepsExports);
    save(output, [&](llvm::raw_ostream& out) {
      if (hasExtension(output, ".mlir"))
        print(linked.root(), out, {});
      else
        out << spirv::writeBinary(spirv::findModule(linked.root()));
    });
  };
  return runAndReport(context, job) ? 0 : 1;
}

} // namespace skerry
