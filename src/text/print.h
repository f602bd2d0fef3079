// Writes MLIR's text, byte for byte as mlir-opt does.
#pragma once

#include "ir/op_ref.h"

#include <llvm/Support/raw_ostream.h>

namespace skerry {

struct PrintOptions {
  bool generic = false;         ///< --mlir-print-op-generic; the only form that is safe for ops that do not verify.
  bool debugInfo = false;       ///< --mlir-print-debuginfo
  bool prettyDebugInfo = false; ///< --mlir-pretty-debuginfo
  bool localScope = false;      ///< --mlir-print-local-scope: no aliases and no resources.
  bool skipRegions = false;     ///< --mlir-print-skip-regions
  bool valueUsers = false;      ///< --mlir-print-value-users
  bool uniqueSsaIds = false;    ///< --mlir-print-unique-ssa-ids
  bool nameLocAsPrefix = false; ///< --mlir-use-nameloc-as-prefix
  int64_t hexIfLarger = 100;    ///< --mlir-print-elementsattrs-with-hex-if-larger; -1 for never.
  std::optional<uint64_t> elideElementsIfLarger;  ///< --mlir-elide-elementsattrs-if-larger
  std::optional<uint64_t> elideResourcesIfLarger; ///< --mlir-elide-resource-strings-if-larger
};

/// Prints `op` as a whole file: aliases, the op, resources. The text ends in a newline unless `localScope` is set;
/// mlir-opt adds one more in either case. `op` must define all the values that it uses. `out` is left unbuffered.
void print(OpRef op, llvm::raw_ostream& out, const PrintOptions& options = {});

inline std::string toText(OpRef op, const PrintOptions& options = {}) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print(op, out, options);
  return text;
}

} // namespace skerry
