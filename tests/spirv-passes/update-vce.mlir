// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-update-vce

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.IAdd %x, %x : i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, GroupNonUniformBallot], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i1) "None" {
    %0 = spirv.GroupNonUniformBallot <Workgroup> %x : vector<4xi32>
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Float16, Float64, Int16, Int64, VariablePointers], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.IAdd %x, %x : i32
    spirv.Return
  }
}

spirv.module PhysicalStorageBuffer64 GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, PhysicalStorageBufferAddresses], [SPV_EXT_physical_storage_buffer]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<i32, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Aliased>}) "None" {
    spirv.Return
  }
}

spirv.module PhysicalStorageBuffer64 GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, PhysicalStorageBufferAddresses], [SPV_KHR_physical_storage_buffer]>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [AtomicStorage], []>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformClustered, GroupNonUniformBallot], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i8) "None" {
    %0 = spirv.IAdd %x, %x : i8
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float16], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: f16) "None" {
    %0 = spirv.FAdd %x, %x : f16
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Vector16], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: vector<16xi32>) "None" {
    %0 = spirv.IAdd %x, %x : vector<16xi32>
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, SubgroupBallotKHR], [SPV_KHR_shader_ballot, SPV_KHR_shader_clock, SPV_KHR_variable_pointers]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i1) "None" {
    %0 = spirv.KHR.SubgroupBallot %x : vector<4xi32>
    spirv.Return
  }
}

spirv.module Logical Vulkan attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, VulkanMemoryModel], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.IAdd %x, %x : i32
    spirv.Return
  }
}

spirv.module Logical Vulkan attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, VulkanMemoryModel], [SPV_KHR_vulkan_memory_model]>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, StorageBuffer16BitAccess, Int16], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<i16, StorageBuffer>) "None" {
    %0 = spirv.Load "StorageBuffer" %x : i16
    %1 = spirv.IAdd %0, %0 : i16
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess, StorageUniform16, Int16, ImageBuffer, StorageImageExtendedFormats, Int64, Int8, Float16], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(i8 [0], f16 [2], i64 [4])>, Uniform>
  spirv.GlobalVariable @img : !spirv.ptr<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Rg32f>, UniformConstant>
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, BFloat16TypeKHR, StorageBuffer16BitAccess], [SPV_KHR_bfloat16, SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<bf16, StorageBuffer>) "None" {
    %0 = spirv.Load "StorageBuffer" %x : bf16
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Float16, StorageBuffer16BitAccess], [SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<f16, StorageBuffer>) "None" {
    %0 = spirv.Load "StorageBuffer" %x : f16
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Int8, StorageBuffer8BitAccess], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<i8, StorageBuffer>) "None" {
    %0 = spirv.Load "StorageBuffer" %x : i8
    spirv.Return
  }
}

spirv.module Logical Vulkan attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [VulkanMemoryModel, GraphARM, TensorsARM, Int8, Float16], [SPV_ARM_tensors, SPV_ARM_graph]>, #spirv.resource_limits<>>
} {
  spirv.ARM.Graph @g(%x: !spirv.arm.tensor<14x19xi8>, %y: !spirv.arm.tensor<1xf16>) -> !spirv.arm.tensor<14x19xi8> {
    spirv.ARM.GraphOutputs %x : !spirv.arm.tensor<14x19xi8>
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, DotProduct, DotProductInputAll, DotProductInput4x8Bit, Int8], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: vector<4xi8>) "None" {
    %0 = spirv.SDot %x, %x : vector<4xi8> -> i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, Float16], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.coopmatrix<4x4xf16, Subgroup, MatrixA>) "None" {
    %0 = spirv.FAdd %x, %x : !spirv.coopmatrix<4x4xf16, Subgroup, MatrixA>
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, ReplicatedCompositesEXT], [SPV_EXT_replicated_composites]>, #spirv.resource_limits<>>
} {
  spirv.func @f() "None" {
    %0 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.matrix<2 x vector<2xf32>>) "None" {
    %0 = spirv.Transpose %x : !spirv.matrix<2 x vector<2xf32>> -> !spirv.matrix<2 x vector<2xf32>>
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Geometry, MeshShadingEXT], [SPV_EXT_mesh_shader]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    spirv.EmitVertex
    spirv.EXT.SetMeshOutputs %x, %x : i32, i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Float64, Int64], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f64, stride=8> [0], i64 [8])>, StorageBuffer>
}

spirv.module Physical64 GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Addresses], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<node, (!spirv.ptr<!spirv.struct<node>, StorageBuffer>)>, StorageBuffer>
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int16, Float64, Int64], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i16, %y: f64) "None" {
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int16, StoragePushConstant16, StorageInputOutput16], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: !spirv.ptr<i16, PushConstant>, %y: !spirv.ptr<f16, Input>, %z: !spirv.ptr<i16, Workgroup>) "None" {
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, DotProduct, DotProductInput4x8BitPacked], [SPV_KHR_integer_dot_product]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.SDot %x, %x, <PackedVectorFormat4x8Bit> : i32 -> i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, BFloat16TypeKHR, BFloat16DotProductKHR], [SPV_KHR_bfloat16]>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: vector<2xbf16>) "None" {
    %0 = spirv.Dot %x, %x : vector<2xbf16> -> bf16
    spirv.Return
  }
}

spirv.module Physical32 OpenCL attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel, Addresses, Groups], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.GroupIAdd <Workgroup> <Reduce> %x : i32
    %1 = spirv.CL.s_abs %x : i32
    spirv.Return
  }
}

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle, GroupNonUniformVote], []>, #spirv.resource_limits<>>
} {
  spirv.func @f(%x: i32) "None" {
    %0 = spirv.GroupNonUniformElect <Subgroup> : i1
    %1 = spirv.GroupNonUniformShuffle <Subgroup> %x, %x : i32, i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>
    spirv.Return
  }
}
