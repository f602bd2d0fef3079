// Reads and writes MLIR's bytecode. docs/bytecode.md has the format.
#pragma once

#include "text/parse.h"

namespace llvm {
class raw_ostream;
}

namespace skerry {

inline constexpr unsigned latestBytecodeVersion = 6;

struct BytecodeOptions {
  unsigned version = latestBytecodeVersion; ///< --emit-bytecode-version
  bool elideResources = false;              ///< --elide-resource-data-from-bytecode
};

bool isBytecode(std::string_view contents);

/// Throws an Error for the first fault; the result is not yet verified, and keeps nothing of `source`.
Module readBytecode(Context& context, const Source& source, const ParseOptions& options = {});

/// `root` must define all the values that it uses, and have no results.
void writeBytecode(OpRef root, llvm::raw_ostream& out, const BytecodeOptions& options = {});

} // namespace skerry
