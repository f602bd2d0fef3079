#include "driver/spirv_input.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/verifier.h"
#include "passes/spirv_to_llvm.h"
#include "spirv_binary/binary.h"
#include "support/timing.h"

namespace skerry {

void convertSpirvToKernels(OpRef module, const spirv::Specializations& specializations) {
  const StageTimer timer(module.context().timings, "convert");
  spirv::convertToLlvm(module, {.asKernels = true, .specializations = specializations});
  verify(module);
}

void convertForeignSpirv(OpRef root, const CompileOptions& options) {
  const OpRef module = options.gpuModule.empty() ? spirv::findModule(root) : OpRef();
  const bool isKernel = module && spirv::SpirvModuleOp(module).memoryModel() == spirv::MemoryModel::OpenCL;
  if (!module || options.target.empty() || options.target.starts_with(isKernel ? "opencl" : "vulkan"))
    return refuseSpecializations(root, options);
  convertSpirvToKernels(module, options.specializations);
}

Launch launchOfConverted(const SpirvInterface& entry, Launch launch, OpRef kernel) {
  using enum KernelArgument::Form;
  if (entry.compiled.hasArgumentBuffer || entry.compiled.dataOffset)
    fail(entry.user, "{} needs a buffer that only --on vulkan makes; run its source here", entry.name);
  if (entry.isKernel && entry.compiled.hasDynamicShared)
    launch.arguments.push_back({.form = LocalMemory, .name = "--shared-bytes", .bytes = launch.sharedBytes});
  const Attr sized = kernel.attr(spirv::bufferSizesMark);
  for (size_t i = 0; sized && i < std::min<size_t>(sized.value(), entry.parameters.size()); ++i) {
    const auto size = static_cast<int64_t>(launch.arguments[i].data.size());
    launch.arguments.push_back({.form = Scalar, .scalar = integerAttr(kernel.context(), types::i64, size)});
  }
  if (launch.arguments.size() != ll::parameterTypes(ll::FuncOp(kernel).functionType()).size())
    fail(entry.user, "the parameters of {} are not those that its module describes", entry.name);
  return launch;
}

void refuseSpecializations(OpRef module, const CompileOptions& options) {
  if (!options.specializations.empty())
    fail(module.location(), "--spec is for a SPIR-V module that is run, or compiled to something else");
}

} // namespace skerry
