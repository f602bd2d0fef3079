// The pipeline for Vulkan and OpenCL.
#include "targets/spirv/spirv.h"

#include "dialects/spirv/structure.ops.h"
#include "driver/back_ends/back_end.h"
#include "driver/toolkits/libclc.h"
#include "driver/toolkits/spirv_val.h"
#include "ir/verifier.h"
#include "llvm_bridge/device_library.h"
#include "passes/spirv/passes.h"
#include "spirv_binary/binary.h"
#include "support/timing.h"
#include "text/parse.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

using spirv::Api;
using spirv::Version;

constexpr OutputKind outputs[] = {OutputKind::Spv, OutputKind::Json, OutputKind::Mlir};

constexpr spirv::Extension reconvergence = spirv::Extension::SPV_KHR_maximal_reconvergence;

struct NamedTarget {
  std::string_view name;
  Api api;
  /// What kernels are compiled to, and the most that a module of the spirv dialect may have.
  Version version, latest = version;
};

constexpr NamedTarget namedTargets[] = {
    {"vulkan", Api::Vulkan, Version::v1_5, Version::v1_6},
    {"vulkan1.0", Api::Vulkan, Version::v1_0},
    {"vulkan1.1", Api::Vulkan, Version::v1_3},
    {"vulkan1.2", Api::Vulkan, Version::v1_5},
    {"vulkan1.3", Api::Vulkan, Version::v1_6},
    {"vulkan1.4", Api::Vulkan, Version::v1_6},
    {"opencl", Api::OpenCl, Version::v1_3, Version::v1_6},
};

std::vector<std::string_view> targets() {
  std::vector<std::string_view> names;
  for (const NamedTarget& target : namedTargets) names.push_back(target.name);
  return names;
}

const NamedTarget& targetOf(const CompileJob& job) {
  return *llvm::find_if(namedTargets, [&](const NamedTarget& target) { return target.name == job.target; });
}

/// From the option, or else from the module.
std::optional<spirv::Features> limitsOf(const CompileJob& job, OpRef module) {
  const std::string& text = job.options.targetEnv;
  const Attr given = text.empty() ? spirv::findTargetEnv(module) : parseAttribute(job.module.context(), text);
  if (!given) return std::nullopt;
  if (!given.is(spirv::Vce) && !given.is(spirv::TargetEnv))
    fail(Location(), "--target-env takes a #spirv.vce or a #spirv.target_env, not {}", given);
  return spirv::Features(given);
}

void addFeatures(spirv::Options& options, llvm::StringRef features) {
  using enum spirv::Capability;
  constexpr spirv::Capability choices[] = {DenormPreserve, FloatControls2, FMAKHR, AtomicFloat32AddEXT,
                                           AtomicFloat64AddEXT};
  SmallVector<std::string> names;
  for (const spirv::Capability choice : choices) names.push_back(format("+{}", choice));
  names.push_back(format("+{}", reconvergence));
  while (!features.empty()) {
    const auto [feature, rest] = features.split(',');
    const size_t found = llvm::find(names, feature) - names.begin();
    if (found == names.size())
      fail(Location(), "unknown feature '{}'; SPIR-V has {}", feature.str(), llvm::join(names, ", "));
    if (found < std::size(choices))
      options.offered.push_back(choices[found]);
    else
      options.offersReconvergence = true;
    features = rest;
  }
}

spirv::Options optionsOf(const CompileJob& job) {
  const NamedTarget& target = targetOf(job);
  spirv::Options options{target.api, target.version, limitsOf(job, job.module)};
  if (options.limits) {
    options.version = options.limits->version = std::min(options.limits->version, target.latest);
    options.offersReconvergence = options.limits->has(reconvergence);
  } else if (target.name == "vulkan1.4") {
    options.offered.push_back(spirv::Capability::FloatControls2);
  }
  if (!job.options.features.empty()) addFeatures(options, job.options.features);
  return options;
}

/// This build of libclc uses nothing of NVIDIA's but the numbers of the address spaces.
void linkMath(const CompileJob& job, OpRef user) {
  const auto isProvided = [](std::string_view symbol) { return !spirv::isLibraryMath(symbol); };
  linkDeviceLibraries(job.module, {findLibclc("nvptx64--.bc", user.location())},
                      {.isProvided = isProvided, .willInlineAll = true, .leak = job.options.leak});
}

void prepare(const CompileJob& job) {
  if (const OpRef given = spirv::findModule(job.module)) {
    if (!spirv::SpirvModuleOp(given).vceTriple() && spirv::findTargetEnv(given)) spirv::updateVce(given);
    return;
  }
  if (!job.options.libraries.empty())
    linkDeviceLibraries(job.module, job.options.libraries, {.leak = job.options.leak});
  std::vector<KernelUsage> usage;
  const OpRef made = spirv::compileKernels(
      job.module, optionsOf(job),
      {[&](OpRef user) { linkMath(job, user); }, [&](PipelineOptions facts) { job.optimize(std::move(facts)); }},
      usage);
  if (job.options.measure) job.kernels = std::move(usage);
  verify(made); // A driver may do anything with a module that is not valid.
}

std::string writeChecked(const CompileJob& job, OpRef module) {
  const NamedTarget& target = targetOf(job);
  const spirv::Environment environment{target.api == Api::Vulkan ? spirv::ClientAPI::Vulkan : spirv::ClientAPI::OpenCL,
                                       target.latest, limitsOf(job, module)};
  const StageTimer timer(module.context().timings, "write SPIR-V");
  spirv::checkModule(module, environment);
  using Lines = spirv::WriteOptions::Lines;
  // The translator that most drivers of OpenCL use refuses OpNoLine.
  const bool hasLines = job.options.lineInfo && target.api == Api::Vulkan;
  std::string binary = spirv::writeBinary(module, {hasLines ? Lines::Given : Lines::None});
  if (job.options.validate) validateSpirv(binary, environment, job.options.toolSeconds, module.location());
  return binary;
}

std::string generate(const CompileJob& job) {
  const OpRef module = spirv::findModule(job.module);
  std::string binary = writeChecked(job, module);
  if (job.output == OutputKind::Spv) return binary;
  const std::optional<spirv::Interface> interface = spirv::readInterface(binary);
  if (!interface) fail(module, "was not compiled from kernels by Skerry, so it has no description of them");
  return toJson(*interface, true) + '\n';
}

} // namespace

constinit const BackEnd spirvBackEnd{targets, outputs, prepare, generate, {}, ll::KernelPlatform::OpenCl};

} // namespace skerry
