// `skerry compile`: modules to code for a target.
#include "commands.h"
#include "driver/compile_options.h"
#include "driver/report.h"
#include "heap.h"
#include "progress_line.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <set>

namespace skerry {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr const char* examples = R"(  skerry compile kernel.mlir --target sm_90                 PTX, on standard output
  skerry compile kernel.ll --target sm_80 -o kernel.cubin   a cubin, through ptxas
  skerry compile kernel.mlir --target gfx942 -o k.hsaco     a code object for an AMD GPU
  skerry compile sweep/*.mlir --target sm_90 -j 8 -o out    each to a file in the folder out
  skerry compile kernel.mlir --emit mlir --time-passes      the optimised IR, for the module's own target)";

struct CompileCall {
  Arguments inputs;
  std::string output, reportForm;
  CompileOptions options;
  bool timed = false;
  unsigned jobs = 0;
};

/// What one file's compile has to say.
struct Outcome {
  bool succeeded = false;
  std::string messages, report;
};

void declareOptions(CommandLine& commandLine, CompileCall& call) {
  commandLine.rest("FILE", call.inputs, "The .mlir, .mlirbc, .ll, .bc or .spv files, or - for standard input");
  commandLine.option("-o", "OUT", call.output,
                     "The output; standard output by default. For several files, a folder; each one's own by default");
  for (const CompileOption& option : compileOptions()) commandLine.option(option, call.options);
  const auto setJobs = [&](int64_t count) {
    if (count < 1 || count > 1024) throw UsageError("-j takes 1 to 1024");
    call.jobs = static_cast<unsigned>(count);
  };
  commandLine.number("-j", setJobs, "How many files to compile at once; by default, one for each core");
  commandLine.flagWithValue("--report", "table", call.reportForm,
                            "Print registers, memory, spills and times, as a table or, with =json, as JSON");
  commandLine.flag("--time-passes", call.timed, "Print the time of each stage on standard error");
}

/// `outputFor` names the file for what was made.
Outcome compileFile(Context& context, const CompileCall& call, const std::string& input,
                    function_ref<std::string(OutputKind)> outputFor) {
  Outcome outcome;
  Timings timings;
  context.timings = call.timed || call.options.measure ? &timings : nullptr;
  CompileOptions options = call.options;
  options.showIr = [&](std::string_view text) { outcome.messages += text; };
  const auto job = [&] {
    Source source = Source::read(input);
    if (options.leak) prepareHeap(source.text().size());
    const Compiled compiled = compileSource(context, std::move(source), options);
    {
      const StageTimer timer(context.timings, "write");
      const std::string output = outputFor(compiled.kind);
      protectInput(input, output);
      save(output, [&](llvm::raw_ostream& out) { out << compiled.code; });
    }
    if (options.measure)
      outcome.report = (call.reportForm == "json" ? reportAsJson : reportAsTable)(input, compiled, timings);
  };
  outcome.succeeded = runAndReport(context, job, [&](std::string_view text) { outcome.messages += text; });
  if (call.timed) outcome.messages += timings.table();
  return outcome;
}

int compileOne(CompileCall& call) {
  if (call.output.empty()) call.output = "-";
  call.options.leak = true;
  const Outcome outcome =
      compileFile(keepUntilExit(new Context()), call, call.inputs[0], [&](OutputKind) { return call.output; });
  complain(outcome.messages);
  if (!outcome.report.empty()) (call.output == "-" ? complain : show)(outcome.report);
  return outcome.succeeded ? 0 : 1;
}

/// Each output's path, less its extension. Under -o, they lie as the inputs do in the folder that holds them all.
Arguments outputStems(const CompileCall& call) {
  Arguments stems;
  for (const std::string& input : call.inputs) {
    if (input == "-") throw UsageError("standard input can only be compiled alone");
    llvm::SmallString<128> stem(input);
    [[maybe_unused]] const std::error_code ignored = fs::make_absolute(stem);
    path::remove_dots(stem, /*remove_dot_dot=*/true);
    path::replace_extension(stem, "");
    stems.emplace_back(stem);
  }
  std::set<std::string_view> seen;
  for (const auto [stem, input] : llvm::zip(stems, call.inputs))
    if (!seen.insert(stem).second)
      throw UsageError(format("{} and an earlier input would have the same output", input));
  if (call.output.empty()) return stems;
  const auto common = std::ranges::mismatch(*seen.begin(), *seen.rbegin()).in1 - seen.begin()->begin();
  const size_t folder = seen.begin()->substr(0, common).rfind('/');
  for (std::string& stem : stems) stem.replace(0, folder, call.output);
  return stems;
}

Outcome compileToStem(const CompileCall& call, const std::string& input, const std::string& stem) {
  Context context;
  return compileFile(context, call, input, [&](OutputKind kind) {
    std::string output = stem + std::string(extensionOf(kind));
    if (const std::error_code error = fs::create_directories(path::parent_path(output)))
      failInFile(output, "cannot make its folder: " + error.message());
    return output;
  });
}

/// A file that fails does not stop the others. Messages come in the order of the inputs.
int compileMany(const CompileCall& call) {
  if (call.output == "-") throw UsageError("several files need a folder after -o");
  const Arguments stems = outputStems(call);
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(call.jobs));
  std::vector<std::shared_future<Outcome>> outcomes;
  outcomes.reserve(stems.size());
  for (size_t i = 0; i < stems.size(); ++i)
    outcomes.push_back(pool.async([&, i] { return compileToStem(call, call.inputs[i], stems[i]); }));

  ProgressLine progress("files");
  size_t failures = 0;
  for (const auto [done, future] : llvm::enumerate(outcomes)) {
    progress.update(done, outcomes.size());
    const Outcome& outcome = future.get();
    failures += !outcome.succeeded;
    if (outcome.messages.empty() && outcome.report.empty()) continue;
    progress.wipe();
    complain(outcome.messages);
    show(outcome.report);
  }
  progress.wipe();
  if (failures != 0) complain(format("skerry: {} of {} files failed\n", failures, outcomes.size()));
  return failures == 0 ? 0 : 1;
}

} // namespace

int compileCommand(Arguments arguments) {
  CommandLine commandLine("compile", "Compile modules for a GPU.", examples, std::move(arguments));
  CompileCall call;
  declareOptions(commandLine, call);
  try {
    if (!commandLine.parse()) return 0;
    if (call.inputs.size() == 1 && call.options.output == OutputKind::Default)
      call.options.output = outputKindOfFile(call.output);
    checkOptions(call.options);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (call.inputs.empty()) throw UsageError("the input file is missing");
  call.options.measure = !call.reportForm.empty();
  if (call.options.measure && call.reportForm != "table" && call.reportForm != "json")
    throw UsageError("--report is 'table' or 'json'");
  const bool hasFolder = call.inputs.size() > 1 || call.output.ends_with('/');
  return hasFolder ? compileMany(call) : compileOne(call);
}

} // namespace skerry
