// Links the functions that a module calls out of bitcode libraries: libdevice, ROCm's device libraries, libclc.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

struct NamedInteger {
  std::string name;
  int64_t value;
};

struct LinkOptions {
  /// The answers to `__nvvm_reflect`; any other question gets 0. See `nvvmReflection`.
  std::vector<NamedInteger> reflection;
  /// Integer variables that the libraries only declare, such as ROCm's `__oclc_ISA_version`.
  std::vector<NamedInteger> constants;
  /// Names the functions that stay declarations, because whoever runs the module has its own.
  bool (*isProvided)(std::string_view) = nullptr;
  /// Every call will be inlined, so how functions are called does not matter. That lets today's bitcode be read
  /// directly.
  bool willInlineAll = false;
  /// The process ends soon, so LLVM's copy of a library is not freed.
  bool leak = false;
};

/// The first function that `module` declares without a body and whose name starts with `prefix`; null if none.
OpRef firstDeclaration(OpRef module, std::string_view prefix);

/// What libdevice asks about the chip (90 for sm_90) and the floating-point mode, which the module's flags may set.
std::vector<NamedInteger> nvvmReflection(OpRef module, unsigned chip);

/// Replaces the module's own calls of `__nvvm_reflect` and `llvm.nvvm.reflect` with their answers.
void resolveReflection(OpRef module, const LinkOptions& options);

/// Gives each declaration in `module` (a builtin.module or gpu.module) that one of the files defines its body, with
/// internal linkage, and adds what those bodies need. Branches that the options decide lose their other arms.
void linkDeviceLibraries(OpRef module, ArrayRef<std::string> files, const LinkOptions& options);

} // namespace skerry
