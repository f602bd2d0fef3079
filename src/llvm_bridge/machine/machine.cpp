// Fits a module to a machine, before LLVM is involved.
#include "llvm_bridge/machine/machine.h"

#include "dialects/llvm/attributes.ops.h"
#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/instructions.ops.h"
#include "dialects/llvm/kernels.h"
#include "dialects/llvm/named_intrinsics.h"
#include "ir/diagnostics.h"
#include "ir/walk.h"
#include "llvm_bridge/intrinsics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>

namespace skerry {
namespace {

/// The second word of the names of an architecture's own intrinsics.
constexpr std::string_view intrinsicFamilies[] = {"aarch64", "amdgcn", "arm", "nvvm", "ppc",
                                                  "r600",    "riscv",  "spv", "wasm", "x86"};

/// Empty for an op that is not tied to an architecture.
std::string_view familyOf(OpRef op) {
  switch (dialectOf(op.opcode())) {
  case Dialect::nvvm: return "nvvm";
  case Dialect::rocdl: return "amdgcn";
  case Dialect::vcix: return "riscv";
  default: break;
  }
  const std::string_view word = llvm::StringRef(intrinsicNameOf(op)).split('.').second.split('.').first;
  return !word.empty() && llvm::is_contained(intrinsicFamilies, word) ? word : "";
}

void refuseOtherArchitectures(OpRef module, const Machine& machine, const llvm::Triple& triple) {
  const std::string_view ours = llvm::Triple::getArchTypePrefix(triple.getArch());
  walk(module, [&](OpRef op) {
    if (const std::string_view family = familyOf(op); !family.empty() && family != ours)
      fail(op, "is for {}, so it cannot be compiled for {}", family, triple.isAMDGCN() ? machine.cpu : machine.triple);
  });
  ll::refuseForeignKernels(module, triple.isAMDGCN() ? ll::KernelPlatform::Amd : ll::KernelPlatform::None,
                           machine.triple);
  const Attr stated = module.attr("llvm.target_triple");
  if (!stated.is(kind::String) || stated.bytes().empty()) return;
  if (llvm::Triple(std::string(stated.bytes())).getArch() != triple.getArch())
    fail(module, "was made for {}, so it cannot be compiled for {}", stated.bytes(), machine.triple);
}

/// A function keeps the features that it has, unless they are another chip's.
void setCpu(ll::FuncOp function, const Machine& machine, bool isGpu) {
  Context& context = function.context();
  const Attr cpu = stringAttr(context, machine.cpu);
  SmallVector<Attr> features;
  if (const auto own = function.targetFeatures().as<ll::TargetFeaturesAttr>();
      own && (!isGpu || function.targetCpu() == cpu))
    llvm::append_range(features, own.features().children());
  for (const std::string& feature : machine.features)
    if (const Attr name = stringAttr(context, feature); features.empty() || features.back() != name)
      features.push_back(name);
  function.setTargetCpu(cpu);
  function.setTargetFeatures(features.empty() ? Attr()
                                              : ll::TargetFeaturesAttr::get(context, arrayAttr(context, features)));
}

} // namespace

void Machine::addFeatures(std::string_view list, Location user) {
  for (const llvm::StringRef word : llvm::split(list, ',')) {
    if (word.empty()) continue;
    if (word[0] != '+' && word[0] != '-') fail(user, "the feature '{}' must start with + or -", std::string_view(word));
    std::erase_if(features, [&](llvm::StringRef earlier) { return earlier.drop_front() == word.drop_front(); });
    features.push_back(word.str());
  }
}

std::string_view intrinsicNameOf(OpRef op) {
  if (const Attr name = ll::intrinsicName(op)) return name.bytes();
  const IntrinsicVariant* variant = dialectOf(op.opcode()) == Dialect::rocdl ? variantFor(op) : nullptr;
  return variant ? variant->name : "";
}

void setMachine(OpRef module, const Machine& machine) {
  const llvm::Triple triple(machine.triple);
  refuseOtherArchitectures(module, machine, triple);
  module.setAttr("llvm.target_triple", stringAttr(module.context(), machine.triple));
  module.setAttr("llvm.data_layout", stringAttr(module.context(), triple.computeDataLayout(machine.abi)));
  forEachOp(module.region(), [&](OpRef op) {
    if (op.is(ll::Func) && !op.region().empty()) setCpu(ll::FuncOp(op), machine, triple.isAMDGCN());
  });
}

} // namespace skerry
