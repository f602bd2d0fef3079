; Every form that the direct reader knows.
source_filename = "kernel.cu"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Outer = type { %"inner<int>", [2 x half] }
%"inner<int>" = type <{ i8, i32 }>

$helper = comdat any

@.str = private unnamed_addr constant [5 x i8] c"%d\\\0A\00", align 1
@tile = internal addrspace(3) global [8 x %struct.Outer] undef, align 16
@table = addrspace(4) externally_initialized constant [3 x float] [float 1.500000e+00, float 0x3FB99999A0000000, float -0.000000e+00], section "data"
@record = weak hidden addrspace(1) global %struct.Outer { %"inner<int>" <{ i8 -1, i32 7 }>, [2 x half] [half 0xH3C00, half 0xHFC00] }
@pointers = dso_local addrspace(1) global [2 x ptr] [ptr null, ptr addrspacecast (ptr addrspace(1) @record to ptr)]
@zeros = addrspace(1) global [2 x [2 x i16]] zeroinitializer
@rows = addrspace(1) constant [3 x [2 x i16]] [[2 x i16] [i16 1, i16 -2], [2 x i16] zeroinitializer, [2 x i16] [i16 7, i16 7]]
@words = addrspace(1) constant [2 x [3 x i8]] [[3 x i8] c"no\00", [3 x i8] c"yes"]
@nans = addrspace(1) constant [3 x float] [float 0x7FFFFFFFE0000000, float 0xFFF8000020000000, float 0x7FF4000000000000]
@wideNan = addrspace(1) constant double 0xFFF0000000000001
@threadIdx = extern_weak dso_local addrspace(1) global %struct.Outer, align 1
@dynamic = external local_unnamed_addr addrspace(3) global [0 x i8], align 4

define linkonce_odr fastcc noundef float @helper(ptr noundef readonly byval(%struct.Outer) align 4 captures(none) %pair, float nofpclass(nan inf) %x) #1 comdat align 2 {
entry:
  %field = getelementptr inbounds nuw %struct.Outer, ptr %pair, i32 0, i32 1, i64 1
  %narrow = load half, ptr %field, align 2, !tbaa !3, !alias.scope !9, !noundef !{}
  %wide = fpext contract half %narrow to float
  %sum = fadd nnan ninf float %wide, %x
  %negated = fneg fast float %sum
  %less = fcmp nsz olt float %negated, 0x7FF0000000000000
  %chosen = select i1 %less, float %negated, float 2.000000e+00
  ret float %chosen
}

define [2 x ptr] @addresses(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 2) %image) {
  %event = call target("spirv.Event") @copy(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 2) %image)
  ret [2 x ptr] [ptr @optional, ptr addrspacecast (ptr addrspace(1) @threadIdx to ptr)]
}

define ptx_kernel void @kernel(ptr noalias initializes((0, 4)) %0, i32 range(i32 0, 99) %1, ptr dereferenceable(8) %2) #0 {
  %4 = alloca %struct.Outer, align 4
  %5 = alloca i32, i32 %1, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #2
  call void @llvm.experimental.noalias.scope.decl(metadata !9)
  %6 = tail call noundef range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  call void @llvm.memcpy.p0.p3.i64(ptr align 4 %4, ptr addrspace(3) align 4 getelementptr (i8, ptr addrspace(3) @tile, i64 12), i64 12, i1 false), !noalias !9
  br label %7

7:                                                ; preds = %7, %3
  %8 = phi i32 [ %6, %3 ], [ %12, %7 ]
  %9 = phi float [ 0.000000e+00, %3 ], [ %11, %7 ]
  %10 = call fastcc noundef float @helper(ptr byval(%struct.Outer) align 4 %4, float %9) #2
  %11 = call contract float @llvm.fma.f32(float %10, float %9, float 5.000000e-01)
  %12 = add nuw nsw i32 %8, 1
  %13 = icmp samesign ult i32 %12, %1
  br i1 %13, label %7, label %14, !llvm.loop !6, !prof !10

14:
  %15 = atomicrmw volatile and ptr %0, i32 -2 syncscope("block") monotonic, align 4
  %16 = cmpxchg weak ptr %0, i32 %15, i32 4294967295 acq_rel acquire, align 4
  %17 = extractvalue { i32, i1 } %16, 0
  %18 = load atomic i32, ptr %2 acquire, align 4, !range !11
  fence syncscope("device") seq_cst
  switch i32 %18, label %done [
    i32 -1, label %vectors
    i32 3, label %never
    i32 4, label %done
  ]

never:
  unreachable

vectors:
  %19 = insertelement <2 x i32> <i32 1, i32 poison>, i32 %17, i64 1
  %20 = shufflevector <2 x i32> %19, <2 x i32> splat (i32 3), <4 x i32> <i32 3, i32 poison, i32 0, i32 1>
  %21 = or disjoint <4 x i32> %20, <i32 1, i32 2, i32 4, i32 8>
  %22 = extractelement <4 x i32> %21, i32 2
  %23 = sdiv exact i32 %22, 2
  %24 = zext nneg i32 %23 to i64
  %25 = getelementptr i32, ptr %5, i64 %24
  %26 = insertvalue { i32, i1 } %16, i1 true, 1
  store volatile { i32, i1 } %26, ptr %25, align 4
  %27 = call i32 asm sideeffect "mov.b32 $0, $1;\0A", "=r,r"(i32 %23) #2, !srcloc !12
  %28 = call i32 @llvm.ctlz.i32(i32 %27, i1 true)
  %29 = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %28, i32 1, i32 0)
  %30 = call i32 (ptr, ...) @report(ptr @.str, i32 %29)
  %31 = trunc nuw i32 %30 to i16
  %32 = freeze i16 %31
  store i16 %32, ptr %2, align 2, !nontemporal !12
  br label %done

done:
  %last = phi i32 [ 0, %14 ], [ %29, %vectors ], [ 0, %14 ]
  store i32 %last, ptr %0, align 4
  ret void
}

declare i32 @report(ptr, ...) local_unnamed_addr #1
declare target("spirv.Event") @copy(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 2))
declare extern_weak void @optional()
declare float @llvm.fma.f32(float, float, float)

attributes #0 = { convergent mustprogress nounwind "nvvm.maxntid"="64,1" "target-cpu"="sm_90" "target-features"="+ptx80,+sm_90" }
attributes #1 = { noinline memory(read, argmem: readwrite) "frame-pointer"="all" }
attributes #2 = { convergent nounwind }

!llvm.module.flags = !{!0, !13}
!llvm.ident = !{!1}

!0 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!1 = !{!"a front end"}
!2 = !{!"root"}
!3 = !{!4, !4, i64 0}
!4 = !{!"half", !2, i64 0}
!5 = !{!"llvm.loop.unroll.count", i32 2}
!6 = distinct !{!6, !5}
!7 = distinct !{!7, !"domain"}
!8 = distinct !{!8, !7}
!9 = !{!8}
!10 = !{!"branch_weights", i32 9, i32 1}
!11 = !{i32 0, i32 5}
!12 = !{i32 1}
!13 = !{i32 2, !"SDK Version", [2 x i32] [i32 12, i32 9]}
