// What SPIR-V has and MLIR lacks. It is written as it is printed, and reads back from generic form and bytecode.
// RUN: grep -v -e '^//' -e '^$' %s > %t && echo >> %t
// RUN: skerry opt %t --no-implicit-module | diff - %t
// RUN: skerry opt %t --no-implicit-module --mlir-print-op-generic | skerry opt --no-implicit-module | diff - %t
// RUN: skerry opt %t --no-implicit-module --emit-bytecode | skerry opt --no-implicit-module | diff - %t

spirv.module Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, RayQueryKHR], [SPV_KHR_ray_query, "SPV_ACME_unheard_of"]> {
  spirv.SpecConstant @n = 4 : i32
  spirv.GlobalInstruction @twice = "spirv.IMul"(@n, 2 : i32) : i32
  spirv.GlobalConstant @origin = [1.000000e+00 : f32, #spirv.null, #spirv.undef] : !spirv.struct<("x": f32, "rest": vector<8xi8>, i1)>
  spirv.GlobalVariable @scratch : !spirv.ptr<!spirv.array<@twice x f8E4M3FN, stride=1, ArrayStrideIdEXT=@n>, Workgroup>
  spirv.GlobalVariable @heap {data_type = i32} : !spirv.untyped_ptr<CrossWorkgroup, stride=4>
  spirv.func @types(%arg0: !spirv.sampler, %arg1: !spirv.pipe<ReadOnly>, %arg2: !spirv.opaque<"handle">, %arg3: !spirv.image<none, Dim1D, NoDepth, NonArrayed, SingleSampled, SamplerUnknown, Unknown, WriteOnly>, %arg4: !spirv.coopmatrix<@n x 8xbf16, Subgroup, MatrixA>, %arg5: !spirv.ptr<(i32) -> i32, CodeSectionINTEL>, %arg6: !spirv.struct<"a name", (i32 [UserSemantic="COLOR", LinkageAttributes=["x", 1]])>) "None" {
    %cst = spirv.Constant #spirv.null : !spirv.event
    %0 = spirv.Undef : vector<5xi13>
    spirv.Return
  }
  spirv.func @signs(%arg0: i32, %arg1: si32) "None" {
    %0 = spirv.IAdd %arg0, %arg1 : (i32, si32) -> si32
    %1 = spirv.SLessThan %arg0, %arg1 : (i32, si32) -> i1
    %2 = spirv.ShiftLeftLogical %arg0, %arg0 : (i32, i32) -> si32
    %3 = spirv.SUDot %arg1, %arg0, <PackedVectorFormat4x8Bit> : (si32, i32) -> si32
    spirv.Return
  }
  spirv.func @memory(%arg0: !spirv.untyped_ptr<CrossWorkgroup>, %arg1: !spirv.ptr<i32, Workgroup, stride=4>, %arg2: i32, %arg3: !spirv.ptr<!spirv.ray_query, Function>) "None" {
    %0 = spirv.Load %arg0 ["MakePointerVisible|NonPrivatePointer"] {make_pointer_visible = #spirv.scope<Device>} : !spirv.untyped_ptr<CrossWorkgroup> -> i32
    spirv.Store %arg1, %0 : !spirv.ptr<i32, Workgroup, stride=4>, i32
    spirv.CopyMemorySized %arg0, %arg1, %arg2 ["Aligned", 4] : !spirv.untyped_ptr<CrossWorkgroup>, !spirv.ptr<i32, Workgroup, stride=4>, i32
    %1 = spirv.AtomicIAdd <Device> (%arg2 : i32) %arg0, %0 : (!spirv.untyped_ptr<CrossWorkgroup>, i32) -> i32
    spirv.ControlBarrier <Workgroup>, (%arg2 : i32), (%0 : i32)
    spirv.INTEL.SubgroupBlockWrite %arg1, %0 : i32
    %2 = spirv.CL.vloadn %arg2, %arg1 {n = 2 : i32} : (i32, !spirv.ptr<i32, Workgroup, stride=4>) -> vector<2xi32>
    %3 = spirv.KHR.RayQueryProceed %arg3 : (!spirv.ptr<!spirv.ray_query, Function>) -> i1
    %4 = spirv.String "%d" : !spirv.string
    spirv.NonSemantic.DebugPrintf %4, %0 : (!spirv.string, i32) -> ()
    %5 = spirv.ExtInst "Acme.std" 7 (%0) : (i32) -> f32
    %6 = spirv.AccessChain %arg1[] : !spirv.ptr<i32, Workgroup, stride=4>,  -> !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
  spirv.func @exits(%arg0: i1, %arg1: i32) "None" {
    spirv.mlir.loop control(DependencyLength) attributes {dependency_length = 4 : i32} {
      spirv.Branch ^bb1
    ^bb1:  // 2 preds: ^bb0, ^bb2
      spirv.mlir.selection {
        spirv.BranchConditional %arg0, ^bb1, ^bb2
      ^bb1:  // pred: ^bb0
        spirv.mlir.break
      ^bb2:  // pred: ^bb0
        spirv.mlir.continue %arg1 : i32
      ^bb3:  // no predecessors
        spirv.mlir.merge
      }
      spirv.Unreachable
    ^bb2(%0: i32):  // no predecessors
      spirv.Branch ^bb1
    ^bb3:  // no predecessors
      spirv.mlir.merge
    }
    spirv.TerminateInvocation
  }
  spirv.EntryPoint "Kernel" @exits {name = "main"}
  spirv.ExecutionModeId @exits "LocalSizeId" @n, 1 : i32, 1 : i32
}
