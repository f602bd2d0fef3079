// Lays out the variables that a Vulkan module keeps in global memory.
#pragma once

#include "passes/common/state.h"
#include "targets/spirv/interface.h"

namespace skerry::spirv {

class DataBuilder {
public:
  DataBuilder(ModuleState& module, ModuleData& data) : module(module), data(data) {}

  /// Places the llvm.mlir.global, and all that its value points to, unless they have been.
  uint64_t offsetOf(OpRef variable);

private:
  uint64_t place(OpRef variable);
  void fill(OpRef variable);

  ModuleState& module;
  ModuleData& data;
  DenseMap<Attr, uint64_t> offsets;
  SmallVector<OpRef, 4> unfilled;
};

} // namespace skerry::spirv
