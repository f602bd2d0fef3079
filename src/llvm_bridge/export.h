// The LLVM dialect, with nvvm, rocdl and vcix, to LLVM IR and bitcode. export/llvm_module.h gives the module itself.
#pragma once

#include "ir/op_ref.h"

namespace llvm {
class raw_ostream;
}

namespace skerry {

/// For a module that does not state them. The layout decides default alignments and how constants fold, so it must be
/// known before the first instruction is made.
struct TargetDefaults {
  std::string_view triple;
  std::string_view dataLayout;
};

struct ExportOptions {
  TargetDefaults defaults = {};
  bool bitcode = false;
  /// The process ends soon, so LLVM's copy of the module is not freed.
  bool leak = false;
};

/// Writes a verified builtin.module or gpu.module. Throws at the op that LLVM IR cannot express, or that LLVM's
/// verifier refuses, before anything is written.
void exportLlvm(OpRef module, llvm::raw_ostream& out, const ExportOptions& options = {});

} // namespace skerry
