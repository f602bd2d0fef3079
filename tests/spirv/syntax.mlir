// The ops, types and attributes with a syntax of their own are as in mlir-opt: text, generic form and bytecode.
// REQUIRES: mlir
// RUN: mlir-opt %s -o %t.mlir
// RUN: skerry opt %s | diff - %t.mlir
// RUN: skerry opt %s --emit-bytecode | mlir-opt | diff - %t.mlir
// RUN: mlir-opt %s --emit-bytecode | skerry opt | diff - %t.mlir
// RUN: mlir-opt %s --mlir-print-op-generic --mlir-print-debuginfo -o %t.generic
// RUN: skerry opt %s --mlir-print-op-generic --mlir-print-debuginfo | diff - %t.generic

!camera = !spirv.struct<(!spirv.matrix<4 x vector<3xf32>> [0, MatrixStride=16, ColMajor], !spirv.rtarray<f32, stride=4> [64]), Block>
!list = !spirv.struct<list, (i32 [0], !spirv.ptr<!spirv.struct<list>, CrossWorkgroup> [8])>
!picture = !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>
!canvas = !spirv.image<si32, Dim3D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32i>
!tile = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
!left = !spirv.coopmatrix<8x32xi8, Subgroup, MatrixA>
!right = !spirv.coopmatrix<32x8xi8, Subgroup, MatrixB>
!words = !spirv.ptr<i32, StorageBuffer>

spirv.module @scene Logical GLSL450 requires #spirv.vce<v1.5, [Shader, Int8], [SPV_KHR_8bit_storage]> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader], []>, api=Vulkan, AMD:DiscreteGPU:29772,
                                       #spirv.resource_limits<subgroup_size = 64, max_compute_workgroup_size = [8, 8, 8]>>
} {
  spirv.SpecConstant @width spec_id(3) = 640 : i32
  spirv.SpecConstantComposite @size (@width, @width) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @square (@width) : !spirv.array<2 x i32>
  spirv.GlobalVariable @camera bind(1, 4) {non_writable} : !spirv.ptr<!camera, StorageBuffer>
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @count initializer(@width) : !spirv.ptr<i32, Private>

  spirv.func @outside(!spirv.ptr<!list, CrossWorkgroup>) -> f32 "Pure|DontInline" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "length", linkage_type = <Import>>
  }

  spirv.func @constants() "None" {
    %0 = spirv.Constant -3 : si8
    %1 = spirv.Constant dense<[0.5, 1.5]> : vector<2xf16>
    %2 = spirv.Constant [true, false] : !spirv.array<2 x i1>
    %3 = spirv.Constant dense<[[1, 2]]> : tensor<1x2xi32> : !spirv.array<1 x !spirv.array<2 x i32>>
    %4 = spirv.Constant dense<7> : !tile
    %5 = spirv.EXT.ConstantCompositeReplicate [2.0 : f32] : vector<4xf32>
    %6 = spirv.mlir.referenceof @width : i32
    %7 = spirv.SpecConstantOperation wraps "spirv.IMul"(%6, %6) : (i32, i32) -> i32
    spirv.Return
  }

  spirv.func @memory(%i: i32, %p: !words {spirv.decoration = #spirv.decoration<Restrict>}) -> f32 "None" {
    %one = spirv.Constant 1 : i32
    %camera = spirv.mlir.addressof @camera : !spirv.ptr<!camera, StorageBuffer>
    %at = spirv.AccessChain %camera[%one, %i] : !spirv.ptr<!camera, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %at ["Aligned|Volatile", 4] {relaxed_precision} : f32
    %slot = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
    spirv.Store "Function" %slot, %i ["Nontemporal"] : i32
    spirv.CopyMemory "Function" %slot, "StorageBuffer" %p ["Volatile"] : i32
    %next = spirv.PtrAccessChain %p[%i] : !words, i32 -> !words
    %far = spirv.InBoundsPtrAccessChain %camera[%i %one, %i]
        : !spirv.ptr<!camera, StorageBuffer>, i32, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %old = spirv.AtomicCompareExchange <Device> <AcquireRelease|UniformMemory> <Acquire> %p, %i, %one : !words
    %sum = spirv.AtomicIIncrement <Workgroup> <None> %p : !words
    spirv.ControlBarrier <Workgroup>, <Device>, <Release|ImageMemory>
    spirv.ReturnValue %x : f32
  }

  spirv.func @matrices(%p: !words, %stride: i32, %a: !left, %b: !right, %m: !spirv.matrix<2 x vector<3xf32>>) "None" {
    %c = spirv.KHR.CooperativeMatrixLoad %p, %stride, <RowMajor>, <Aligned>, 16 : !words, i32 -> !tile
    %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|AccSat> : !left, !right -> !tile
    spirv.KHR.CooperativeMatrixStore %p, %d, %stride, <ColumnMajor> : !words, !tile, i32
    %t = spirv.Transpose %m : !spirv.matrix<2 x vector<3xf32>> -> !spirv.matrix<3 x vector<2xf32>>
    %column = spirv.CompositeExtract %t[2 : i32] : !spirv.matrix<3 x vector<2xf32>>
    %v = spirv.MatrixTimesVector %m, %column : !spirv.matrix<2 x vector<3xf32>>, vector<2xf32> -> vector<3xf32>
    %w = spirv.VectorShuffle [4 : i32, -1 : i32] %v, %column : vector<3xf32>, vector<2xf32> -> vector<2xf32>
    %pair = spirv.UMulExtended %stride, %stride : !spirv.struct<(i32, i32)>
    %dot = spirv.SDotAccSat %stride, %stride, %stride, <PackedVectorFormat4x8Bit> : i32 -> i32
    spirv.Return
  }

  spirv.func @images(%s: !spirv.sampled_image<!picture>, %c: !canvas, %uv: vector<3xf32>, %d: vector<2xf32>, %at: vector<3xi32>) "None" {
    %0 = spirv.ImageSampleImplicitLod %s, %uv : !spirv.sampled_image<!picture>, vector<3xf32> -> vector<4xf32>
    %1 = spirv.ImageSampleExplicitLod %s, %uv ["Grad"], %d, %d
        : !spirv.sampled_image<!picture>, vector<3xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
    %2 = spirv.Image %s : !spirv.sampled_image<!picture>
    %3 = spirv.ImageRead %c, %at : !canvas, vector<3xi32> -> vector<4xsi32>
    spirv.ImageWrite %c, %at, %3 : !canvas, vector<3xi32>, vector<4xsi32>
    %4 = spirv.ImageQuerySize %c : !canvas -> vector<3xi32>
    spirv.Return
  }

  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 4, 1]>} {
    %zero = spirv.Constant 0 : i32
    %four = spirv.Constant 4 : i32
    %last = spirv.mlir.loop control(DontUnroll) -> i32 {
      spirv.Branch ^header(%zero : i32)
    ^header(%i: i32):
      %more = spirv.ULessThan %i, %four : i32
      spirv.BranchConditional %more [9, 1], ^continue, ^merge
    ^continue:
      %next = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i cluster_size(%four) : i32, i32 -> i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge %i : i32
    }
    spirv.mlir.selection control(Flatten) {
      spirv.Switch %last : i32, [default: ^merge, 2: ^call, -1: ^merge]
    ^call:
      spirv.FunctionCall @constants() : () -> ()
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id, @camera
  spirv.ExecutionMode @main "LocalSize", 8, 4, 1
}
