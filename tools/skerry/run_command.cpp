// `skerry run`: one launch of a kernel, on arrays in .npy files.
#include "commands.h"
#include "driver/compile_options.h"
#include "driver/run.h"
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
local:BYTES or null. --on r600 also takes images, samplers and what shaders need: see docs/r600-simulator.md.)";

std::atomic<bool> interrupted = false;

struct RunCall {
  std::string inputPath, executor, compared;
  Arguments words;
  Launch launch = {.block = {0, 1, 1}}; ///< Until --block is read.
  RunOptions options;
  double relative = 0, absolute = 0;
  bool unchecked = false, timed = false;
};

void declareDimensions(CommandLine& commandLine, const std::string& name, Dimensions& target, const std::string& help) {
  commandLine.option(
      name, "X[,Y,Z]",
      [name, &target](const std::string& text) {
        size_t axis = 0;
        for (const llvm::StringRef part : llvm::split(text, ','))
          if (axis == 3 || part.getAsInteger(10, target[axis]) || target[axis++] == 0)
            throw UsageError(format("{} needs one to three positive numbers, not '{}'", name, text));
      },
      help);
}

void declareCount(CommandLine& commandLine, const std::string& name, uint32_t& target, int64_t least,
                  const std::string& help) {
  commandLine.number(
      name,
      [name, least, &target](int64_t value) {
        if (value < least || value > INT32_MAX) throw UsageError(format("{} cannot be {}", name, value));
        target = static_cast<uint32_t>(value);
      },
      help);
}

void declareReal(CommandLine& commandLine, const std::string& name, double& target, const std::string& help) {
  commandLine.option(
      name, "X",
      [name, &target](const std::string& text) {
        if (llvm::StringRef(text).getAsDouble(target) || !(target >= 0))
          throw UsageError(format("{} cannot be '{}'", name, text));
      },
      help);
}

void declareOptions(CommandLine& commandLine, RunCall& call) {
  CompileOptions& compile = call.options.compile;
  commandLine.option("FILE", "", call.inputPath,
                     "A .mlir, .mlirbc, .ll, .bc, .spv or .ptx file, or - for standard input");
  commandLine.rest("ARG", call.words, "The kernel's arguments");
  commandLine.option("--kernel", "NAME", call.launch.kernel, "The kernel; by default, the only one");
  declareDimensions(commandLine, "--grid", call.launch.grid, "The work-groups");
  declareDimensions(commandLine, "--block", call.launch.block, "The threads of each; a SPIR-V module may state that");
  declareCount(commandLine, "--shared-bytes", call.launch.sharedBytes, 0, "Dynamic shared memory");
  commandLine.option(compileOption("spec"), call.options.compile);
  commandLine.option("--on", "WHERE", call.executor, "cpu (the default), cuda, vulkan, opencl or r600");
  commandLine.option("--device", "D", call.options.device, "A Vulkan or OpenCL device's number, or a part of its name");
  commandLine.option("--compare", "WHERE", call.compared, "Run there too, and report the first difference");
  declareReal(commandLine, "--rtol", call.relative, "The relative difference that --compare allows in floats");
  declareReal(commandLine, "--atol", call.absolute, "The absolute one");
  commandLine.flag("--no-check", call.unchecked, "Do not look for races, uninitialised values and the like");
  commandLine.flag("--keep-denormals", call.options.keepsDenormals, "On r600, do not take denormal floats for zero");
  declareReal(commandLine, "--timeout", call.options.cpu.stop.seconds, "Stop the kernel after so many seconds");
  declareCount(commandLine, "--threads", call.options.cpu.threads, 0, "Host threads; by default, one for each core");
  declareCount(commandLine, "--subgroup-size", call.options.subGroupSize, 1, "Of OpenCL kernels and shaders on the CPU; 32 by default");
  declareCount(commandLine, "--repeat", call.options.repeat, 1, "Launch so often on a GPU, and print the times");
  commandLine.option("--target", "T", compile.target, "The chip, if not the module's or the GPU's own");
  commandLine.option("--module", "NAME", compile.gpuModule, "The gpu.module, if there are several");
  commandLine.option("--rocm-path", "FOLDER", compile.rocmPath, "ROCm, or its device libraries, in place of searching");
  commandLine.option("--libdevice", "FILE", compile.cuda.libdevice, "CUDA's libdevice, in place of searching for it");
  commandLine.flag("--time-passes", call.timed, "Print the time of each stage on standard error");
}

void runOn(Context& context, const Source& source, const RunCall& call, Executor executor, KernelArguments& arguments) {
  Launch launch = call.launch;
  launch.arguments = arguments.bind();
  ProgressLine progress("work-groups");
  RunOptions options = call.options;
  options.executor = executor;
  options.cpu.progress = [&](uint64_t done, uint64_t total) { progress.update(done, total); };
  std::vector<float> times = runKernel(context, source, std::move(launch), options);
  llvm::sort(times);
  if (times.size() > 1)
    show(format("{} launches: least {:.4f} ms, median {:.4f} ms, most {:.4f} ms\n", times.size(), times.front(),
                times[times.size() / 2], times.back()));
}

/// The one or two places to run. `--compare cpu,cuda` names both.
SmallVector<Executor, 2> executorsOf(const RunCall& call) {
  SmallVector<llvm::StringRef, 2> names;
  llvm::StringRef(call.compared).split(names, ',', -1, false);
  if (!call.executor.empty() || names.size() < 2)
    names.insert(names.begin(), call.executor.empty() ? "cpu" : llvm::StringRef(call.executor));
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
  call.launch.isBlockDefault = call.launch.block[0] == 0;
  if (call.launch.isBlockDefault) call.launch.block[0] = 1;
  call.options.cpu.checks = !call.unchecked;
  call.options.cpu.print = show;
  call.options.cpu.stop.interrupt = &interrupted;

  Context& context = keepUntilExit(new Context());
  Timings timings;
  context.timings = call.timed ? &timings : nullptr;
  const bool succeeded = runAndReport(context, [&] {
    KernelArguments first(context, call.words);
    std::optional<KernelArguments> second = executors.size() > 1 ? std::optional(first) : std::nullopt;
    const Source source = Source::read(call.inputPath);
    std::signal(SIGINT, [](int) { interrupted = true; });
    runOn(context, source, call, executors[0], first);
    if (second) runOn(context, source, call, executors[1], *second);
    if (const std::string difference = second ? first.firstDifference(*second, call.relative, call.absolute) : "";
        !difference.empty())
      failInFile(source.name(), format("{} and {} differ: {}", executors[0], executors[1], difference));
    first.saveOutputs();
  });
  if (call.timed) complain(timings.table());
  return succeeded ? 0 : 1;
}

} // namespace skerry
