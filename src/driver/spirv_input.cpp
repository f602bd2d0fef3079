#include "driver/spirv_input.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/types.h"
#include "dialects/spirv/structure.ops.h"
#include "ir/verifier.h"
#include "passes/spirv_to_llvm.h"
#include "spirv_binary/binary.h"
#include "support/timing.h"

namespace skerry {
namespace {

Type typeOfParameter(Context& context, const spirv::KernelParameter& parameter) {
  using Kind = spirv::KernelParameter::Kind;
  if (parameter.kind == Kind::Buffer) return ll::pointerType(context, 1);
  if (parameter.kind == Kind::Local) return types::i32;
  const Type scalar = parameter.kind == Kind::Scalar ? scalarTypeNamed(context, parameter.type) : Type();
  return scalar ? scalar : spirv::typeOfBytes(context, parameter.size);
}

/// A shader that Skerry compiled has only words as its push constants, and describes its source's parameters apart.
void addSourceParameters(OpRef module, spirv::LlvmOptions& options) {
  if (!module.attr("source_extensions")) return;
  const std::optional<spirv::Interface> described = spirv::readInterface(spirv::writeBinary(module));
  if (!described || described->api != spirv::Api::Vulkan) return;
  for (const spirv::KernelInterface& kernel : described->kernels) {
    if (kernel.hasArgumentBuffer || kernel.dataOffset)
      fail(module.location(), "{} needs a buffer that only a Vulkan host makes; use its source here", kernel.name);
    std::vector<spirv::PushedParameter>& parameters = options.pushedParameters[kernel.name];
    for (const spirv::KernelParameter& parameter : kernel.parameters)
      parameters.push_back({parameter.offset, typeOfParameter(module.context(), parameter)});
  }
}

} // namespace

void convertSpirvToKernels(OpRef module, const spirv::Specializations& specializations) {
  const StageTimer timer(module.context().timings, "convert");
  spirv::LlvmOptions options = {.asKernels = true, .specializations = specializations};
  addSourceParameters(module, options);
  spirv::convertToLlvm(module, options);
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
