// `skerry compile`: a module to code for a target.
#include "commands.h"
#include "driver/compile.h"
#include "driver/input.h"
#include "heap.h"
#include "support/timing.h"

namespace skerry {
namespace {

constexpr const char* examples = R"(  skerry compile kernel.mlir --target sm_90                 PTX, on standard output
  skerry compile kernel.ll --target sm_80 -o kernel.cubin   a cubin, through ptxas
  skerry compile kernel.mlir --target gfx942 -o k.hsaco     a code object for an AMD GPU
  skerry compile main.ll --target host -o main.o            an object for this machine
  skerry compile kernel.mlir --emit mlir --time-passes      the optimised IR, for the module's own target)";

} // namespace

int compileCommand(Arguments arguments) {
  CommandLine commandLine("compile", "Compile a module for a GPU.", examples, std::move(arguments));
  std::string inputPath, outputPath = "-", outputKind;
  CompileOptions options;
  bool timed = false, noLineInfo = false;
  const auto setLevel = [&](int64_t level) {
    if (level < 0 || level > 3) throw UsageError("the levels are -O0 to -O3");
    options.level = static_cast<unsigned>(level);
  };
  const auto setContraction = [&](const std::string& mode) {
    if (mode != "fast" && mode != "on") throw UsageError("--fp-contract is 'on' or 'fast'");
    options.contractEverywhere = mode == "fast";
  };
  commandLine.option("FILE", "", inputPath, "A .mlir, .mlirbc, .ll or .bc file, or - for standard input");
  commandLine.option(
      "--target", "T", options.target,
      "sm_50 ... sm_121, gfx900 ... gfx1251, riscv64 or host; by default, the one that the module names");
  commandLine.option("-o", "OUT", outputPath, "The output; standard output by default");
  commandLine.option("--emit", "KIND", outputKind,
                     "ptx, cubin, fatbin, hsaco, obj, asm, llvm, bitcode or mlir; by default, from OUT");
  commandLine.number("-O", setLevel, "The optimisation level, 0 to 3; 2 by default");
  commandLine.option("--fp-contract", "MODE", setContraction,
                     "on: fuse where the input's flags allow (the default); fast: everywhere");
  commandLine.flag("--no-line-info", noLineInfo, "Leave source lines out of the code");
  commandLine.option("--module", "NAME", options.gpuModule, "The gpu.module to compile, if there are several");
  commandLine.option(
      "--link", "FILE", [&](const std::string& file) { options.libraries.push_back(file); },
      "A bitcode library whose functions the module calls; may be repeated");
  commandLine.option("--cuda-path", "FOLDER", options.cuda.toolkit, "The CUDA toolkit, in place of searching for it");
  commandLine.option("--libdevice", "FILE", options.cuda.libdevice, "CUDA's libdevice, in place of searching for it");
  commandLine.option("--ptxas", "FILE", options.cuda.ptxas,
                     "The ptxas that makes cubins, in place of searching for it");
  commandLine.option("--rocm-path", "FOLDER", options.rocmPath, "ROCm, or its device libraries, in place of searching");
  commandLine.option("--features", "LIST", options.features, "LLVM's target features, +a,-b; for NVIDIA, +ptx87");
  commandLine.option("--print-after", "PASS", options.printAfter,
                     "Print the IR on standard error after a pass, or `all`");
  commandLine.flag("--verify-each", options.verifyEach, "Verify the IR after each pass");
  commandLine.flag("--time-passes", timed, "Print the time of each stage on standard error");
  if (!commandLine.parse()) return 0;

  if (inputPath.empty()) throw UsageError("the input file is missing");
  options.lineInfo = !noLineInfo;
  options.showIr = complain;
  options.leak = true;
  try {
    options.output = outputKind.empty() ? outputKindOfFile(outputPath) : outputKindNamed(outputKind);
    checkOptions(options);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }

  Context& context = keepUntilExit(new Context());
  const InputOptions reading{.llvm = {.forCompiling = true, .leak = true}};
  Timings timings;
  context.timings = timed ? &timings : nullptr;
  const bool succeeded = runAndReport(context, [&] {
    Source source = Source::read(inputPath);
    prepareHeap(source.text().size());
    const Module& module = keepUntilExit(new Module(readModule(context, std::move(source), reading)));
    const std::string code = compile(module.root(), options);
    const StageTimer timer(context.timings, "write");
    save(outputPath, [&](llvm::raw_ostream& out) { out << code; });
  });
  if (timed) complain(timings.table());
  return succeeded ? 0 : 1;
}

} // namespace skerry
