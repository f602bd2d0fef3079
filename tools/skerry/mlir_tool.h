// What `opt` and `translate` share with each other, as mlir-opt and mlir-translate do: one input that may be split,
// one output, the flags for reading and printing, and expected diagnostics.
#pragma once

#include "commands.h"
#include "driver/input.h"
#include "text/print.h"

namespace skerry {

class MlirTool {
public:
  /// Handles one piece of the input. It puts the module that it reads in `holder`, and the tool frees that or not.
  using Job = function_ref<void(Context&, Source, std::optional<Module>& holder, llvm::raw_ostream&)>;

  /// Declares the shared options. `separateOutputs` puts a split marker between the pieces' outputs by default.
  MlirTool(CommandLine& commandLine, bool separateOutputs);

  /// Returns the exit status. A file is written only if every piece succeeds.
  int run(Job job);
  const std::string& input() const { return inputPath; }
  const std::string& output() const { return outputPath; }

  InputOptions reading;
  PrintOptions printing;

private:
  void declarePrintingOptions(CommandLine& commandLine);
  bool runPiece(Source piece, bool isLast, llvm::raw_ostream& out, Job job);

  std::string inputPath = "-", outputPath = "-", splitMarker, outputMarker, verifyDiagnostics;
  bool allowUnregistered = false, noImplicitModule = false, timed = false, errorsOnly = false, noNotes = false;
};

} // namespace skerry
