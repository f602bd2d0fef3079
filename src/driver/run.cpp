#include "driver/run.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/named_intrinsics.h"
#include "dialects/llvm/types.h"
#include "dialects/llvm/verify.h"
#include "driver/back_ends/r600_object.h"
#include "driver/device_module.h"
#include "driver/input.h"
#include "driver/libraries.h"
#include "driver/spirv_input.h"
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
#include "targets/ptx/ptx.h"
#include "targets/ptx/symbols.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

constexpr std::string_view executorNames[] = {"cpu", "cuda", "r600", "vulkan", "opencl"};

bool isPtx(const Source& source) { return hasExtension(source.name(), ".ptx") || ptx::looksLikePtx(source.text()); }

Module readRunnable(Context& context, const Source& source) {
  if (!isPtx(source)) return readModule(context, source, {.llvm = {.forCompiling = true}});
  const StageTimer timer(context.timings, "read");
  Module module = ptx::readModule(context, context.addSource(source));
  verify(module.root());
  return module;
}

/// Leaves only those group functions that the executor has. Gives the size of the sub-groups, or 0 if none are used.
unsigned expandGroupCalls(OpRef module, ll::FuncOp kernel, unsigned usualSize) {
  const auto size =
      kernel.hasIntelReqdSubGroupSize() ? static_cast<unsigned>(kernel.intelReqdSubGroupSize()) : usualSize;
  bool hasSubGroups = false;
  const auto isKept = [&](ll::OpenClName called, OpRef call) {
    const bool isOfSubGroup = called.name.contains("sub_group");
    if (isOfSubGroup && (size < 2 || size > 64 || !std::has_single_bit(size)))
      fail(call.location(), "the CPU executor's subgroups have 2, 4, 8, 16, 32 or 64 threads, not {}", size);
    hasSubGroups |= isOfSubGroup;
    const auto isNamed = [&](const char* end) { return called.name.ends_with(end); };
    return !isOfSubGroup &&
           !(called.name.starts_with("work_group_") && llvm::any_of(std::array{"_mul", "_and", "or"}, isNamed));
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

SmallVector<cuda::Parameter> cudaParameters(ll::FuncOp kernel, const Launch& launch) {
  const ll::DataLayout layout = ll::DataLayout::of(kernel.parent(), ptx::defaultDataLayout);
  SmallVector<cuda::Parameter> parameters;
  for (const auto [i, type, argument] : llvm::enumerate(ll::parameterTypes(kernel.functionType()), launch.arguments)) {
    const Type copied = ll::isAggregate(type) || isVector(type) ? type : copiedType(kernel, static_cast<unsigned>(i));
    if (copied && argument.isOnGpu)
      fail(kernel, "takes {} by value, so {} must be in the host's memory", copied, argument.name);
    if (copied && argument.data.size() < layout.storeSize(copied))
      fail(kernel, "takes {} by value, but {} has only {} bytes", copied, argument.name, argument.data.size());
    // The parameters of another platform's kernel become global pointers.
    if (!copied && argument.form == KernelArgument::Form::Buffer && ll::isPointer(type) && ll::addressSpace(type) > 1 &&
        ll::kernelPlatformOf(kernel) == ll::KernelPlatform::Nvidia)
      fail(kernel, "takes {} as {}, but CUDA's buffers are in global memory", argument.name, type);
    parameters.push_back({std::max<size_t>(layout.size(copied ? copied : type), sizeof(void*)), bool(copied)});
  }
  return parameters;
}

std::vector<float> runOnCuda(OpRef root, OpRef kernel, const Source& source, Launch launch, const RunOptions& options) {
  const SmallVector<cuda::Parameter> parameters = cudaParameters(ll::FuncOp(kernel), launch);
  if (!isPtx(source) && !ptx::isSpellable(launch.kernel)) { // The driver finds it by its name in the PTX.
    kernel.setAttr("sym_name", Symbols(kernel.parent()).freshName("kernel"));
    launch.kernel = symbolName(kernel).bytes();
  }
  const Location location = kernel.location();
  cuda::Gpu gpu(launch.arguments);
  CompileOptions compiling = options.compile;
  compiling.output = OutputKind::Ptx;
  if (compiling.target.empty()) compiling.target = gpu.chip();
  const std::string text = isPtx(source) ? std::string(source.text()) : compile(root, compiling).code;
  return gpu.run(text, launch, parameters, options.repeat, Deadline(options.cpu.stop), location);
}

std::vector<float> runOnDriver(const SpirvInterface& entry, const SpirvLaunch& fitted, const RunOptions& options) {
  return (entry.isKernel ? opencl::run : vulkan::run)(
      entry, fitted, {options.device, options.repeat, options.cpu.stop, options.cpu.print});
}

/// `kernel` is an llvm.func, which the launch suits.
std::vector<float> runFunction(OpRef root, OpRef kernel, const Source& source, const Launch& launch,
                               const RunOptions& options) {
  if (options.executor == Executor::Cuda) return runOnCuda(root, kernel, source, launch, options);
  if (options.executor == Executor::Cpu) {
    runOnCpu(kernel.parent(), kernel, launch, options);
    return {};
  }
  const Location user = kernel.location();
  const std::string_view api = toString(options.executor);
  CompileOptions compiling = options.compile;
  compiling.output = OutputKind::Spv;
  if (!compiling.target.starts_with(api)) compiling.target = api;
  const SpirvInterface entry(root.context(), compile(root, compiling).code, launch.kernel, user);
  return runOnDriver(entry, SpirvLaunch(root.context(), entry, launch, {}), options);
}

/// The module's own API gets it as it is. For any other executor it becomes a kernel.
std::vector<float> runSpirv(OpRef root, OpRef module, const Source& source, const Launch& given, RunOptions options) {
  Context& context = root.context();
  const SpirvInterface entry(context,
                             spirv::isBinary(source.text()) ? std::string(source.text()) : spirv::writeBinary(module),
                             given.kernel, module.location());
  const SpirvLaunch fitted(context, entry, given, options.compile.specializations);
  if (options.executor == (entry.isKernel ? Executor::OpenCl : Executor::Vulkan))
    return runOnDriver(entry, fitted, options);

  for (const auto& [id, constant] : fitted.constants)
    options.compile.specializations.try_emplace(id, std::to_string(constant.value));
  convertSpirvToKernels(module, std::exchange(options.compile.specializations, {}));
  const ll::FuncOp kernel(Symbols(module).find(entry.name));
  if (entry.subgroupSize != 0) kernel.setIntelReqdSubGroupSize(static_cast<int32_t>(entry.subgroupSize));
  return runFunction(root, kernel, source, launchOfConverted(entry, fitted.launch, kernel), options);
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
  for (const KernelArgument& argument : launch.arguments)
    if (argument.isOnGpu && options.executor != Executor::Cuda)
      failInFile(source.name(),
                 format("argument {} is in a GPU's memory, so the kernel can only run on cuda", argument.name));
  if (options.executor == Executor::R600) {
    runOnR600(context, source, std::move(launch), options);
    return {};
  }
  for (const KernelArgument& argument : launch.arguments) {
    using enum KernelArgument::Role;
    const bool suitsOpenCl = llvm::is_contained({Image, NormalizedImage, Sampler}, argument.role) && !argument.slot;
    if (argument.role != Plain && (!suitsOpenCl || options.executor != Executor::OpenCl))
      failInFile(source.name(),
                 format("{} is an argument for --on r600 {}only", argument.name, suitsOpenCl ? "and opencl " : ""));
  }
  const Module program = readRunnable(context, source);
  if (const OpRef module = spirv::findModule(program.root()))
    return runSpirv(program.root(), module, source, launch, options);
  const OpRef module = findDeviceModule(program.root(), options.compile.gpuModule),
              kernel = findKernel(module, launch, options.executor == Executor::Cuda);
  refuseSpecializations(module, options.compile);
  launch.kernel = symbolName(kernel).bytes();
  return runFunction(program.root(), kernel, source, launch, options);
}

} // namespace skerry
