// RUN: skerry opt %s --split-input-file --convert-spirv-to-llvm=kernels --verify-diagnostics

// expected-error @+1 {{has no compute entry point}}
spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @+1 {{has no counterpart in the llvm dialect}}
    %0 = spirv.Undef : !spirv.sampler
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{which a kernel does not have}}
  spirv.GlobalVariable @place built_in("FragCoord") : !spirv.ptr<vector<4xf32>, Input>
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @place : !spirv.ptr<vector<4xf32>, Input>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @place
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{must be an array of 1 to}}
  spirv.GlobalVariable @many bind(0, 0) : !spirv.ptr<!spirv.rtarray<!spirv.struct<(i32 [0]), Block>>, StorageBuffer>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  // expected-error @+1 {{asks for RoundingModeRTZ}}
  spirv.ExecutionMode @main "RoundingModeRTZ", 32
}

// -----

spirv.module Physical32 OpenCL {
  spirv.func @main(%address: i32) "None" {
    // expected-error @+1 {{makes a pointer of 32 bits}}
    %0 = spirv.ConvertUToPtr %address : i32 to !spirv.ptr<i32, CrossWorkgroup>
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
