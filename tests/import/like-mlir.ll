; Where MLIR loses nothing, the output is mlir-translate's, byte for byte.
; REQUIRES: mlir
; RUN: mlir-translate --import-llvm --mlir-print-debuginfo %s -o %t.expected
; RUN: skerry translate --import-llvm --mlir-print-debuginfo %s | diff %t.expected -
; RUN: mlir-translate --import-llvm --prefer-unregistered-intrinsics --import-structs-as-literals %S/Inputs/flags.ll -o %t.expected
; RUN: skerry translate --import-llvm --prefer-unregistered-intrinsics --import-structs-as-literals %S/Inputs/flags.ll | diff %t.expected -

source_filename = "like.c"
target datalayout = "E-p3:32:32-i64:64:128-A5-n16:32-S64-m:e-Fi8"
target triple = "nvptx64-nvidia-cuda"
module asm "// first"

%pair = type <{ i8, [2 x float] }>
$shared = comdat largest

@0 = private unnamed_addr constant [3 x i8] c"hi\00", align 2
@grid = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> splat (i16 -1)], comdat($shared), section "data"
@zeros = internal addrspace(3) global %pair zeroinitializer
@links = constant { ptr, i64 } { ptr getelementptr inbounds (i8, ptr @grid, i64 2), i64 ptrtoint (ptr @0 to i64) }, !dbg !20
@other = weak hidden alias i32, ptr @grid
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @start, ptr null }]

define void @start() cold "target-cpu"="sm_90" {
  ret void
}
declare noundef i32 @print(ptr readonly captures(none), ...)

define fastcc float @work(ptr noalias align 16 %p, i32 range(i32 0, 9) %n, <4 x i1> %mask) nounwind memory(argmem: readwrite) !dbg !10 {
entry:
  %lane = call range(i32 0, 64) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  #dbg_value(i32 %n, !12, !DIExpression(DW_OP_plus_uconst, 4), !13)
  %field = getelementptr inbounds %pair, ptr %p, i32 %lane, i32 1, i64 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %x = load volatile float, ptr %field, !tbaa !1, !alias.scope !{!5}, !llvm.access.group !7, !dbg !14
  %more = call nnan contract float @llvm.fma.f32(float %x, float 2.0, float %sum)
  %next = add nuw nsw i32 %i, 1
  %done = icmp uge i32 %next, %n
  br i1 %done, label %exit, label %loop, !llvm.loop !6, !prof !{!"branch_weights", i32 1, i32 9}
exit:
  %wide = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 8 %p, <4 x i1> %mask, <4 x float> poison)
  %swap = cmpxchg weak ptr %p, i32 1, i32 %n syncscope("block") acq_rel monotonic
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 12, i1 false)
  %zeros = call i32 @llvm.cttz.i32(i32 %n, i1 true)
  %count = tail call i32 (ptr, ...) @print(ptr @0, i32 %zeros) convergent
  switch i32 %count, label %out [ i32 -1, label %never ]
never:
  unreachable
out:
  ret float %more
}

!llvm.dbg.cu = !{!8}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{!2, !2, i64 0}
!2 = !{!"float", !3, i64 0}
!3 = !{!"root"}
!4 = distinct !{!4, !"domain"}
!5 = distinct !{!5, !4}
!6 = distinct !{!6, !13, !{!"llvm.loop.unroll.count", i32 4}, !{!"llvm.loop.parallel_accesses", !7}}
!7 = distinct !{}
!8 = distinct !DICompileUnit(language: DW_LANG_C99, file: !9, emissionKind: FullDebug, globals: !{!20})
!9 = !DIFile(filename: "like.c", directory: "/")
!10 = distinct !DISubprogram(name: "work", file: !9, line: 3, type: !DISubroutineType(types: !{null, !16}), unit: !8, spFlags: DISPFlagDefinition)
!11 = distinct !DISubprogram(name: "inlined", file: !9, line: 1, unit: !8, spFlags: DISPFlagDefinition)
!12 = !DILocalVariable(name: "n", arg: 2, scope: !10, type: !16)
!13 = !DILocation(line: 4, column: 2, scope: !10)
!14 = !DILocation(line: 2, column: 7, scope: !11, inlinedAt: !13)
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "list", size: 64, elements: !{!17})
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !16)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "links", scope: !8, file: !9, line: 1, type: !15, isDefinition: true)
