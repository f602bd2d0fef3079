// Turns a module of the llvm and nvvm dialects into PTX. docs/ptx.md describes the result.
// The order is: `prepare`, link libdevice, optimise, `emit`.
#pragma once

#include "dialects/llvm/data_layout.h"
#include "dialects/nvvm/chips.h"

namespace skerry::ptx {

/// The layout of a module that states none.
inline constexpr std::string_view defaultDataLayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";

struct Options {
  nvvm::Chip chip = nvvm::Chip::sm_90;
  /// A floor for the PTX version, which is otherwise the lowest that serves.
  nvvm::PtxVersion lowestVersion = 0;
  /// Lets ptxas fuse every floating-point multiply and add, whatever their flags.
  bool contractEverywhere = false;
  /// Writes `.file` and `.loc` for the source locations that the input gives.
  bool lineInfo = false;
};

struct Assembly {
  std::string text;
  /// The `.target`: the chip that was asked for, or its `a` variant if the module needs that.
  nvvm::Chip chip;
  nvvm::PtxVersion version;
};

/// Turns intrinsics that are called by name into ops, and math that no instruction does into calls of libdevice.
/// `module` is a verified builtin.module or gpu.module.
void prepare(OpRef module);

/// The part of legalising that the optimiser should see the result of: PipelineOptions::legalize.
/// False if the control flow is sure to be as it was.
bool legalizeEarly(OpRef function, const Options& options, const ll::DataLayout& layout);

/// Legalises the module in place, and writes it.
Assembly emit(OpRef module, const Options& options);

} // namespace skerry::ptx
