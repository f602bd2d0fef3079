// The pipeline for AMD's chips.
#include "driver/back_ends/back_end.h"
#include "driver/toolkits/rocm.h"
#include "llvm_bridge/amdgpu/amdgpu.h"
#include "portable/portable.h"
#include "support/timing.h"

namespace skerry {
namespace {

constexpr OutputKind outputs[] = {OutputKind::Hsaco, OutputKind::Obj,     OutputKind::Asm,
                                  OutputKind::Llvm,  OutputKind::Bitcode, OutputKind::Mlir};

amdgpu::Target targetOf(const CompileJob& job) { return {job.module, job.target, job.options.features}; }

void linkLibraries(const CompileJob& job, const amdgpu::Target& target) {
  const StageTimer timer(job.module.context().timings, "link libraries");
  const LinkOptions options{.constants = target.libraryConstants(), .leak = job.options.leak};
  std::vector<std::string> named = job.options.libraries;
  llvm::append_range(named, target.libraries);
  if (!named.empty()) linkDeviceLibraries(job.module, named, options);
  for (const std::string_view prefix : amdgpu::libraryPrefixes)
    if (const OpRef needed = firstDeclaration(job.module, prefix))
      return linkDeviceLibraries(job.module, findRocmLibraries(job.options.rocmPath, needed.location()), options);
}

void prepare(const CompileJob& job) {
  if (portable::platformOf(job.module) == ll::KernelPlatform::OpenCl)
    portable::lower(job.module, ll::KernelPlatform::Amd, targetOf(job).waveSize, job.target);
  else if (job.options.libraries.empty())
    portable::lowerBuiltIns(job.module, ll::KernelPlatform::Amd, targetOf(job).waveSize);
  const amdgpu::Target target = targetOf(job);
  amdgpu::prepare(job.module, target);
  linkLibraries(job, target);
  setMachine(job.module, target.machine);
  job.optimize({.target = {.layout = ll::DataLayout::of(job.module)}});
  // Only now, since code may ask what it runs on and leave out what the chip lacks.
  amdgpu::checkIntrinsics(job.module, target);
}

std::string generate(const CompileJob& job) {
  const auto generateFor = [](const CompileJob& asked) {
    const bool isGfx11 = asked.target.starts_with("gfx11");
    return asked.generateWithLlvm(targetOf(asked).machine,
                                  {.passes = amdgpu::passesFor(asked.options.level),
                                   .afterPasses = isGfx11 ? amdgpu::keepTrapsFromEndingBlocks : nullptr,
                                   .isWholeProgram = asked.output == OutputKind::Hsaco,
                                   .otherCpus = amdgpu::typicalChips});
  };
  std::string code = generateFor(job);
  if (job.options.measure)
    job.kernels =
        amdgpu::usageOf(job.output != OutputKind::Asm
                            ? code
                            : generateFor({job.module, job.target, OutputKind::Obj, job.options, job.kernels}));
  if (job.output != OutputKind::Hsaco) return code;
  const StageTimer timer(job.module.context().timings, "lld");
  return linkSharedObject(code, job.module.location());
}

} // namespace

constinit const BackEnd amdBackEnd{amdgpu::chips, outputs, prepare, generate, {}, ll::KernelPlatform::Amd};

} // namespace skerry
