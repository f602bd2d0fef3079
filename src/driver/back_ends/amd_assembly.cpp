#include "driver/back_ends/amd_assembly.h"

#include "driver/input.h"
#include "llvm_bridge/amdgpu/amdgpu.h"

#include <llvm/ADT/StringExtras.h>

namespace skerry {
namespace {

/// The text from its `.amdgcn_target`, if only comments and other directives come before that.
llvm::StringRef fromTargetDirective(llvm::StringRef text) {
  for (text = text.ltrim(); !text.starts_with(".amdgcn_target"); text = text.ltrim()) {
    if (text.starts_with("/*"))
      text = text.split("*/").second;
    else if (text.starts_with(";") || text.starts_with("//") || text.starts_with("# ") || text.starts_with("."))
      text = text.split('\n').second;
    else
      return {};
  }
  return text;
}

} // namespace

bool isAmdAssembly(const Source& source) {
  return hasExtension(source.name(), ".s") || !fromTargetDirective(source.text()).empty();
}

Compiled assembleForAmd(Context& context, Source given, const CompileOptions& options) {
  const Source& source = context.addSource(std::move(given));
  const llvm::StringRef directive = fromTargetDirective(source.text());
  if (directive.empty())
    failInFile(source.name(), "only AMD's assembly is an input, and it starts with .amdgcn_target");
  const Location start{source.originAt(directive.data())};
  // Such as "amdgcn-amd-amdhsa--gfx942:xnack+".
  const auto [chip, modes] = directive.split("--").second.split('"').first.split(':');
  if (!llvm::is_contained(amdgpu::chips(), std::string_view(chip))) fail(start, "this names no chip that Skerry knows");
  if (!options.target.empty() && options.target != chip)
    fail(start, "this is for {}, not {}", chip.str(), options.target);
  const OutputKind kind = options.output == OutputKind::Default ? OutputKind::Hsaco : options.output;
  if (kind != OutputKind::Hsaco && kind != OutputKind::Obj) fail(start, "assembly can only become hsaco or obj");

  Machine machine{"amdgcn-amd-amdhsa", chip.str()};
  for (const llvm::StringRef mode : llvm::split(modes, ':'))
    if (!mode.empty()) machine.addFeatures(mode.back() + mode.drop_back().str(), start);
  if (source.text().find(".amdhsa_wavefront_size32 0") != std::string_view::npos)
    machine.addFeatures("+wavefrontsize64");
  std::string code = assemble(source, machine);
  std::vector<KernelUsage> kernels = options.measure ? amdgpu::usageOf(code) : std::vector<KernelUsage>();
  return {kind == OutputKind::Hsaco ? linkSharedObject(code, start) : std::move(code), chip.str(), kind,
          std::move(kernels)};
}

} // namespace skerry
