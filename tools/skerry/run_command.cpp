// `skerry run`: one launch of a kernel, on arrays in .npy files.
#include "commands.h"
#include "driver/run_options.h"
#include "kernel_arguments.h"
#include "progress_line.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>

#include <csignal>

namespace skerry {
namespace {

constexpr const char* examples =
    R"(  skerry run saxpy.mlir --kernel saxpy --grid 4 --block 256 f32:2 in:x.npy inout:y.npy i32:1000
  skerry run scan.ptx --kernel scan --grid 1 --block 128 --shared-bytes 512 in:x.npy out:y.npy:i32:128
  skerry run saxpy.ll --grid 4 --block 256 --on cuda --compare cpu --rtol 1e-6 ...

ARG is in:FILE, inout:FILE (rewritten after a clean run), out:FILE:TYPE:SHAPE, a scalar such as i32:5 or f16:0.5,
local:BYTES or null. --on opencl and r600 also take images and samplers, and r600 what shaders need: see
docs/r600-simulator.md.)";

std::atomic<bool> interrupted = false;

/// While this lives, the first Ctrl-C lets a simulated kernel say where it was, and the second ends the process.
class PoliteInterruption {
public:
  PoliteInterruption() {
    struct sigaction polite = {};
    polite.sa_handler = [](int) { interrupted = true; };
    polite.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &polite, &before);
  }
  PoliteInterruption(const PoliteInterruption&) = delete;
  PoliteInterruption& operator=(const PoliteInterruption&) = delete;
  ~PoliteInterruption() { sigaction(SIGINT, &before, nullptr); }

private:
  struct sigaction before = {};
};

struct RunCall : RunRequest {
  std::string inputPath, compared;
  Arguments words;
  double relative = 0, absolute = 0;
  bool timed = false;
};

void declareOptions(CommandLine& commandLine, RunCall& call) {
  using Text = const std::string&;
  commandLine.option("FILE", "", call.inputPath,
                     "A .mlir, .mlirbc, .ll, .bc, .spv or .ptx file, or - for standard input");
  commandLine.rest("ARG", call.words, "The kernel's arguments");
  for (const NamedOption<RunRequest>& option : runOptions()) commandLine.option<RunRequest>(option, call);
  commandLine.option("--compare", "WHERE", call.compared, "Run there too, and report the first difference");
  commandLine.option(
      "--rtol", "X", [&](Text text) { call.relative = realValue("rtol", text); },
      "The relative difference that --compare allows in floats");
  commandLine.option("--atol", "X", [&](Text text) { call.absolute = realValue("atol", text); }, "The absolute one");
  commandLine.option(
      "--repeat", "N", [&](Text text) { call.options.repeat = countValue("repeat", text, 1); },
      "Launch so often on a GPU, and print the times");
  for (const char* name : {"target", "spec", "module", "link", "rocm-path", "libdevice"})
    commandLine.option(compileOption(name), call.options.compile);
  commandLine.flag("--time-passes", call.timed, "Print the time of each stage on standard error");
}

void runOn(Context& context, const Source& source, const RunCall& call, Executor executor, KernelArguments& arguments) {
  Launch launch = call.launch;
  launch.arguments = arguments.bind();
  ProgressLine progress("work-groups");
  RunOptions options = call.options;
  options.executor = executor;
  options.cpu.progress = [&](uint64_t done, uint64_t total) { progress.update(done, total); };
  std::optional<PoliteInterruption> polite;
  if (executor == Executor::Cpu || executor == Executor::R600) polite.emplace();
  std::vector<float> times = runKernel(context, source, std::move(launch), options);
  polite.reset();
  if (interrupted) failInFile(source.name(), "the run was interrupted");
  llvm::sort(times);
  if (times.size() > 1)
    show(format("{} launches: least {:.4f} ms, median {:.4f} ms, most {:.4f} ms\n", times.size(), times.front(),
                times[times.size() / 2], times.back()));
}

/// The one or two places to run. `--compare cpu,cuda` names both.
SmallVector<Executor, 2> executorsOf(const RunCall& call) {
  SmallVector<llvm::StringRef, 2> names;
  llvm::StringRef(call.compared).split(names, ',', -1, false);
  if (call.options.executor != Executor::Cpu || names.size() < 2)
    names.insert(names.begin(), toString(call.options.executor));
  if (names.size() > 2) throw UsageError("--compare compares two places");
  try {
    return llvm::to_vector<2>(llvm::map_range(names, executorNamed));
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

} // namespace

int runCommand(Arguments arguments) {
  CommandLine commandLine("run", "Run a kernel: on the CPU, which checks it, or on a GPU.", examples,
                          std::move(arguments));
  RunCall call;
  declareOptions(commandLine, call);
  if (!commandLine.parse()) return 0;
  if (call.inputPath.empty()) throw UsageError("the input file is missing");
  const SmallVector<Executor, 2> executors = executorsOf(call);
  const auto isOnAny = [&](std::initializer_list<Executor> places) {
    return llvm::any_of(places, [&](Executor place) { return llvm::is_contained(executors, place); });
  };
  if (call.options.repeat > 1 && !isOnAny({Executor::Cuda, Executor::Vulkan, Executor::OpenCl}))
    throw UsageError("--repeat needs --on cuda, vulkan or opencl");
  if (!call.options.device.empty() && !isOnAny({Executor::Vulkan, Executor::OpenCl}))
    throw UsageError("--device needs --on vulkan or opencl");
  call.options.cpu.print = show;
  call.options.cpu.stop.interrupt = &interrupted;

  Context& context = keepUntilExit(new Context());
  Timings timings;
  context.timings = call.timed ? &timings : nullptr;
  const bool succeeded = runAndReport(context, [&] {
    KernelArguments first(context, call.words);
    std::optional<KernelArguments> second = executors.size() > 1 ? std::optional(first) : std::nullopt;
    const Source source = Source::read(call.inputPath);
    runOn(context, source, call, executors[0], first);
    if (second) runOn(context, source, call, executors[1], *second);
    if (const std::string difference = second ? first.firstDifference(*second, call.relative, call.absolute) : "";
        !difference.empty())
      failInFile(source.name(), format("{} and {} differ: {}", executors[0], executors[1], difference));
    first.saveOutputs(call.inputPath);
  });
  if (call.timed) complain(timings.table());
  return succeeded ? 0 : 1;
}

} // namespace skerry
