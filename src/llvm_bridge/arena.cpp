#include "llvm_bridge/arena.h"

#include "llvm_bridge/guard.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/LLVMContext.h>

namespace skerry {

LlvmArena::LlvmArena(bool leak) : llvmContext(new llvm::LLVMContext), leak(leak) {
  // Without a handler, LLVM prints its warnings and exits on its errors.
  llvmContext->setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
}

LlvmArena::~LlvmArena() {
  if (!leak && unfinishedRuns == 0) delete llvmContext;
}

void LlvmArena::run(Location location, std::string_view failure, function_ref<void()> work) {
  ++unfinishedRuns;
  runGuarded(location, failure, [&] {
    const llvm::scope_exit finish([&] { --unfinishedRuns; }); // An Error runs this, and a crash jumps past it.
    work();
  });
}

} // namespace skerry
