// Graphs are as in mlir-opt, which cannot read them back from its own bytecode.
// REQUIRES: mlir
// RUN: mlir-opt %s -o %t.mlir
// RUN: skerry opt %s | diff - %t.mlir
// RUN: mlir-opt %s --emit-bytecode | skerry opt | diff - %t.mlir

!grid = !spirv.arm.tensor<2x2xi8>

spirv.module Logical Vulkan {
  spirv.ARM.Graph @network(%in: !grid {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 2)>}) -> (!grid, !grid)
      attributes {entry_point = true} {
    %weights = spirv.ARM.GraphConstant {graph_constant_id = 9 : i32} : !grid
    spirv.ARM.GraphOutputs %in, %weights : !grid, !grid
  }
  spirv.ARM.GraphEntryPoint @network
}
