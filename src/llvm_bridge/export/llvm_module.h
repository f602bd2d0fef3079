// Export for the back ends that go on with LLVM's module.
#pragma once

#include "llvm_bridge/export.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace skerry {

/// The module has passed LLVM's verifier, and belongs to `llvmContext` until someone deletes it. After an Error that
/// context must be leaked (see llvm_bridge/guard.h).
llvm::Module& buildLlvmModule(OpRef module, llvm::LLVMContext& llvmContext, const TargetDefaults& defaults = {});

} // namespace skerry
