// Export for the back ends that go on with LLVM's module.
#pragma once

#include "ir/op_ref.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace skerry {

/// For a module that does not state them. The layout decides default alignments and how constants fold, so it must be
/// known before the first instruction is made.
struct TargetDefaults {
  std::string_view triple;
  std::string_view dataLayout;
};

/// The module has passed LLVM's verifier, and belongs to `llvmContext` until someone deletes it. After an Error that
/// context must be leaked (see llvm_bridge/guard.h).
llvm::Module& buildLlvmModule(OpRef module, llvm::LLVMContext& llvmContext, const TargetDefaults& defaults = {});

} // namespace skerry
