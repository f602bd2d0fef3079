// Owns an LLVM context and the modules in it.
#pragma once

#include "ir/location.h"

namespace llvm {
class LLVMContext;
}

namespace skerry {

class LlvmArena {
public:
  /// `leak` is for a process that ends soon.
  explicit LlvmArena(bool leak);
  ~LlvmArena();
  LlvmArena(const LlvmArena&) = delete;
  LlvmArena& operator=(const LlvmArena&) = delete;

  llvm::LLVMContext& context() const { return *llvmContext; }
  /// As `runGuarded`. After a crash the arena is never freed, since LLVM may have stopped anywhere.
  void run(Location location, std::string_view failure, function_ref<void()> work);

private:
  llvm::LLVMContext* llvmContext;
  bool leak;
  unsigned unfinishedRuns = 0;
};

} // namespace skerry
