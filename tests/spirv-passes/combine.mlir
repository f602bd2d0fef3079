// REQUIRES: mlir
// RUN: %python %S/../mlir-passes/compare.py %s --test-spirv-module-combiner

spirv.module @first Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.SpecConstant @size spec_id(1) = 4 : i32
  spirv.SpecConstantComposite @sizes (@size, @size) : vector<2xi32>
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<f32, Input>
  spirv.func @get() -> f32 "None" {
    %p = spirv.mlir.addressof @in : !spirv.ptr<f32, Input>
    %v = spirv.Load "Input" %p : f32
    spirv.ReturnValue %v : f32
  }
}
func.func private @between()
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @in() -> i32 "None" {
    %v = spirv.mlir.referenceof @get : i32
    spirv.ReturnValue %v : i32
  }
  spirv.SpecConstant @get spec_id(1) = 4 : i32
  spirv.GlobalVariable @size bind(0, 0) : !spirv.ptr<f32, Input>
  spirv.func @in_1() "None" {
    %p = spirv.mlir.addressof @size : !spirv.ptr<f32, Input>
    %v = spirv.FunctionCall @in() : () -> i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @in_1, @size
}
spirv.module @empty Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
}
