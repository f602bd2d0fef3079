// From a verified module to code for a target: what `skerry compile` does.
#pragma once

#include "dialects/spirv/specializations.h"
#include "driver/toolkits/cuda_toolkit.h"
#include "ir/op_ref.h"
#include "support/kernel_usage.h"

#include <functional>

namespace skerry {

enum class OutputKind : uint8_t { Default, Ptx, Cubin, Hsaco, Spv, Obj, Asm, Llvm, Mlir, Bitcode, Fatbin, Dot, Json };

std::string_view toString(OutputKind kind);
/// With its dot.
std::string_view extensionOf(OutputKind kind);
/// Throws if there is no such kind.
OutputKind outputKindNamed(std::string_view name);
/// By its extension; Default for any other.
OutputKind outputKindOfFile(std::string_view path);

struct CompileOptions {
  /// Empty for the one that the module names.
  std::string target;
  /// The gpu.module to compile, where there are several.
  std::string gpuModule;
  /// For a SPIR-V module that is compiled for another target, or run.
  spirv::Specializations specializations;
  OutputKind output = OutputKind::Default;
  unsigned level = 2;
  bool contractEverywhere = false;
  /// Takes each `atomicrmw seq_cst` as `monotonic`.
  bool relaxAtomics = false;
  bool lineInfo = true;
  /// LLVM's, for the targets that go through it: "+wavefrontsize64,-xnack".
  std::string features;
  /// For SPIR-V: the text of a #spirv.vce or a #spirv.target_env, which the output stays within.
  std::string targetEnv;
  /// Whether spirv-val must accept the output too.
  bool validate = false;
  /// Bitcode files whose functions the module calls, beside those that its target attribute names.
  std::vector<std::string> libraries;
  CudaPaths cuda;
  std::vector<std::string> ptxasFlags;
  /// How long one run of ptxas or spirv-val may take.
  double toolSeconds = 900;
  /// Empty to search for it.
  std::string rocmPath;

  /// The IR after this pass, or after `all`, goes to `showIr`.
  std::string printAfter;
  std::function<void(std::string_view)> showIr;
  bool verifyEach = false;
  /// Whether to find what the kernels use, which for NVIDIA takes a run of ptxas.
  bool measure = false;
  /// The process ends soon, so what is slow to free is not freed.
  bool leak = false;
};

/// Throws if the options are wrong whatever the input: an unknown target, or an output that it does not have.
void checkOptions(const CompileOptions& options);

struct Compiled {
  /// Text or bytes.
  std::string code;
  std::string target;
  OutputKind kind = OutputKind::Default;
  /// Empty unless the options say to measure.
  std::vector<KernelUsage> kernels = {};
};

std::vector<std::string_view> allTargets();
std::vector<std::string_view> allOutputKinds();

/// The module is changed on the way.
Compiled compile(OpRef root, const CompileOptions& options);
/// From anything that `readModule` takes.
Compiled compileSource(Context& context, Source source, const CompileOptions& options);

} // namespace skerry
