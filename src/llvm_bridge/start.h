// Starts the parts of LLVM whose static constructors cmake/llvm.ld.in has taken out of the program's start-up. LLVM's
// IR, with its readers, printer and verifier, needs no start. Only a first call does anything, and any thread may make
// it.
#pragma once

namespace skerry {

/// With the constant folder and the bitcode writer.
void startLlvmAnalyses();
/// With those, the passes and LLD.
void startLlvmBackEnds();

// Defined by the linker script. Each list ends where the next starts.
using Constructor = void (*)();
extern "C" const Constructor skerryAnalysisConstructors[], skerryBackEndConstructors[], skerryConstructorsEnd[];

} // namespace skerry
