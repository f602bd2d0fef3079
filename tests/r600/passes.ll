; Each stage is a pass that --print-after shows.
; RUN: skerry compile %s --target cypress --print-after=all -o %t.o 2>&1 | FileCheck %s
; RUN: skerry compile %s --target cayman --print-after=r600-schedule -o %t.o 2>&1 | FileCheck %s --check-prefix=CAYMAN
; RUN: llvm-readelf --file-header --symbols --relocs %t.o | FileCheck %s --check-prefix=ELF

; CHECK-LABEL: After r600-arguments
; CHECK: llvm.load {{.*}} !llvm.ptr<7> -> f32
; CHECK-LABEL: After legalize
; CHECK-LABEL: After structurize

; CHECK-LABEL: After r600-select
; CHECK: MULADD_IEEE %{{.*}}, -CB0[2].z, 0x3f000000
; CHECK: PRED_SET
; CHECK-NEXT: {{^}}if
; CHECK: LDS_WRITE

; The sum's term that is fetched is added last.
; CHECK-LABEL: After r600-rebalance
; CHECK: [[FETCHED:%[0-9]+]] = VFETCH #1+16
; CHECK: ADD_INT {{.*}}CB0[2].w
; CHECK-NEXT: ADD_INT %{{[0-9]+}}, [[FETCHED]]

; CHECK-LABEL: After r600-merge-vectors
; CHECK: STORE_RAW #0+0 %{{[0-9]+}}@[[GROUP:g[0-9]+]].x, %{{[0-9]+}}@[[GROUP]].y, _, _, %{{[0-9]+}}.x

; CHECK-LABEL: After r600-coalesce
; CHECK-LABEL: After r600-predicate
; CHECK-NOT: PRED_SET
; CHECK: (if %{{[0-9]+}}) LDS_WRITE

; CHECK-LABEL: After r600-schedule
; CHECK: t: %{{.*}} = MULLO_INT
; CHECK: (predicated) LDS_WRITE
; CHECK-LABEL: After r600-allocate
; CHECK: STORE_RAW #0+0 [[DATA:T[0-9]]].x, [[DATA]].y

; CHECK-LABEL: After r600-merge-clauses
; CHECK: fetch clause
; CHECK-NEXT: VFETCH
; CHECK-NEXT: VFETCH
; CHECK-LABEL: After r600-finalize
; CHECK: 1: TEX

; CAYMAN: * x: {{.*}}MULLO_INT
; CAYMAN-NEXT: y: {{.*}}MULLO_INT
; CAYMAN-NEXT: z: {{.*}}MULLO_INT
; CAYMAN-NEXT: w: {{.*}}MULLO_INT

; ELF: Machine: EM_AMDGPU
; ELF: Flags: 0xf, cayman
; ELF: R_AMDGPU_ABS32 {{.*}} .text
; ELF: 8 OBJECT LOCAL {{.*}} table
; ELF: FUNC GLOBAL {{.*}} stages

@table = internal addrspace(4) constant [2 x float] [float 1.5, float 2.5], align 4

define amdgpu_kernel void @stages(ptr addrspace(1) %cells, float %scale, i32 %bias, ptr addrspace(3) %shared) {
  %lane = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %cell = getelementptr inbounds [8 x i32], ptr addrspace(1) %cells, i32 %lane, i32 4
  %word = load i32, ptr addrspace(1) %cell, align 4
  %entry = getelementptr float, ptr addrspace(4) @table, i32 %group
  %weight = load float, ptr addrspace(4) %entry, align 4
  %negated = fneg float %scale
  %product = fmul float %weight, %negated
  %real = fadd float %product, 0.5
  %early = add i32 %word, %lane
  %sum = add i32 %early, %bias
  %square = mul i32 %sum, %sum
  %bits = bitcast float %real to i32
  %low = insertelement <2 x i32> poison, i32 %square, i32 0
  %both = insertelement <2 x i32> %low, i32 %bits, i32 1
  store <2 x i32> %both, ptr addrspace(1) %cell, align 4
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %share, label %done
share:
  store i32 %square, ptr addrspace(3) %shared, align 4
  br label %done
done:
  ret void
}
