// `skerry opt`: a drop-in for mlir-opt.
#include "bytecode/bytecode.h"
#include "driver/named_passes/pass_pipeline.h"
#include "ir/verifier.h"
#include "mlir_tool.h"
#include "support/timing.h"
#include "text/parse.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr const char* examples = R"(  skerry opt kernel.mlir --mlir-print-op-generic
  skerry opt kernel.mlir --inline --sroa --mem2reg --canonicalize
  skerry opt kernel.mlir --pass-pipeline='builtin.module(llvm.func(cse))'
  skerry opt --list-passes)";

/// Takes out the arguments that name passes, such as `--cse` or `-inline=max-iterations=2`, in their order.
Pipeline takePassFlags(Arguments& arguments) {
  Pipeline pipeline;
  bool areFiles = false;
  std::erase_if(arguments, [&](const std::string& argument) {
    areFiles |= argument == "--";
    const auto [name, options] = llvm::StringRef(argument).ltrim('-').split('=');
    if (areFiles || !argument.starts_with('-') || !findPass(name)) return false;
    pipeline.addPass(name, options);
    return true;
  });
  return pipeline;
}

void listPasses() {
  std::string text;
  for (const PassDef& pass : allPasses()) {
    text += format("  --{:<40} {}\n", pass.name, pass.summary);
    if (!pass.options.empty()) text += format("      options: {}\n", pass.options);
  }
  show(text);
}

void listDialects() {
  SmallVector<llvm::StringRef> names;
  for (const DialectDef* dialect : dialectDefs)
    if (dialect) names.push_back(dialect->name);
  llvm::sort(names);
  show(format("Available Dialects: {}\n", llvm::join(names, ",")));
}

/// Prints the IR on standard error around the passes that the user picked.
struct PassPrinter {
  bool all = false;
  std::string names;

  void declare(CommandLine& commandLine, const std::string& when) {
    const auto add = [this](const std::string& name) { names += name + ","; };
    commandLine.option(format("--mlir-print-ir-{0},--print-{0}", when), "PASS", add,
                       format("Print the IR {} a pass", when));
    commandLine.flag(format("--mlir-print-ir-{}-all", when), all, format("Print the IR {} each pass", when));
  }

  void print(std::string_view when, const PassDef& pass, OpRef op, const PrintOptions& options) const {
    if (all || llvm::is_contained(llvm::split(names, ','), llvm::StringRef(pass.name)))
      complain(format("// -----// IR Dump {} {} //----- //\n{}", when, pass.name, toText(op, options)));
  }
};

struct BytecodeOutput {
  bool wanted = false;
  BytecodeOptions options;

  explicit BytecodeOutput(CommandLine& commandLine) {
    const auto setVersion = [this](int64_t version) {
      if (version < 0 || version > latestBytecodeVersion)
        throw UsageError(format("there is no bytecode version {}; the latest is {}", version, latestBytecodeVersion));
      options.version = static_cast<unsigned>(version);
    };
    commandLine.flag("--emit-bytecode", wanted, "Write bytecode instead of text");
    commandLine.number("--emit-bytecode-version", setVersion, "Write an older version of bytecode");
    commandLine.flag("--elide-resource-data-from-bytecode", options.elideResources, "Leave out the resources' data");
  }
};

void verifyRoundTrip(OpRef root) {
  const PrintOptions exact{.generic = true, .debugInfo = true};
  for (const PrintOptions& form : {exact, PrintOptions{.debugInfo = true}}) {
    Context again;
    again.allowUnregisteredDialects = true;
    std::string cause = "it comes back changed";
    try {
      const Source& text = again.addSource(Source::fromText("<printed>", toText(root, form)));
      if (toText(parseText(again, text, {.implicitModule = false}).root(), exact) == toText(root, exact)) continue;
    } catch (const Error& error) {
      cause = render(again, error.diagnostic);
    }
    fail(root, "does not survive being printed and read again: {}", cause);
  }
}

} // namespace

int optCommand(Arguments arguments) {
  CommandLine commandLine("opt", "Read, verify, transform and print MLIR, with mlir-opt's flags.", examples,
                          std::move(arguments));
  MlirTool tool(commandLine, true);
  std::string pipelineText;
  PassPrinter before, after;
  bool verifyEach = false, roundTrip = false, moduleScope = false, wantsPasses = false, wantsDialects = false;
  commandLine.option("-p,--pass-pipeline", "TEXT", pipelineText, "The passes to run, nested by op");
  commandLine.flag("--verify-each", verifyEach, "Verify after each pass, not only after the last");
  commandLine.flag("--verify-roundtrip", roundTrip, "Check that the input can be printed and read again");
  BytecodeOutput bytecode(commandLine);
  before.declare(commandLine, "before");
  after.declare(commandLine, "after");
  commandLine.flag("--mlir-print-ir-module-scope", moduleScope, "Print the whole module around a pass");
  commandLine.flag("--list-passes", wantsPasses, "List the passes, each of which is also a flag, and exit");
  commandLine.flag("--show-dialects", wantsDialects, "List the dialects and exit");
  for (const PassDef& pass : allPasses()) commandLine.alsoSuggest(pass.name);

  Pipeline pipeline;
  try {
    pipeline = takePassFlags(commandLine.arguments);
    if (!commandLine.parse()) return 0;
    if (!pipelineText.empty() && !pipeline.empty())
      throw UsageError("give passes as flags or by --pass-pipeline, not both");
    if (!pipelineText.empty()) pipeline = Pipeline::parse(pipelineText);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (wantsPasses) listPasses();
  if (wantsDialects) listDialects();
  if (wantsPasses || wantsDialects) return 0;

  return tool.run([&](Context& context, Source source, std::optional<Module>& holder, llvm::raw_ostream& out) {
    const OpRef root = holder.emplace(readMlir(context, std::move(source), tool.reading)).root();
    if (roundTrip) verifyRoundTrip(root);
    pipeline.run(root, [&](const PassDef& pass, OpRef op, function_ref<void()> runPass) {
      before.print("Before", pass, moduleScope ? root : op, tool.printing);
      runPass();
      if (verifyEach) verify(op);
      after.print("After", pass, moduleScope ? root : op, tool.printing);
    });
    const StageTimer timer(context.timings, "write");
    if (bytecode.wanted) return writeBytecode(root, out, bytecode.options);
    print(root, out, tool.printing);
    out << '\n';
  });
}

} // namespace skerry
