// Works round a fault of LLVM 22's for gfx11, where a trap becomes several blocks at the end of its function. If the
// trap ended a block without successors, the back end goes on from those, and never expands the pseudo-instructions
// of the blocks between. It then aborts on an object, and leaves them out of assembly in silence.
#include "llvm_bridge/amdgpu/amdgpu.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

namespace skerry::amdgpu {

void keepTrapsFromEndingBlocks(llvm::Module& module) {
  llvm::IRBuilder<> builder(module.getContext());
  llvm::InlineAsm* nothing =
      llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false), "", "", /*hasSideEffects=*/true);
  for (const llvm::Intrinsic::ID kind : {llvm::Intrinsic::trap, llvm::Intrinsic::ubsantrap})
    if (llvm::Function* trap = llvm::Intrinsic::getDeclarationIfExists(&module, kind))
      for (llvm::User* call : trap->users()) {
        builder.SetInsertPoint(llvm::cast<llvm::Instruction>(call)->getNextNode());
        builder.CreateCall(nothing);
      }
}

} // namespace skerry::amdgpu
