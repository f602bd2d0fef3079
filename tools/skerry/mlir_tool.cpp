#include "mlir_tool.h"

#include "expected_diagnostics.h"
#include "heap.h"
#include "support/timing.h"

namespace skerry {
namespace {

constexpr const char* defaultMarker = "// -----";

std::vector<Source> split(const Source& whole, std::string_view marker) {
  std::vector<Source> pieces;
  unsigned line = 1;
  for (std::string_view rest = whole.text();;) {
    // A longer run of dashes is only a comment.
    size_t end = rest.find(marker);
    while (end != std::string_view::npos && rest.substr(end + marker.size()).starts_with(marker.back()))
      end = rest.find(marker, end + 1);
    const std::string_view text = rest.substr(0, end);
    pieces.push_back(Source::fromText(whole.name(), text));
    pieces.back().firstLine = line;
    const size_t start = text.data() - whole.text().data();
    pieces.back().firstColumn = start - whole.text().substr(0, start).rfind('\n'); // With none, that is -1.
    if (end == std::string_view::npos) return pieces;
    line += llvm::count(text, '\n');
    rest.remove_prefix(end + marker.size());
  }
}

} // namespace

MlirTool::MlirTool(CommandLine& commandLine, bool separateOutputs)
    : outputMarker(separateOutputs ? defaultMarker : "") {
  commandLine.option("FILE", "", inputPath, "The input; standard input if it is - or left out");
  commandLine.option("-o", "OUT", outputPath, "The output; standard output by default");
  commandLine.flag("--allow-unregistered-dialect", allowUnregistered, "Pass other dialects through in generic form");
  commandLine.flag("--no-implicit-module", noImplicitModule, "Do not wrap the input in a builtin.module");
  commandLine.flagWithValue("--split-input-file", defaultMarker, splitMarker,
                            "Treat each piece between `// -----` lines (or =MARKER) by itself");
  commandLine.option("--output-split-marker", "TEXT", outputMarker, "What to put between the pieces' outputs");
  commandLine.flagWithValue("--verify-diagnostics", "all", verifyDiagnostics,
                            "Check diagnostics against the input's expected-* comments");
  commandLine.flag("--mlir-timing,--time-passes", timed, "Print the time of each stage on standard error");
  commandLine.flag("--error-diagnostics-only", errorsOnly, "Hide warnings and remarks");
  commandLine.flag("--mlir-disable-diagnostic-notes", noNotes, "Hide notes");
  commandLine.ignore({"--mlir-disable-threading", "--mlir-print-op-on-diagnostic", "--mlir-timing-display",
                      "--mlir-print-stacktrace-on-diagnostic", "--mlir-print-assume-verified", "--color"});
  declarePrintingOptions(commandLine);
}

void MlirTool::declarePrintingOptions(CommandLine& commandLine) {
  commandLine.flag("--mlir-print-op-generic", printing.generic, "Print every op in generic form");
  commandLine.flag("--mlir-print-debuginfo", printing.debugInfo, "Print locations");
  commandLine.flag("--mlir-pretty-debuginfo", printing.prettyDebugInfo, "Print locations for people, not for parsing");
  commandLine.flag("--mlir-print-local-scope", printing.localScope, "Print no aliases");
  commandLine.flag("--mlir-print-skip-regions", printing.skipRegions, "Leave out regions");
  commandLine.flag("--mlir-print-value-users", printing.valueUsers, "List each value's users in a comment");
  commandLine.flag("--mlir-print-unique-ssa-ids", printing.uniqueSsaIds, "Never use a value's name twice");
  commandLine.flag("--mlir-use-nameloc-as-prefix", printing.nameLocAsPrefix, "Name values after their locations");
  commandLine.number(
      "--mlir-print-elementsattrs-with-hex-if-larger", [this](int64_t count) { printing.hexIfLarger = count; },
      "Print longer constants in hexadecimal; -1 for never");
  commandLine.number(
      "--mlir-elide-elementsattrs-if-larger", [this](int64_t count) { printing.elideElementsIfLarger = count; },
      "Leave out longer constants");
  commandLine.number(
      "--mlir-elide-resource-strings-if-larger", [this](int64_t size) { printing.elideResourcesIfLarger = size; },
      "Leave out longer resources");
}

bool MlirTool::runPiece(Source piece, bool isLast, llvm::raw_ostream& out, Job job) {
  auto context = std::make_unique<Context>();
  auto holder = std::make_unique<std::optional<Module>>();
  Timings timings;
  context->allowUnregisteredDialects = allowUnregistered;
  context->timings = timed ? &timings : nullptr;

  std::vector<ExpectedDiagnostic> expected;
  if (!verifyDiagnostics.empty()) expected = findExpectedDiagnostics(piece);
  const std::string name = piece.name();
  std::optional<Diagnostic> error;
  try {
    job(*context, std::move(piece), *holder, out);
  } catch (Error& thrown) {
    error = std::move(thrown.diagnostic);
  }

  std::vector<Diagnostic> seen = errorsOnly ? std::vector<Diagnostic>() : std::move(context->warnings);
  if (error) seen.push_back(std::move(*error));
  if (!verifyDiagnostics.empty()) seen = findSurprises(*context, name, expected, seen, verifyDiagnostics == "all");
  for (Diagnostic& diagnostic : seen) {
    if (noNotes) diagnostic.notes.clear();
    complain(render(*context, diagnostic));
  }
  if (timed) complain(timings.table());
  if (isLast) {
    keepUntilExit(holder.release());
    keepUntilExit(context.release());
  }
  return llvm::none_of(seen, [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; });
}

int MlirTool::run(Job job) {
  struct Failed {};
  reading.implicitModule = !noImplicitModule;
  std::vector<Source> pieces{Source::read(inputPath)};
  prepareHeap(pieces.front().text().size());
  reading.llvm.leak = splitMarker.empty();
  if (!splitMarker.empty()) pieces = split(pieces.front(), splitMarker);

  bool succeeded = true;
  try {
    save(outputPath, [&](llvm::raw_ostream& out) {
      for (Source& piece : pieces) {
        if (&piece != &pieces.front()) out << outputMarker << '\n';
        const bool isLast = &piece == &pieces.back();
        succeeded &= runPiece(std::move(piece), isLast, out, job);
      }
      // Tests of a split file read the good pieces' output from a pipe.
      if (!succeeded && (pieces.size() == 1 || outputPath != "-")) throw Failed();
    });
  } catch (const Failed&) {
    return 1;
  }
  return succeeded ? 0 : 1;
}

} // namespace skerry
