#include "llvm_bridge/start.h"

#include <mutex>
#include <span>

/// Stands for the targets that LLD registers, but that are not linked in.
extern "C" void skerryOmitted() {}

namespace skerry {

void startLlvmAnalyses() {
  static std::once_flag started;
  std::call_once(started, [] {
    for (const Constructor constructor : std::span(skerryAnalysisConstructors, skerryBackEndConstructors))
      constructor();
  });
}

} // namespace skerry
