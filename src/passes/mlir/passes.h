// MLIR's passes, with MLIR's results. Each takes any verified op, whatever dialects and regions it holds, and works on
// all that is inside it. docs/mlir-passes.md lists where a result differs from MLIR's.
#pragma once

#include "dialects/llvm/debug_info.ops.h"
#include "dialects/llvm/enums.ops.h"
#include "ir/builder.h"

namespace skerry::mlir {

enum class RegionSimplification : uint8_t { Disabled, Normal, Aggressive };

struct CanonicalizeOptions {
  RegionSimplification regions = RegionSimplification::Normal;
  /// Negative for no limit.
  int64_t maxIterations = 10;
  /// Running out of iterations is an error.
  bool mustConverge = false;
  /// Labels of patterns. If any is enabled, no other runs. Folders are not patterns.
  std::vector<std::string> enabledPatterns = {}, disabledPatterns = {};
  /// How many patterns may apply in an iteration, after which nothing folds either. Negative for no limit.
  int64_t maxRewrites = -1;
  /// For the spirv dialect's ops, in place of their canonical patterns. It does as `replaceOps` asks.
  bool (*spirvPattern)(Builder&, OpRef) = nullptr;
};
void canonicalize(OpRef root, const CanonicalizeOptions& options = {});

void eliminateCommonSubexpressions(OpRef root);
void propagateConstants(OpRef root);
void reconcileCasts(OpRef root);
void eliminateUnusedSymbols(OpRef root);

void promoteAllocas(OpRef root);
void destructureAllocas(OpRef root);
/// Makes the location of every op and block argument unknown. Messages still name their place in the input.
void stripDebugInfo(OpRef root);
/// Appends `target` to each gpu.module directly in `root` whose name the regular expression finds a match in, unless
/// the module has it already. An empty expression picks all.
void attachTarget(OpRef root, std::string_view modulePattern, Attr target);

struct InlineOptions {
  /// Runs on each function before its calls are inlined, and again afterwards.
  function_ref<void(OpRef)> optimize;
  unsigned maxIterations = 4;
  /// The largest callee, in percent of its caller's ops.
  std::optional<uint64_t> threshold;
};
void inlineAllCalls(OpRef root, const InlineOptions& options);

// The LLVM dialect's own transforms.

void legalizeForExport(OpRef root);
void addComdats(OpRef module);
void requestCWrapper(OpRef function);
void useVisibility(OpRef root, ll::Visibility visibility);
void ensureDebugScopes(OpRef module, ll::DIEmissionKind emission);
/// Computes each f16 division from an approximate f32 reciprocal, which is accurate enough and far cheaper.
void expandHalfDivisions(OpRef root);

} // namespace skerry::mlir
