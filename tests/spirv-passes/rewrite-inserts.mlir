// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-rewrite-inserts

!pair = !spirv.struct<(i32, f32)>
!rows = !spirv.array<2 x vector<2xf32>>

spirv.module Logical GLSL450 {
  spirv.func @whole(%x: f32, %y: f32, %i: i32, %old: vector<3xf32>) -> vector<3xf32> "None" {
    %a = spirv.CompositeInsert %x, %old[0 : i32] : f32 into vector<3xf32>
    %b = spirv.CompositeInsert %y, %a[1 : i32] : f32 into vector<3xf32>
    %c = spirv.CompositeInsert %x, %b[2 : i32] : f32 into vector<3xf32>
    %u = spirv.Undef : !pair
    %d = spirv.CompositeInsert %i, %u[0 : i32] : i32 into !pair
    %e = spirv.CompositeInsert %x, %d[1 : i32] : f32 into !pair
    %w = spirv.Undef : !spirv.array<1 x vector<3xf32>>
    %f = spirv.CompositeInsert %c, %w[0 : i32] : vector<3xf32> into !spirv.array<1 x vector<3xf32>>
    spirv.ReturnValue %c : vector<3xf32>
  }
  spirv.func @link_in_use(%x: f32, %y: f32, %old: vector<3xf32>) -> vector<3xf32> "None" {
    %a = spirv.CompositeInsert %x, %old[0 : i32] : f32 into vector<3xf32>
    %b = spirv.CompositeInsert %y, %a[1 : i32] : f32 into vector<3xf32>
    %c = spirv.CompositeInsert %x, %b[2 : i32] : f32 into vector<3xf32>
    %d = spirv.CompositeInsert %y, %b[2 : i32] : f32 into vector<3xf32>
    %e = spirv.FAdd %c, %a : vector<3xf32>
    spirv.ReturnValue %e : vector<3xf32>
  }
  spirv.func @not_whole(%x: f32, %old: vector<3xf32>, %rows: !rows, %v: vector<2xf32>) "None" {
    %a = spirv.CompositeInsert %x, %old[1 : i32] : f32 into vector<3xf32>
    %b = spirv.CompositeInsert %x, %a[0 : i32] : f32 into vector<3xf32>
    %c = spirv.CompositeInsert %x, %b[2 : i32] : f32 into vector<3xf32>
    %d = spirv.CompositeInsert %x, %a[2 : i32] : f32 into vector<3xf32>
    %e = spirv.CompositeInsert %x, %rows[0 : i32, 0 : i32] : f32 into !rows
    %f = spirv.CompositeInsert %v, %e[1 : i32] : vector<2xf32> into !rows
    spirv.Return
  }
  spirv.func @cooperative(%x: f32, %m: !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>) "None" {
    %a = spirv.CompositeInsert %x, %m[0 : i32] : f32 into !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>
    spirv.Return
  }
}
