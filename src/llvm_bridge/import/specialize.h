// Fixes the choices that a library function leaves to its user, before it is imported.
#pragma once

#include "llvm_bridge/device_library.h"

namespace llvm {
class Function;
}

namespace skerry::importing {

inline bool isReflection(std::string_view callee) {
  return callee == "__nvvm_reflect" || callee == "__nvvm_reflect_ocl" || callee == "llvm.nvvm.reflect";
}

inline const NamedInteger* findNamed(ArrayRef<NamedInteger> values, std::string_view name) {
  const NamedInteger* found = std::ranges::find(values, name, &NamedInteger::name);
  return found != values.end() ? found : nullptr;
}

/// Answers its calls of `__nvvm_reflect` and its loads of the options' constants, cuts off the arms of the branches
/// that those decide, and joins the blocks that remain.
void specialize(llvm::Function& function, const LinkOptions& options);

} // namespace skerry::importing
