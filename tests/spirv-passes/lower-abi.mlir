// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-lower-abi-attrs

!data = !spirv.ptr<!spirv.struct<(!spirv.array<12 x !spirv.array<4 x f32>>)>, StorageBuffer>
!ids = !spirv.ptr<vector<3xi32>, Input>

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, SignedZeroInfNanPreserve], [SPV_KHR_float_controls]>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @group built_in("WorkgroupId") : !ids
  spirv.GlobalVariable @local built_in("LocalInvocationId") : !ids
  spirv.GlobalVariable @scratch : !spirv.ptr<i32, Workgroup>
  spirv.func @copy(%from: !data {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
                   %row: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>},
                   %to: !data {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 2)>},
                   %scale: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 3), StorageBuffer>}) "Inline"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1], target_width = 32>, note = 1} {
    %0 = spirv.mlir.addressof @local : !ids
    %1 = spirv.mlir.addressof @group : !ids
    %2 = spirv.mlir.addressof @local : !ids
    %3 = spirv.mlir.addressof @scratch : !spirv.ptr<i32, Workgroup>
    %zero = spirv.Constant 0 : i32
    %4 = spirv.AccessChain %from[%zero, %row, %row] : !data, i32, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %5 = spirv.Load "StorageBuffer" %4 : f32
    %6 = spirv.AccessChain %to[%zero, %row, %zero] : !data, i32, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Store "StorageBuffer" %6, %5 : f32
    spirv.Return
  }
  spirv.func @helper(%x: i32) "None" {
    spirv.Return
  }
  spirv.func @second() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    spirv.Return
  }
}

spirv.module Physical64 OpenCL attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Kernel, SubgroupDispatch], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @scratch : !spirv.ptr<i32, Workgroup>
  spirv.func @kernel(%x: f32) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 16, target_width = 16>} {
    %0 = spirv.mlir.addressof @scratch : !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
}

spirv.module Logical Vulkan attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [VulkanMemoryModel, Shader, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]>, #spirv.resource_limits<>>
} {
  spirv.ARM.Graph @graph(%a: !spirv.arm.tensor<4xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
                         %b: !spirv.arm.tensor<2xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>})
      -> (!spirv.arm.tensor<4xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 2)>}) attributes {entry_point = true} {
    spirv.ARM.GraphOutputs %a : !spirv.arm.tensor<4xi32>
  }
  spirv.ARM.Graph @inner(%a: !spirv.arm.tensor<4xi32>) -> !spirv.arm.tensor<4xi32> attributes {entry_point = false} {
    spirv.ARM.GraphOutputs %a : !spirv.arm.tensor<4xi32>
  }
}
