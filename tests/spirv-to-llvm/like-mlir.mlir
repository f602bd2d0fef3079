// What MLIR converts rightly comes out byte for byte the same.
// REQUIRES: mlir
// RUN: mlir-opt %s --split-input-file --convert-spirv-to-llvm -o %t.theirs
// RUN: skerry opt %s --split-input-file --convert-spirv-to-llvm | diff - %t.theirs
// RUN: mlir-opt %s --split-input-file --convert-spirv-to-llvm=client-api=OpenCL -o %t.theirs
// RUN: skerry opt %s --split-input-file --convert-spirv-to-llvm=client-api=OpenCL | diff - %t.theirs

spirv.func @spaces(!spirv.ptr<i8, UniformConstant>, !spirv.ptr<i8, Input>, !spirv.ptr<i8, Workgroup>, !spirv.ptr<i8, Generic>,
                   !spirv.ptr<i8, CrossWorkgroup>, !spirv.ptr<i8, HostOnlyINTEL>, !spirv.ptr<i8, PushConstant>) "None"

spirv.func @math(%x: vector<3xf16>, %n: i16, %by: ui8) -> vector<3xf16> "Inline" {
  %0 = spirv.GL.InverseSqrt %x : vector<3xf16>
  %1 = spirv.GL.Tanh %0 : vector<3xf16>
  %2 = spirv.GL.FMin %1, %x : vector<3xf16>
  %3 = spirv.GL.SMax %n, %n : i16
  %4 = spirv.Not %3 : i16
  %5 = spirv.ShiftLeftLogical %4, %by : i16, ui8
  %6 = spirv.BitCount %5 : i16
  %c = spirv.Constant 7 : i32
  %7 = spirv.SConvert %c : i32 to i64
  %8 = spirv.ShiftRightLogical %7, %c : i64, i32
  spirv.ReturnValue %2 : vector<3xf16>
}

spirv.func @memory(%index: i64, %p: !spirv.ptr<!spirv.array<6 x vector<2xf64>>, CrossWorkgroup>, %q: !spirv.ptr<vector<4xf32>, StorageBuffer>) "None" {
  %second = spirv.Constant 1 : i32
  %slot = spirv.Variable init(%second) : !spirv.ptr<i32, Function>
  %pair = spirv.Variable : !spirv.ptr<!spirv.struct<(i8, !spirv.array<3 x f32>)>, Function>
  %inner = spirv.AccessChain %pair[%second, %index] : !spirv.ptr<!spirv.struct<(i8, !spirv.array<3 x f32>)>, Function>, i32, i64 -> !spirv.ptr<f32, Function>
  %lane = spirv.AccessChain %p[%index, %second] : !spirv.ptr<!spirv.array<6 x vector<2xf64>>, CrossWorkgroup>, i64, i32 -> !spirv.ptr<f64, CrossWorkgroup>
  %0 = spirv.Load "CrossWorkgroup" %lane ["Volatile"] : f64
  spirv.Store "CrossWorkgroup" %lane, %0 ["Aligned", 8] : f64
  %1 = spirv.Load "Function" %slot ["Nontemporal"] : i32
  %2 = spirv.Load "StorageBuffer" %q : vector<4xf32>
  %3 = spirv.Load "Function" %pair : !spirv.struct<(i8, !spirv.array<3 x f32>)>
  %same = spirv.Bitcast %slot : !spirv.ptr<i32, Function> to !spirv.ptr<f32, Function>
  spirv.Return
}

// -----

spirv.func @groups(%x: f32, %n: i64) "None" {
  %0 = spirv.GroupFMin <Workgroup> <ExclusiveScan> %x : f32
  %1 = spirv.GroupSMax <Subgroup> <Reduce> %n : i64
  spirv.ControlBarrier <Subgroup>, <Device>, <Acquire|UniformMemory>
  spirv.Return
}

// -----

spirv.module @outer Logical GLSL450 {
  spirv.GlobalVariable @table bind(2, 5) : !spirv.ptr<!spirv.struct<(i32 [0], f64 [8])>, StorageBuffer>
  spirv.GlobalVariable @own : !spirv.ptr<!spirv.array<4 x si8>, Private>
  spirv.GlobalVariable @colour {location = 3 : i32} : !spirv.ptr<vector<4xf32>, Output>
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @main() "None" {
    %0 = spirv.mlir.addressof @table : !spirv.ptr<!spirv.struct<(i32 [0], f64 [8])>, StorageBuffer>
    %1 = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 8, 4, 2
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @packed : !spirv.ptr<!spirv.struct<(i8, !spirv.array<2 x f64>)>, Private>
}

// -----

func.func private @make() -> !spirv.array<2 x f32>
func.func @mixed(%pair: !spirv.array<2 x f32>, %flag: i1) -> !spirv.array<2 x f32> {
  %0 = spirv.CompositeExtract %pair[1 : i32] : !spirv.array<2 x f32>
  cf.cond_br %flag, ^next(%0 : f32), ^next(%0 : f32)
^next(%x: f32):
  %1 = func.call @make() : () -> !spirv.array<2 x f32>
  %2 = spirv.CompositeInsert %x, %1[0 : i32] : f32 into !spirv.array<2 x f32>
  return %2 : !spirv.array<2 x f32>
}
