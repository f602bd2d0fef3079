// MLIR's passes for the spirv dialect, and a linker. docs/spirv-passes.md says what each does, and where a result
// differs from MLIR's.
#pragma once

#include "ir/op_ref.h"

namespace skerry::spirv {

// These take a spirv.module.

void updateVce(OpRef module);
void lowerAbiAttributes(OpRef module);
void unifyAliasedResources(OpRef module);

// These work on all that is inside `root`.

void decorateLayouts(OpRef root);
void rewriteInserts(OpRef root);
void replicateConstants(OpRef root);
void canonicalizeGl(OpRef root);
void prepareForWebGpu(OpRef root);
/// What each op of each function needs, in the words of mlir-opt's --test-spirv-op-availability.
std::string describeAvailability(OpRef root);

struct CombineOptions {
  /// Gives imports their definitions, unites the modules' requirements, and keeps the names of entry points.
  bool links = false;
  /// Otherwise a linked module that has an entry point and no import loses its linkage, which Vulkan does not allow.
  bool keepsExports = false;
  /// Hears of each new name, with the name of the symbol's module, which may be null.
  function_ref<void(Attr module, Attr from, Attr to)> onRename = {};
};
/// Makes one of the spirv.modules that are directly in `root`.
void combineModules(OpRef root, const CombineOptions& options);

} // namespace skerry::spirv
