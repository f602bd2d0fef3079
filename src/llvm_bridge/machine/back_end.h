// One run of LLVM's passes and back end, and what to do when it fails.
#pragma once

#include "ir/diagnostics.h"
#include "llvm_bridge/arena.h"
#include "llvm_bridge/machine/machine.h"

namespace llvm {
class GlobalValue;
class TargetMachine;
} // namespace llvm

namespace skerry {

/// That of its symbol in `module`, or else the module's own.
Location locationOf(const llvm::GlobalValue& global, OpRef module);

std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Machine& machine, unsigned level, Location user);

/// Runs the passes and the back end on `llvmModule`, whose symbols are those of `module`, and throws LLVM's first
/// error.
std::string runBackEnd(LlvmArena& arena, llvm::Module& llvmModule, OpRef module, const Machine& machine,
                       const CodeOptions& options);

/// Throws at the first op of `module` that the back end fails on even alone; returns if there is none.
void blameOneOp(OpRef module, const Machine& machine, const CodeOptions& options);
/// Throws the error again at the function that it names, if it names one.
void blameFunction(OpRef module, const Error& error);

} // namespace skerry
