// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --spirv-promote-to-replicated-constants

spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = 1 : i32
  spirv.SpecConstant @b = 1 : i32
  spirv.SpecConstantComposite @same (@a, @a, @a) : vector<3xi32>
  spirv.SpecConstantComposite @array (@a, @a) : !spirv.array<2 x i32>
  spirv.SpecConstantComposite @struct (@a, @a) : !spirv.struct<(i32, i32)>
  spirv.SpecConstantComposite @one (@a) : !spirv.array<1 x i32>
  spirv.SpecConstantComposite @mixed (@a, @b) : vector<2xi32>
  spirv.func @f() "None" {
    %0 = spirv.Constant 2 : i32
    %1 = spirv.Constant dense<2> : vector<3xi32>
    %2 = spirv.Constant dense<[2, 3]> : vector<2xi32>
    %3 = spirv.Constant dense<true> : vector<2xi1>
    %4 = spirv.Constant [1.0 : f32, 1.0 : f32] : !spirv.array<2 x f32>
    %5 = spirv.Constant [1.0 : f32] : !spirv.array<1 x f32>
    %6 = spirv.Constant [[3 : i32, 3 : i32], [3 : i32, 3 : i32]] : !spirv.array<2 x !spirv.array<2 x i32>>
    %7 = spirv.Constant [[3 : i32, 4 : i32], [3 : i32, 4 : i32]] : !spirv.array<2 x !spirv.array<2 x i32>>
    %8 = spirv.Constant [dense<[1, 2]> : vector<2xi32>, dense<[1, 2]> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %9 = spirv.Constant [dense<1> : vector<2xi32>, dense<1> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %10 = spirv.Constant [dense<1> : vector<2xi32>] : !spirv.array<1 x vector<2xi32>>
    %11 = spirv.Constant [dense<[1, 2]> : vector<2xi32>] : !spirv.array<1 x vector<2xi32>>
    %12 = spirv.Constant [dense<1> : vector<2xi32>, dense<2> : vector<2xi32>] : !spirv.array<2 x vector<2xi32>>
    %13 = spirv.Constant dense<3> : tensor<2x3xi32> : !spirv.array<2 x !spirv.array<3 x i32>>
    %14 = spirv.Constant dense<3> : tensor<1xi32> : !spirv.array<1 x i32>
    %15 = spirv.Constant dense<[[1, 2], [1, 2]]> : tensor<2x2xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
    %16 = spirv.Constant dense<3> : !spirv.arm.tensor<2x3xi32>
    %17 = spirv.Constant dense<3> : !spirv.arm.tensor<1xi32>
    %18 = spirv.Constant [[[3 : i32]], [[3 : i32]]] : !spirv.array<2 x !spirv.array<1 x !spirv.array<1 x i32>>>
    %19 = spirv.Constant [[[dense<[1, 2]> : vector<2xi32>], [dense<[1, 2]> : vector<2xi32>]]] : !spirv.array<1 x !spirv.array<2 x !spirv.array<1 x vector<2xi32>>>>
    %20 = spirv.Constant dense<1.0> : !spirv.coopmatrix<4x4xf32, Subgroup, MatrixA>
    %21 = spirv.Constant [[3 : i32]] : !spirv.array<1 x !spirv.array<1 x i32>>
    spirv.Return
  }
}
