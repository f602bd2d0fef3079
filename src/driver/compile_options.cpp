#include "driver/compile_options.h"

#include "support/suggest.h"

namespace skerry {
namespace {

using Text = const std::string&;

template <std::string CompileOptions::* member>
void setText(CompileOptions& options, Text value) {
  options.*member = value;
}
template <std::string CudaPaths::* member>
void setCudaPath(CompileOptions& options, Text value) {
  options.cuda.*member = value;
}
template <bool CompileOptions::* member>
void setFlag(CompileOptions& options, Text value) {
  options.*member = flagValue(value);
}

void setLevel(CompileOptions& options, Text value) {
  if (llvm::StringRef(value).getAsInteger(10, options.level) || options.level > 3)
    fail(Location(), "the levels are -O0 to -O3");
}

void setContraction(CompileOptions& options, Text mode) {
  if (mode != "fast" && mode != "on") fail(Location(), "--fp-contract is 'on' or 'fast'");
  options.contractEverywhere = mode == "fast";
}

void setToolTimeout(CompileOptions& options, Text value) {
  if (llvm::StringRef(value).getAsDouble(options.toolSeconds) || !(options.toolSeconds > 0))
    fail(Location(), "--tool-timeout takes a positive number of seconds, not '{}'", value);
}

void setSpecializations(CompileOptions& options, Text list) {
  spirv::addSpecializations(options.specializations, list);
}

constexpr CompileOption table[] = {
    {"target", "T",
     "sm_50 ... sm_121, gfx900 ... gfx1251, vulkan[1.x], opencl, an R600 chip, riscv64 or host; by default, the "
     "one that the module names",
     setText<&CompileOptions::target>},
    {"emit", "KIND", "ptx, cubin, fatbin, hsaco, spv, obj, asm, llvm, bitcode, mlir, dot or json; by default, from OUT",
     [](CompileOptions& options, Text name) { options.output = outputKindNamed(name); }},
    {"O", "N", "The optimisation level, 0 to 3; 2 by default", setLevel},
    {"fp-contract", "MODE", "on: fuse where the input's flags allow (the default); fast: everywhere", setContraction},
    {"relaxed-atomics", "", "Take each seq_cst atomicrmw as relaxed, which is all that CUDA's atomicAdd means",
     setFlag<&CompileOptions::relaxAtomics>},
    {"no-line-info", "", "Leave source lines out of the code",
     [](CompileOptions& options, Text value) { options.lineInfo = !flagValue(value); }},
    {"module", "NAME", "The gpu.module to compile, if there are several", setText<&CompileOptions::gpuModule>},
    {"spec", "ID=VALUE,...", "The values of a SPIR-V module's specialisation constants", setSpecializations},
    {"target-env", "ATTR", "The SPIR-V that may be used: #spirv.vce<v1.5, [Shader, ...], [SPV_...]>",
     setText<&CompileOptions::targetEnv>},
    {"validate", "", "Also have spirv-val check a SPIR-V binary", setFlag<&CompileOptions::validate>},
    {"reflect", "", "Write how to launch the SPIR-V kernels, as JSON, in place of them; the same as --emit json",
     [](CompileOptions& options, Text value) {
       options.output = flagValue(value) ? OutputKind::Json : options.output;
     }},
    {"link", "FILE", "A bitcode library whose functions the module calls; may be repeated",
     [](CompileOptions& options, Text file) { options.libraries.push_back(file); }},
    {"cuda-path", "FOLDER", "The CUDA toolkit, in place of searching for it", setCudaPath<&CudaPaths::toolkit>},
    {"libdevice", "FILE", "CUDA's libdevice, in place of searching for it", setCudaPath<&CudaPaths::libdevice>},
    {"ptxas", "FILE", "The ptxas that makes cubins, in place of searching for it", setCudaPath<&CudaPaths::ptxas>},
    {"tool-timeout", "SECONDS", "How long ptxas or spirv-val may take; 900 by default", setToolTimeout},
    {"rocm-path", "FOLDER", "ROCm, or its device libraries, in place of searching", setText<&CompileOptions::rocmPath>},
    {"features", "LIST", "LLVM's target features, +a,-b; for NVIDIA, +ptx87; for SPIR-V, +DenormPreserve",
     setText<&CompileOptions::features>},
    {"print-after", "PASS", "Print the IR on standard error after a pass, or `all`",
     setText<&CompileOptions::printAfter>},
    {"verify-each", "", "Verify the IR after each pass", setFlag<&CompileOptions::verifyEach>},
};

} // namespace

ArrayRef<CompileOption> compileOptions() { return table; }

const CompileOption& compileOption(std::string_view name) {
  SmallVector<std::string_view, std::size(table)> known;
  for (const CompileOption& option : table)
    if (known.emplace_back(option.name) == name) return option;
  fail(Location(), "unknown option '{}'{}", name, didYouMean(name, known));
}

void setCompileOption(CompileOptions& options, std::string_view name, const std::string& value) {
  compileOption(name).set(options, value);
}

bool flagValue(std::string_view text) {
  if (text != "true" && text != "false") fail(Location(), "a flag is 'true' or 'false', not '{}'", text);
  return text == "true";
}

} // namespace skerry
