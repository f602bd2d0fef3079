; A generic pointer that starts before shared memory, as for an array that counts from one, still reaches it.
; The distance is more than chips from sm_90 on allow.
; RUN: skerry compile %s --target sm_80 -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: skerry run %t.ptx --block 1 out:%t.npy:i32:1 i64:-1000000
; RUN: %npy is %t.npy "[7]"

; CHECK:      cvt.s64.s32 [[WIDE:%rd[0-9]+]],
; CHECK-NEXT: cvta.shared.u64 {{.*}}, [[WIDE]];
@array = internal addrspace(3) global [64 x i32] undef

define void @set(ptr %before) noinline {
  %first = getelementptr i32, ptr %before, i64 1000000
  store i32 7, ptr %first
  ret void
}

define ptx_kernel void @kernel(ptr %out, i64 %index) {
  %before = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @array to ptr), i64 %index
  call void @set(ptr %before)
  %first = load i32, ptr addrspace(3) @array
  store i32 %first, ptr %out
  ret void
}
