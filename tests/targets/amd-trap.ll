; On gfx11, LLVM forgets to expand the pseudo-instructions that follow a block which ends in a trap.
; RUN: skerry compile %s --target gfx1100 -O0 -o %t.hsaco
; RUN: skerry compile %s --target gfx1100 -O2 -o %t.hsaco
; RUN: skerry compile %s --target gfx1103 -O3 -o %t.hsaco
; RUN: skerry compile %s --target gfx1100 -O0 --emit asm | FileCheck %s
; RUN: skerry compile %s --target gfx1100 -O2 --emit asm | FileCheck %s

; CHECK-LABEL: trap:
; CHECK: s_addc_u32
; CHECK: global_store_b32
define amdgpu_kernel void @trap(ptr addrspace(1) %out, i1 %fails, i64 %index) {
  br i1 %fails, label %stop, label %go
stop:
  call void @llvm.trap()
  unreachable
go:
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 0, ptr addrspace(1) %at
  ret void
}

; CHECK-LABEL: sanitised:
; CHECK: s_addc_u32
; CHECK: global_store_b32
define amdgpu_kernel void @sanitised(ptr addrspace(1) %out, i1 %fails, i64 %index) {
  br i1 %fails, label %stop, label %go
stop:
  call void @llvm.ubsantrap(i8 1)
  unreachable
go:
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %index
  store i32 0, ptr addrspace(1) %at
  ret void
}
