// The pipeline for NVIDIA's chips.
#include "dialects/llvm/kernels.h"
#include "dialects/nvvm/target.ops.h"
#include "driver/back_ends/back_end.h"
#include "driver/toolkits/ptxas.h"
#include "llvm_bridge/device_library.h"
#include "passes/common/state.h"
#include "portable/portable.h"
#include "ptx_reader/inline_ptx.h"
#include "support/timing.h"
#include "targets/ptx/ptx.h"

namespace skerry {
namespace {

constexpr OutputKind outputs[] = {OutputKind::Ptx,  OutputKind::Cubin,   OutputKind::Fatbin, OutputKind::Asm,
                                  OutputKind::Llvm, OutputKind::Bitcode, OutputKind::Mlir};

std::vector<std::string_view> targets() {
  std::vector<std::string_view> names;
  for (unsigned i = 0; i < static_cast<unsigned>(nvvm::Chip::Count); ++i) names.push_back(toString(nvvm::Chip(i)));
  return names;
}

nvvm::Chip chipOf(const CompileJob& job) { return nvvm::findChip(job.target).value_or(nvvm::Chip::sm_50); }

/// The module's #nvvm.target for the job's chip, or else its first; null if it has none.
nvvm::TargetAttr targetAttrOf(const CompileJob& job) {
  const Attr all = job.module.attr("targets");
  Attr found;
  for (const Attr target : all.is(kind::Array) ? all.children() : ArrayRef<Attr>())
    if (const auto own = target.as<nvvm::TargetAttr>(); own && (!found || own.chip().bytes() == job.target))
      found = own;
  return nvvm::TargetAttr(found);
}

LinkOptions linkOptions(const CompileJob& job) {
  return {.reflection = nvvmReflection(job.module, nvvm::chipNumber(chipOf(job))), .leak = job.options.leak};
}

void linkNamedLibraries(const CompileJob& job) {
  std::vector<std::string> files = job.options.libraries;
  if (const nvvm::TargetAttr target = targetAttrOf(job); target && target.link())
    for (const Attr file : target.link().children()) files.emplace_back(file.bytes());
  if (!files.empty()) linkDeviceLibraries(job.module, files, linkOptions(job));
}

void linkLibdevice(const CompileJob& job) {
  const LinkOptions options = linkOptions(job);
  resolveReflection(job.module, options);
  if (const OpRef needed = firstDeclaration(job.module, "__nv_"))
    linkDeviceLibraries(job.module, {findLibdevice(job.options.cuda, needed.location())}, options);
}

/// `--features +ptx87` asks for at least that version.
nvvm::PtxVersion lowestVersion(const CompileJob& job) {
  llvm::StringRef text = job.options.features;
  nvvm::PtxVersion version = 0;
  if (!text.empty() && (!text.consume_front("+ptx") || text.getAsInteger(10, version) || version > 99))
    fail(Location(), "the only feature of NVIDIA's chips is a PTX version, such as +ptx87, not '{}'",
         job.options.features);
  return version;
}

ptx::Options emitterOptions(const CompileJob& job) {
  return {.chip = chipOf(job),
          .lowestVersion = lowestVersion(job),
          .contractEverywhere = job.options.contractEverywhere,
          .lineInfo = job.options.lineInfo};
}

void prepare(const CompileJob& job) {
  if (portable::platformOf(job.module) == ll::KernelPlatform::OpenCl)
    portable::lower(job.module, ll::KernelPlatform::Nvidia, 32, job.target);
  else if (job.options.libraries.empty())
    portable::lowerBuiltIns(job.module, ll::KernelPlatform::Nvidia, 32);
  ll::refuseForeignKernels(job.module, ll::KernelPlatform::Nvidia, job.target);
  linkNamedLibraries(job);
  ptx::checkInlinePtx(job.module);
  ptx::prepare(job.module);
  linkLibdevice(job);
  const auto legalize = [&](FunctionState& function) {
    if (ptx::legalizeEarly(function.op, emitterOptions(job), function.layout)) function.controlFlowChanged();
  };
  job.optimize({.target = {.layout = ll::DataLayout::of(job.module, ptx::defaultDataLayout), .isFollowedByPtxas = true},
                .legalize = legalize});
}

std::string generate(const CompileJob& job) {
  const CompileOptions& options = job.options;
  ptx::Assembly assembly = ptx::emit(job.module, emitterOptions(job));
  const bool isBinary = job.output == OutputKind::Cubin || job.output == OutputKind::Fatbin;
  if (!isBinary && !options.measure) return std::move(assembly.text);
  const StageTimer timer(job.module.context().timings, "ptxas");
  std::string binary = assemblePtx(findPtxas(options.cuda, job.module.location()), assembly.text,
                                   {options.level, options.ptxasFlags, job.output == OutputKind::Fatbin,
                                    options.measure ? &job.kernels : nullptr, options.toolSeconds},
                                   job.module);
  return std::move(isBinary ? binary : assembly.text);
}

} // namespace

constinit const BackEnd nvidiaBackEnd{
    targets, outputs, prepare, generate, {"nvptx64-nvidia-cuda", ptx::defaultDataLayout}, ll::KernelPlatform::Nvidia};

} // namespace skerry
