// The rewrites of the llvm dialect that come before instruction selection. spirv.cpp has their order.
#pragma once

#include "passes/common/state.h"
#include "passes/legalize/term.h"
#include "targets/spirv/module_data.h"
#include "targets/spirv/target.h"

namespace skerry::spirv {

// Before the optimiser.

/// Leaves only the kernels visible, makes every call a direct one, and marks it to be inlined.
void prepareForInlining(ModuleState& module);
/// Leaves of math and of OpenCL's built-in functions what select_builtins.cpp has an instruction for; and on Vulkan,
/// calls of libclc's math.
void lowerBuiltIns(OpRef module, const Options& options);
/// Turns CUDA's and HIP's printf into OpenCL's. So also traps and failed assertions, which on Vulkan go to the log.
void lowerSystemCalls(OpRef module, const ll::DataLayout& layout, const Options& options);

// After it, on each kernel.

/// Gives each stack slot a fixed place at the start, or refuses it.
void hoistSlots(FunctionState& kernel);
/// A multiplication and an addition that may be contracted become an llvm.intr.fmuladd.
void contractFloats(FunctionState& kernel);
/// Vulkan's Fma need not be fused. This lets it stand for llvm.intr.fma on the devices where the kernel finds that it
/// is.
void useFmaWhereFused(FunctionState& kernel);

KernelInterface describeKernel(FunctionState& kernel, const Options& options);
/// OpenCL: aggregates become byval parameters, and dynamic shared memory a last one.
void adaptParameters(FunctionState& kernel, KernelInterface& interface);
/// Vulkan: leaves one parameter, which points to the argument bytes.
void gatherParameters(FunctionState& kernel, KernelInterface& interface);

/// Vulkan, after `legalize`: turns pointers into numbers. Afterwards each access has its own llvm.inttoptr, or its own
/// getelementptr of one element of an array variable; and the kernel has no parameter.
void lowerPointers(FunctionState& kernel, KernelInterface& interface, DataBuilder& data);
/// On the array in shared memory to which the launch adds bytes.
inline constexpr std::string_view dynamicMark = "skerry.dynamic";

inline legal::Terms operandsOf(Builder& builder, OpRef op) {
  legal::Terms operands;
  for (const Value operand : op.operands()) operands.emplace_back(builder, builder.body.resolve(operand));
  return operands;
}

} // namespace skerry::spirv
