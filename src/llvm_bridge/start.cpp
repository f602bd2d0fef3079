#include "llvm_bridge/start.h"

#include <llvm/Support/TargetSelect.h>

#include <mutex>
#include <span>

using Constructor = void (*)();

// Defined by the linker script. Each list ends where the next starts.
extern "C" const Constructor skerryAnalysisConstructors[], skerryBackEndConstructors[], skerryConstructorsEnd[];

/// Stands for the targets that LLD registers, but that are not linked in.
extern "C" void skerryOmitted() {}

namespace skerry {
namespace {

void construct(std::span<const Constructor> constructors) {
  for (const Constructor constructor : constructors) constructor();
}

void startBackEnds() {
  construct({skerryBackEndConstructors, skerryConstructorsEnd});
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
}

} // namespace

void startLlvm(LlvmPart part) {
  static std::once_flag analyses, backEnds;
  std::call_once(analyses, [] { construct({skerryAnalysisConstructors, skerryBackEndConstructors}); });
  if (part == LlvmPart::BackEnds) std::call_once(backEnds, startBackEnds);
}

} // namespace skerry
