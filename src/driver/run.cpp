#include "driver/run.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/types.h"
#include "dialects/llvm/verify.h"
#include "driver/device_module.h"
#include "driver/input.h"
#include "driver/libraries.h"
#include "driver/r600_object.h"
#include "ir/symbol_table.h"
#include "ir/verifier.h"
#include "ir/walk.h"
#include "llvm_bridge/amdgpu/amdgpu.h"
#include "llvm_bridge/device_library.h"
#include "passes/lower_to_llvm.h"
#include "ptx_reader/inline_ptx.h"
#include "ptx_reader/read_module.h"
#include "run/cuda/cuda.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr std::string_view executorNames[] = {"cpu", "cuda", "r600"};

bool isPtx(const Source& source) { return source.name().ends_with(".ptx") || ptx::looksLikePtx(source.text()); }

Module readRunnable(Context& context, const Source& source) {
  if (!isPtx(source)) return readModule(context, source, {.llvm = {.forCompiling = true}});
  const StageTimer timer(context.timings, "read");
  Module module = ptx::readModule(context, context.addSource(source));
  verify(module.root());
  return module;
}

void runOnCpu(OpRef module, OpRef kernel, const Launch& launch, const RunOptions& options) {
  cpu::Options settings = options.cpu;
  const std::string chip = options.compile.target.empty() ? namedTarget(module) : options.compile.target;
  if (chip.starts_with("gfx1") && chip.size() >= std::string_view("gfx1010").size()) settings.waveSize = 32;
  lowerToLlvm(module);
  settings.hasOcpFloats = chip == "gfx950" || settings.waveSize == 32;
  ll::verifyLowerable(module);
  {
    const StageTimer timer(module.context().timings, "lift");
    linkWhatIsNotProvided(module, cpu::isBuiltIn, chip, options.compile);
    ll::raiseNamedIntrinsics(module);
    if (!isForAmd(kernel)) ptx::liftInlinePtx(module);
    verify(module);
  }
  cpu::run(kernel, launch, settings);
}

std::vector<float> runOnCuda(OpRef root, OpRef kernel, const Source& source, const Launch& launch,
                             const RunOptions& options) {
  SmallVector<bool> byValue;
  for (const Type type : ll::parameterTypes(ll::FuncOp(kernel).functionType()))
    byValue.push_back(ll::isAggregate(type) || isVector(type) ||
                      copiedType(kernel, static_cast<unsigned>(byValue.size())));
  const Location location = kernel.location();
  cuda::Gpu gpu;
  CompileOptions compiling = options.compile;
  compiling.output = OutputKind::Ptx;
  if (compiling.target.empty()) compiling.target = gpu.chip();
  const std::string text = isPtx(source) ? std::string(source.text()) : compile(root, compiling).code;
  return gpu.run(text, launch, byValue, options.repeat, Deadline(options.cpu.stop), location);
}

} // namespace

std::string_view toString(Executor executor) { return executorNames[static_cast<size_t>(executor)]; }

std::vector<std::string_view> allExecutors() { return ArrayRef(executorNames); }

Executor executorNamed(std::string_view name) {
  const auto* found = llvm::find(executorNames, name);
  if (found == std::end(executorNames))
    fail(Location(), "cannot run on '{}'; the choices are {}", name, llvm::join(ArrayRef(executorNames), ", "));
  return static_cast<Executor>(found - std::begin(executorNames));
}

std::vector<float> runKernel(Context& context, const Source& source, Launch launch, const RunOptions& options) {
  if (options.executor == Executor::R600) {
    runOnR600(context, source, std::move(launch), options);
    return {};
  }
  for (const KernelArgument& argument : launch.arguments)
    if (argument.role != KernelArgument::Role::Plain)
      failInFile(source.name(), format("{} is an argument for --on r600 only", argument.name));
  const Module program = readRunnable(context, source);
  const OpRef module = findDeviceModule(program.root(), options.compile.gpuModule),
              kernel = findKernel(module, launch, options.executor == Executor::Cuda);
  launch.kernel = symbolName(kernel).bytes();
  if (options.executor == Executor::Cuda) return runOnCuda(program.root(), kernel, source, launch, options);
  runOnCpu(module, kernel, launch, options);
  return {};
}

} // namespace skerry
