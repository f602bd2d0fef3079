#include "driver/run.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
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
#include "passes/opencl.h"
#include "ptx_reader/inline_ptx.h"
#include "ptx_reader/read_module.h"
#include "run/cuda/cuda.h"
#include "run/opencl/opencl.h"
#include "run/vulkan/vulkan.h"
#include "support/timing.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr std::string_view executorNames[] = {"cpu", "cuda", "r600", "vulkan", "opencl"};

bool isPtx(const Source& source) { return source.name().ends_with(".ptx") || ptx::looksLikePtx(source.text()); }

Module readRunnable(Context& context, const Source& source) {
  if (!isPtx(source)) return readModule(context, source, {.llvm = {.forCompiling = true}});
  const StageTimer timer(context.timings, "read");
  Module module = ptx::readModule(context, context.addSource(source));
  verify(module.root());
  return module;
}

/// Leaves only those group functions that the executor has. Gives the size of the sub-groups, or 0 if none are used.
unsigned expandGroupCalls(OpRef module, ll::FuncOp kernel, unsigned usualSize) {
  const auto size = kernel.hasIntelReqdSubGroupSize() ? static_cast<unsigned>(kernel.intelReqdSubGroupSize()) : usualSize;
  bool hasSubGroups = false;
  const auto isKept = [&](ll::OpenClName called, OpRef call) {
    const bool isOfSubGroup = called.name.contains("sub_group");
    if (isOfSubGroup && (size < 2 || size > 64 || !std::has_single_bit(size)))
      fail(call.location(), "the CPU executor's subgroups have 2, 4, 8, 16, 32 or 64 threads, not {}", size);
    hasSubGroups |= isOfSubGroup;
    const auto isNamed = [&](const char* end) { return called.name.ends_with(end); };
    return !isOfSubGroup && !(called.name.starts_with("work_group_") && llvm::any_of(std::array{"_mul", "_and", "or"}, isNamed));
  };
  expandOpenClCalls(module, isKept, size);
  return hasSubGroups ? size : 0;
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
    if (ll::kernelPlatformOf(kernel) == ll::KernelPlatform::OpenCl)
      settings.subGroupSize = expandGroupCalls(module, ll::FuncOp(kernel), options.subGroupSize);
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

bool isSpirvBinary(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

/// On Vulkan or OpenCL.
std::vector<float> runOnSpirvDevice(Context& context, const Source& source, Launch launch, const RunOptions& options) {
  const bool isOpenCl = options.executor == Executor::OpenCl;
  std::string binary(source.text());
  Location user;
  if (isSpirvBinary(binary)) {
    Source& added = context.addSource(source);
    added.resolve = [](uint32_t) { return LineColumn(); };
    user = {added.originAt(size_t(0))};
  } else {
    const Module program = readRunnable(context, source);
    user = findKernel(findDeviceModule(program.root(), options.compile.gpuModule), launch, false).location();
    CompileOptions compiling = options.compile;
    compiling.output = OutputKind::Spv;
    if (compiling.target.empty()) compiling.target = toString(options.executor);
    binary = compile(program.root(), compiling).code;
  }
  const SpirvInterface entry(context, binary, launch.kernel, user);
  if (entry.isKernel != isOpenCl)
    fail(user, "{} is {}", entry.name,
         isOpenCl ? "a shader; run it --on vulkan" : "an OpenCL kernel; run it --on opencl");
  return (isOpenCl ? opencl::run : vulkan::run)(
      entry, SpirvLaunch(context, entry, std::move(launch), options.compile.specializations),
      {options.device, options.repeat, options.cpu.stop, options.cpu.print});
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
  if (options.executor == Executor::Vulkan || options.executor == Executor::OpenCl)
    return runOnSpirvDevice(context, source, std::move(launch), options);
  const Module program = readRunnable(context, source);
  const OpRef module = findDeviceModule(program.root(), options.compile.gpuModule),
              kernel = findKernel(module, launch, options.executor == Executor::Cuda);
  launch.kernel = symbolName(kernel).bytes();
  if (options.executor == Executor::Cuda) return runOnCuda(program.root(), kernel, source, launch, options);
  runOnCpu(module, kernel, launch, options);
  return {};
}

} // namespace skerry
