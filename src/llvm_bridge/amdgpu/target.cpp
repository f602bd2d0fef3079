// Settles the features, wave size and library options of a compilation.
#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/symbols.h"
#include "dialects/rocdl/target.ops.h"
#include "ir/diagnostics.h"
#include "ir/walk.h"
#include "llvm_bridge/amdgpu/amdgpu.h"

#include <llvm/TargetParser/TargetParser.h>

namespace skerry::amdgpu {
namespace {

/// The first #rocdl.target for the chip, or else the first of all; null if there is none.
rocdl::TargetAttr targetAttribute(OpRef module, std::string_view chip) {
  rocdl::TargetAttr found{Attr()};
  if (const Attr targets = module.attr("targets"); targets.is(kind::Array))
    for (const Attr attr : targets.children()) {
      const auto target = attr.as<rocdl::TargetAttr>();
      if (target && target.chip() && target.chip().bytes() == chip) return target;
      if (!found) found = target;
    }
  return found;
}

/// 0 if the features do not say.
unsigned waveSizeIn(const Machine& machine) {
  for (const std::string_view feature : llvm::reverse(machine.features)) {
    if (feature == "+wavefrontsize32" || feature == "-wavefrontsize64") return 32;
    if (feature == "+wavefrontsize64" || feature == "-wavefrontsize32") return 64;
  }
  return 0;
}

/// What the front end assumed when it wrote the code; 0 if it does not say.
unsigned assumedWaveSize(OpRef module) {
  if (const Attr lanes = module.attr("ttg.threads-per-warp"); lanes.is(kind::Integer))
    return static_cast<unsigned>(lanes.value());
  unsigned size = 0;
  forEachOp(module.region(), [&](OpRef op) {
    if (const Attr required = op.attr("intel_reqd_sub_group_size"); required.is(kind::Integer) && size == 0)
      size = static_cast<unsigned>(required.value());
    const auto features = (op.is(ll::Func) ? ll::FuncOp(op).targetFeatures() : Attr()).as<ll::TargetFeaturesAttr>();
    if (!features || size != 0) return;
    for (const Attr feature : features.features().children())
      if (llvm::StringRef name = feature.bytes(); name.consume_front("+wavefrontsize")) name.getAsInteger(10, size);
  });
  return size;
}

} // namespace

std::vector<std::string_view> chips() {
  SmallVector<llvm::StringRef, 80> all;
  llvm::AMDGPU::fillValidArchListAMDGCN(all);
  std::vector<std::string_view> names;
  for (const llvm::StringRef name : all)
    if ((name.starts_with("gfx9") || name.starts_with("gfx1")) && !name.ends_with("generic")) names.push_back(name);
  return names;
}

bool isLibraryName(std::string_view name) {
  return llvm::any_of(libraryPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

Target::Target(OpRef module, std::string_view chip, std::string_view features)
    : machine{"amdgcn-amd-amdhsa", std::string(chip)} {
  // With halves of registers, LLVM 22 loses a 16-bit value that it makes the first lane of four.
  if (chip.starts_with("gfx11")) machine.addFeatures("-real-true16");
  readTargetAttribute(module);
  const Attr version = ll::moduleFlag(module, abiFlagName);
  hasAbiFlag = version.is(kind::Integer);
  if (hasAbiFlag) abi = static_cast<unsigned>(version.value());
  if (abi != 400 && abi != 500 && abi != 600) fail(module, "needs the code object version 400, 500 or 600");
  machine.addFeatures(features);
  chooseWaveSize(module);
}

void Target::readTargetAttribute(OpRef module) {
  const rocdl::TargetAttr target = targetAttribute(module, machine.cpu);
  if (!target) return;
  flags = target.flags();
  if (hasFlag("wave64")) machine.addFeatures("+wavefrontsize64");
  if (hasFlag("no_wave64")) machine.addFeatures("+wavefrontsize32");
  if (target.features()) machine.addFeatures(target.features().bytes(), module.location());
  if (target.abi() && llvm::StringRef(target.abi().bytes()).getAsInteger(10, abi)) abi = 0;
  if (target.link())
    for (const Attr path : target.link().children()) libraries.emplace_back(path.bytes());
}

void Target::chooseWaveSize(OpRef module) {
  const bool has32 = machine.cpu.starts_with("gfx1"), has64 = !machine.cpu.starts_with("gfx125");
  const unsigned asked = waveSizeIn(machine), assumed = assumedWaveSize(module);
  if (asked != 0 && assumed != 0 && asked != assumed)
    fail(module, "was written for waves of {}, but the features ask for {}", assumed, asked);
  waveSize = asked != 0 ? asked : assumed != 0 ? assumed : has32 ? 32 : 64;
  if (!(waveSize == 32 && has32) && !(waveSize == 64 && has64))
    fail(module, "needs waves of {}, which {} does not have; gfx1100 has 32 and 64", waveSize, machine.cpu);
  std::erase_if(machine.features,
                [](std::string_view feature) { return feature.substr(1).starts_with("wavefrontsize"); });
  if (has32 && has64) machine.addFeatures(format("+wavefrontsize{}", waveSize));
}

std::vector<NamedInteger> Target::libraryConstants() const {
  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(machine.cpu);
  const bool isFast = hasFlag("fast");
  return {{"__oclc_ISA_version", version.Major * 1000 + version.Minor * 100 + version.Stepping},
          {"__oclc_ABI_version", abi},
          {"__oclc_wavefrontsize64", waveSize == 64},
          {"__oclc_wavefrontsize_log2", llvm::Log2_32(waveSize)},
          {"__oclc_daz_opt", hasFlag("daz")},
          {"__oclc_finite_only_opt", isFast || hasFlag("finite_only")},
          {"__oclc_unsafe_math_opt", isFast || hasFlag("unsafe_math")},
          {"__oclc_correctly_rounded_sqrt32", !isFast && !hasFlag("unsafe_sqrt")}};
}

std::string passesFor(unsigned level) {
  // The attributor finds the inputs that a kernel does not use, and so frees their registers. A loop that tests at its
  // top keeps two copies of a matrix product's accumulators.
  constexpr std::string_view byLevel[] = {
      "", "amdgpu-attributor",
      "function(loop(loop-rotate),simplifycfg,instcombine<no-verify-fixpoint>,early-cse),amdgpu-attributor",
      "default<O3>"};
  return std::string(byLevel[level]);
}

} // namespace skerry::amdgpu
