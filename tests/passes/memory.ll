; RUN: skerry translate --import-llvm %s -o %t.mlir
; RUN: skerry opt %t.mlir --skerry-forward-memory | FileCheck %s --check-prefix=FORWARD
; RUN: skerry opt %t.mlir --skerry-simplify --skerry-vectorize-memory | FileCheck %s --check-prefix=VECTOR
; RUN: skerry opt %t.mlir --skerry-invariant-loads | FileCheck %s --check-prefix=INVARIANT
; RUN: skerry opt %t.mlir --skerry-infer-address-spaces | FileCheck %s --check-prefix=SPACE

@tile = internal addrspace(3) global [64 x i32] undef

; FORWARD-LABEL: @forwarded
; FORWARD-NOT: llvm.{{load|store}}
; FORWARD: llvm.store %arg3, %arg0
; FORWARD-NEXT: llvm.store %arg2, %arg1
; FORWARD-NEXT: barrier
; FORWARD-NEXT: llvm.load %arg0
define i32 @forwarded(ptr addrspace(3) %shared, ptr addrspace(1) %global, i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(3) %shared
  store i32 %y, ptr addrspace(1) %global
  %seen = load i32, ptr addrspace(3) %shared
  store i32 %y, ptr addrspace(3) %shared
  store i32 %seen, ptr addrspace(1) %global
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %others = load i32, ptr addrspace(3) %shared
  ret i32 %others
}

; VECTOR-LABEL: @pair
; VECTOR: llvm.load %arg0 {alignment = 8 : i64} : !llvm.ptr -> vector<2xf32>
; VECTOR-COUNT-2: llvm.store {{.*}} : f32
; INVARIANT-LABEL: @pair
; INVARIANT-COUNT-2: llvm.load %{{.*}} invariant
define ptx_kernel void @pair(ptr noalias %from, ptr %unaligned) {
  %a = load float, ptr %from, align 8
  store float %a, ptr %unaligned, align 4
  %from1 = getelementptr float, ptr %from, i32 1
  %to1 = getelementptr float, ptr %unaligned, i32 1
  %b = load float, ptr %from1, align 4
  store float %b, ptr %to1, align 4
  ret void
}

; VECTOR-LABEL: @overlapping
; VECTOR-NOT: vector<
; INVARIANT-LABEL: @overlapping
; INVARIANT-NOT: invariant
define ptx_kernel void @overlapping(ptr noalias %p, i32 %i) {
  %a = load float, ptr %p, align 8
  %anywhere = getelementptr float, ptr %p, i32 %i
  store float %a, ptr %anywhere
  %p1 = getelementptr float, ptr %p, i32 1
  %b = load float, ptr %p1, align 4
  store float %b, ptr %anywhere
  ret void
}

; SPACE-LABEL: @spaces
; SPACE: ^bb1(%[[AT:.*]]: !llvm.ptr<3>):
; SPACE: llvm.load %[[AT]] {{.*}} : !llvm.ptr<3> -> i32
; SPACE: llvm.store {{.*}} : i32, !llvm.ptr<1>
; SPACE: llvm.store {{.*}} : i32, !llvm.ptr{{$}}
define ptx_kernel void @spaces(ptr %out, i1 %c) {
entry:
  br label %loop
loop:
  %at = phi ptr [addrspacecast (ptr addrspace(3) @tile to ptr), %entry], [%next, %loop]
  %x = load i32, ptr %at
  store i32 %x, ptr %out
  %either = select i1 %c, ptr %at, ptr %out
  store i32 0, ptr %either
  %next = getelementptr i32, ptr %at, i32 1
  br i1 %c, label %loop, label %done
done:
  ret void
}
