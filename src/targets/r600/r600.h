// Turns a module of the llvm dialect into an object for a Radeon HD 2000 to 6000. docs/r600.md describes the result.
// The order is: `prepare`, link libclc, `finishLinking`, optimise, `emit`.
#pragma once

#include "passes/optimize.h"
#include "support/kernel_usage.h"
#include "targets/r600/isa/chips.h"

namespace skerry::r600 {

/// The layout of a module that states none.
inline constexpr std::string_view defaultDataLayout =
    "e-m:e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-"
    "n32:64-S32-A5-G1";

/// Fails if the module is not laid out for these chips.
TargetFacts factsOf(OpRef module);

/// Expands the OpenCL built-ins that are a few instructions, and turns math that is not into calls of libclc.
void prepare(OpRef module, const Chip& chip, const TargetFacts& facts);

/// Has the optimiser inline every call, since the chips have none.
void finishLinking(OpRef module);

/// The part of legalising that the optimiser should see the result of: PipelineOptions::legalize.
void legalizeEarly(FunctionState& function, const Chip& chip);

struct Output {
  std::string object;
  std::vector<KernelUsage> usage;
};

/// Hears of each pass that has run, with a way to get the function as text.
using PassObserver = function_ref<void(std::string_view pass, function_ref<std::string()> print)>;

/// Legalises the module's kernels and shaders in place, and compiles them.
Output emit(OpRef module, const Chip& chip, const TargetFacts& facts, PassObserver observe);

} // namespace skerry::r600
