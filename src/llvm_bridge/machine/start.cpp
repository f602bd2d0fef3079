#include "llvm_bridge/start.h"

#include <llvm/Support/TargetSelect.h>

#include <mutex>
#include <span>

namespace skerry {

void startLlvmBackEnds() {
  static std::once_flag started;
  std::call_once(started, [] {
    startLlvmAnalyses();
    for (const Constructor constructor : std::span(skerryBackEndConstructors, skerryConstructorsEnd)) constructor();
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
}

} // namespace skerry
