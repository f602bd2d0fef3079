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
  bool convertDebugRecordsToIntrinsics = false;

  /// The module is about to be compiled, not shown: the data layout stays a string (`llvm.data_layout`), and LLVM's
  /// verifier checks only what `verify` cannot.
  bool forCompiling = false;
  /// The process ends soon, so LLVM's copy of the module is not freed.
  bool leak = false;
};

bool isLlvmBitcode(std::string_view bytes);

/// Reads text or bitcode, and adds the source to the context. The result is verified. Throws at the line of any fault.
Module importLlvm(Context& context, Source source, const ImportOptions& options = {});

} // namespace skerry
