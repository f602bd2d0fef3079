// LLVM IR and bitcode to the LLVM dialect.
#pragma once

#include "ir/op_ref.h"

namespace skerry {

struct ImportOptions {
  // mlir-translate's flags.
  bool emitExpensiveWarnings = false;
  bool dropCompositeTypeElements = false;
  bool preferUnregisteredIntrinsics = false;
  bool importStructsAsLiterals = false;
  bool convertDebugRecordsToIntrinsics = false; ///< Both forms give the same ops, so it changes nothing.

  /// The module is about to be compiled, not shown: it need not look as MLIR's would, and LLVM's verifier is left out.
  /// docs/llvm-import.md has the differences.
  bool forCompiling = false;
  /// The process ends soon, so LLVM's copy of the module is not freed.
  bool leak = false;
};

bool isLlvmBitcode(std::string_view bytes);

/// Reads text or bitcode, and adds the source to the context. The result is verified. Throws at the line of any fault.
Module importLlvm(Context& context, Source source, const ImportOptions& options = {});

} // namespace skerry
