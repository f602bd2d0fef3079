// Starts the parts of LLVM whose static constructors cmake/llvm.ld.in has taken out of the program's start-up.
#pragma once

namespace skerry {

/// Each includes those before it. LLVM's IR, with its readers, printer and verifier, needs no start.
enum class LlvmPart {
  Analyses, ///< With the constant folder and the bitcode writer.
  BackEnds  ///< With the passes and LLD.
};

/// Only the first call for a part does anything. Any thread may call it.
void startLlvm(LlvmPart part);

} // namespace skerry
