// The pipeline for the Radeon HD 2000 to 6000.
#include "targets/r600/r600.h"

#include "driver/back_ends/back_end.h"
#include "driver/toolkits/libclc.h"
#include "llvm_bridge/device_library.h"
#include "support/timing.h"
#include "targets/r600/isa/listing.h"

namespace skerry {
namespace {

constexpr OutputKind outputs[] = {OutputKind::Obj, OutputKind::Asm, OutputKind::Llvm, OutputKind::Bitcode,
                                  OutputKind::Mlir};

std::vector<std::string_view> targets() {
  std::vector<std::string_view> names;
  for (const r600::Chip& chip : r600::chips()) names.push_back(chip.name);
  return names;
}

void linkLibraries(const CompileJob& job, const r600::Chip& chip) {
  const LinkOptions options{.willInlineAll = true, .leak = job.options.leak};
  if (const OpRef needed = firstDeclaration(job.module, "_Z"); needed && chip.hasCompute())
    linkDeviceLibraries(job.module, {findLibclc(format("{}-r600--.bc", chip.name), needed.location())}, options);
}

void prepare(const CompileJob& job) {
  const r600::Chip& chip = *r600::chipNamed(job.target);
  ll::refuseForeignKernels(job.module, ll::KernelPlatform::Amd, job.target);
  const TargetFacts facts = r600::factsOf(job.module);
  if (!job.options.libraries.empty())
    linkDeviceLibraries(job.module, job.options.libraries, {.leak = job.options.leak});
  {
    const StageTimer timer(job.module.context().timings, "built-ins");
    r600::prepare(job.module, chip, facts);
  }
  linkLibraries(job, chip);
  r600::finishLinking(job.module);
  // Without the cheap clean-ups, every local variable would take a register of its own for good.
  job.optimize({.target = facts, .legalize = [&](FunctionState& function) { r600::legalizeEarly(function, chip); }}, 1);
}

std::string generate(const CompileJob& job) {
  r600::Output output =
      r600::emit(job.module, *r600::chipNamed(job.target), r600::factsOf(job.module),
                 [&](std::string_view pass, function_ref<std::string()> print) { job.showAfter(pass, print); });
  if (job.options.measure) job.kernels = std::move(output.usage);
  if (job.output == OutputKind::Obj) return std::move(output.object);
  return r600::isa::listing(r600::isa::readObject(job.target, output.object));
}

} // namespace

constinit const BackEnd r600BackEnd{targets, outputs, prepare, generate, {"r600", r600::defaultDataLayout}};

} // namespace skerry
