// Export for the back ends that go on with LLVM's module.
#pragma once

#include "llvm_bridge/arena.h"
#include "llvm_bridge/export.h"

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace skerry {

/// The last instruction that each op made, in order.
using InstructionOrigins = std::vector<std::pair<const llvm::Instruction*, Location>>;

/// The module has passed LLVM's verifier, and belongs to the arena.
llvm::Module& buildLlvmModule(OpRef module, LlvmArena& arena, InstructionOrigins& origins);

} // namespace skerry
