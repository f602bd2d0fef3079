// MLIR's form needs no library for these, and LLVM's interpreter gives the results that SPIR-V defines.
// RUN: skerry opt %s --no-implicit-module --convert-spirv-to-llvm=spec=4=11 | skerry translate --mlir-to-llvmir | lli | FileCheck %s

spirv.module Physical64 OpenCL {
// "%d %d %d %d\n"
spirv.GlobalConstant @text = dense<[37, 100, 32, 37, 100, 32, 37, 100, 32, 37, 100, 10, 0]> : tensor<13xi8> : !spirv.array<13 x i8>
spirv.GlobalVariable @format initializer(@text) : !spirv.ptr<!spirv.array<13 x i8>, UniformConstant>
spirv.func @show(%v: vector<4xi32>) "None" {
  %format = spirv.mlir.addressof @format : !spirv.ptr<!spirv.array<13 x i8>, UniformConstant>
  %0 = spirv.CompositeExtract %v[0 : i32] : vector<4xi32>
  %1 = spirv.CompositeExtract %v[1 : i32] : vector<4xi32>
  %2 = spirv.CompositeExtract %v[2 : i32] : vector<4xi32>
  %3 = spirv.CompositeExtract %v[3 : i32] : vector<4xi32>
  %4 = spirv.CL.printf %format %0, %1, %2, %3 : !spirv.ptr<!spirv.array<13 x i8>, UniformConstant>, i32, i32, i32, i32 -> i32
  spirv.Return
}
spirv.func @main() -> i32 "None" {
  %0 = spirv.FunctionCall @remainders() : () -> vector<4xi32>
  spirv.FunctionCall @show(%0) : (vector<4xi32>) -> ()
  %1 = spirv.FunctionCall @conversions() : () -> vector<4xi32>
  spirv.FunctionCall @show(%1) : (vector<4xi32>) -> ()
  %2 = spirv.FunctionCall @dots() : () -> vector<4xi32>
  spirv.FunctionCall @show(%2) : (vector<4xi32>) -> ()
  %3 = spirv.FunctionCall @library() : () -> vector<4xi32>
  spirv.FunctionCall @show(%3) : (vector<4xi32>) -> ()
  %4 = spirv.FunctionCall @specialised() : () -> vector<4xi32>
  spirv.FunctionCall @show(%4) : (vector<4xi32>) -> ()
  %5 = spirv.FunctionCall @ofThree() : () -> vector<4xi32>
  spirv.FunctionCall @show(%5) : (vector<4xi32>) -> ()
  %zero = spirv.Constant 0 : i32
  spirv.ReturnValue %zero : i32
}

// CHECK: 1 -1 -4 0
spirv.func @remainders() -> vector<4xi32> "None" {
  %x = spirv.Constant dense<[-9.0, 9.0, -9.0, -10.0]> : vector<4xf32>
  %y = spirv.Constant dense<[5.0, -5.0, -5.0, 5.0]> : vector<4xf32>
  %0 = spirv.FMod %x, %y : vector<4xf32>
  %1 = spirv.ConvertFToS %0 : vector<4xf32> to vector<4xi32>
  spirv.ReturnValue %1 : vector<4xi32>
}

// CHECK-NEXT: -3 2 2147483647 255
spirv.func @conversions() -> vector<4xi32> "None" {
  %x = spirv.Constant dense<[-2.5, 2.5]> : vector<2xf32>
  %far = spirv.Constant 1.0e20 : f32
  %n = spirv.Constant 300 : i32
  %0 = spirv.ConvertFToS %x {fp_rounding_mode = #spirv.fp_rounding_mode<RTN>} : vector<2xf32> to vector<2xi32>
  %1 = spirv.ConvertFToS %far {saturated_conversion} : f32 to i32
  %2 = spirv.SatConvertSToU %n : i32 to i8
  %3 = spirv.UConvert %2 : i8 to i32
  %4 = spirv.CompositeConstruct %0, %1, %3 : (vector<2xi32>, i32, i32) -> vector<4xi32>
  spirv.ReturnValue %4 : vector<4xi32>
}

// The bytes are 2, -1 or 255, 0 and 0.
// CHECK-NEXT: 5 65029 -251 2147483647
spirv.func @dots() -> vector<4xi32> "None" {
  %x = spirv.Constant 0xff02 : i32
  %most = spirv.Constant 2147483645 : i32
  %0 = spirv.SDot %x, %x, <PackedVectorFormat4x8Bit> : i32 -> i32
  %1 = spirv.UDot %x, %x, <PackedVectorFormat4x8Bit> : i32 -> i32
  %2 = spirv.SUDot %x, %x, <PackedVectorFormat4x8Bit> : i32 -> i32
  %3 = spirv.SDotAccSat %x, %x, %most, <PackedVectorFormat4x8Bit> : i32 -> i32
  %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
  spirv.ReturnValue %4 : vector<4xi32>
}

// CHECK-NEXT: 3 -8 -1 2
spirv.func @library() -> vector<4xi32> "None" {
  %x = spirv.Constant -8 : i32
  %y = spirv.Constant 3 : i32
  %0 = spirv.CL.s_max %x, %y : i32
  %1 = spirv.CL.u_max %x, %y : i32
  %2 = spirv.CL.s_mul_hi %x, %y : i32
  %3 = spirv.CL.u_mul_hi %x, %y : i32
  %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
  spirv.ReturnValue %4 : vector<4xi32>
}

// CHECK-NEXT: 11 6 11 6
spirv.SpecConstant @given spec_id(4) = 1 : i32
spirv.SpecConstant @kept spec_id(5) = 6 : i32
spirv.SpecConstantComposite @both (@given, @kept, @given, @kept) : vector<4xi32>
spirv.func @specialised() -> vector<4xi32> "None" {
  %0 = spirv.mlir.referenceof @both : vector<4xi32>
  spirv.ReturnValue %0 : vector<4xi32>
}

// CHECK-NEXT: -8 3 5 -8
spirv.func @ofThree() -> vector<4xi32> "None" {
  %x = spirv.Constant 5 : i32
  %y = spirv.Constant -8 : i32
  %z = spirv.Constant 3 : i32
  %0 = "spirv.AMD.SMin3"(%x, %y, %z) : (i32, i32, i32) -> i32
  %1 = "spirv.AMD.SMid3"(%x, %y, %z) : (i32, i32, i32) -> i32
  %2 = "spirv.AMD.UMid3"(%x, %y, %z) : (i32, i32, i32) -> i32
  %3 = "spirv.AMD.UMax3"(%x, %y, %z) : (i32, i32, i32) -> i32
  %4 = spirv.CompositeConstruct %0, %1, %2, %3 : (i32, i32, i32, i32) -> vector<4xi32>
  spirv.ReturnValue %4 : vector<4xi32>
}
}
