// A vector whose length is an id has no dense constants and no known size, so the passes leave it alone.
// RUN: skerry opt %s --canonicalize --spirv-webgpu-prepare --spirv-unify-aliased-resource | FileCheck %s

!ints = !spirv.ext.vector_id<i32, 6 : i32>
!floats = !spirv.ext.vector_id<f32, 6 : i32>
!bools = !spirv.ext.vector_id<i1, 6 : i32>
!long = !spirv.ptr<!spirv.struct<(!spirv.rtarray<!ints> [0])>, StorageBuffer>
!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  // CHECK: spirv.GlobalVariable @long
  // CHECK: spirv.GlobalVariable @words
  spirv.GlobalVariable @long bind(0, 0) {aliased} : !long
  spirv.GlobalVariable @words bind(0, 0) {aliased} : !words

  // CHECK: spirv.IEqual
  spirv.func @equal(%a: !ints) -> !bools "None" {
    %0 = spirv.IEqual %a, %a : !ints
    spirv.ReturnValue %0 : !bools
  }
  // CHECK: spirv.IsNan
  spirv.func @nan(%a: !floats) -> !bools "None" {
    %0 = spirv.IsNan %a : !floats
    spirv.ReturnValue %0 : !bools
  }
}
