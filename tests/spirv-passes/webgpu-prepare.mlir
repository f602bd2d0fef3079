// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-webgpu-prepare
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-webgpu-prepare --cse

!pair = !spirv.struct<(i32, i32)>
!vectors = !spirv.struct<(vector<3xi32>, vector<3xi32>)>

spirv.module Logical GLSL450 {
  spirv.func @unsigned(%a: i32, %b: i32) -> !pair "None" {
    %0 = spirv.UMulExtended %a, %b : !pair
    spirv.ReturnValue %0 : !pair
  }
  spirv.func @signed(%a: vector<3xi32>, %b: vector<3xi32>) -> !vectors "None" {
    %0 = spirv.SMulExtended %a, %b : !vectors
    spirv.ReturnValue %0 : !vectors
  }
  spirv.func @carry(%a: vector<3xi32>, %b: vector<3xi32>) -> !vectors "None" {
    %0 = spirv.IAddCarry %a, %b : !vectors
    spirv.ReturnValue %0 : !vectors
  }
  spirv.func @borrow(%a: i32, %b: i32) -> !pair "None" {
    %0 = spirv.ISubBorrow %a, %b : !pair
    spirv.ReturnValue %0 : !pair
  }
  spirv.func @other_widths(%a: i16, %b: i64) -> !spirv.struct<(i64, i64)> "None" {
    %0 = spirv.UMulExtended %a, %a : !spirv.struct<(i16, i16)>
    %1 = spirv.IAddCarry %b, %b : !spirv.struct<(i64, i64)>
    spirv.ReturnValue %1 : !spirv.struct<(i64, i64)>
  }
  spirv.func @classes(%x: f32, %v: vector<2xf32>) -> i1 "None" {
    %0 = spirv.IsNan %x : f32
    %1 = spirv.IsInf %v : vector<2xf32>
    %2 = spirv.IsFinite %x : f32
    %3 = spirv.CompositeExtract %1[0 : i32] : vector<2xi1>
    %4 = spirv.LogicalEqual %0, %2 : i1
    %5 = spirv.Select %3, %4, %2 : i1, i1
    spirv.ReturnValue %5 : i1
  }
}
