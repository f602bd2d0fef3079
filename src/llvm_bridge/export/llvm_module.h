// Export for the back ends that go on with LLVM's module.
#pragma once

#include "llvm_bridge/export.h"

namespace llvm {
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

namespace skerry {

/// The last instruction that each op made, in order.
using InstructionOrigins = std::vector<std::pair<const llvm::Instruction*, Location>>;

/// The module has passed LLVM's verifier, and belongs to `llvmContext` until someone deletes it. After an Error that
/// context must be leaked (see llvm_bridge/guard.h).
llvm::Module& buildLlvmModule(OpRef module, llvm::LLVMContext& llvmContext, InstructionOrigins& origins);

} // namespace skerry
