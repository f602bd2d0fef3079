// What the driver knows of each family of targets. compile.cpp has the list.
#pragma once

#include "dialects/llvm/kernels.h"
#include "driver/compile.h"
#include "llvm_bridge/export.h"
#include "llvm_bridge/machine/machine.h"
#include "passes/optimize.h"

namespace skerry {

/// One compilation, with all its defaults settled.
struct CompileJob {
  /// The builtin.module or gpu.module that holds the functions.
  OpRef module;
  std::string target;
  OutputKind output;
  const CompileOptions& options;
  /// `generate` fills this if the options say to measure.
  std::vector<KernelUsage>& kernels;
  mutable bool hasShownPass = false;

  /// Runs the optimiser with the user's level and hooks. `facts` has the target's part filled in.
  void optimize(PipelineOptions facts, unsigned lowestLevel = 0) const;
  /// Shows what `print` gives, if the user wants to see the function after this pass.
  void showAfter(std::string_view pass, function_ref<std::string()> print) const;
  /// The same for one of LLVM's back ends.
  std::string generateWithLlvm(const Machine& machine, CodeOptions code) const;
};

struct BackEnd {
  /// The names of its targets.
  std::vector<std::string_view> (*targets)();
  /// What it can write, the default first. `mlir` and `llvm` are the module after `prepare`.
  std::span<const OutputKind> outputs;
  /// Links libraries and optimises.
  void (*prepare)(const CompileJob&);
  std::string (*generate)(const CompileJob&);
  /// For `llvm` output.
  TargetDefaults llvmTarget = {};
  /// Whose kernels it takes. Another vendor's come to it as OpenCL's; with None, every module comes as it is.
  ll::KernelPlatform platform = ll::KernelPlatform::None;
};

extern const BackEnd nvidiaBackEnd, amdBackEnd, spirvBackEnd, r600BackEnd, cpuBackEnd;

} // namespace skerry
