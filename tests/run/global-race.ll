; RUN: %npy make %t.npy "array([5], int32)"
; RUN: not skerry run %s --kernel plain --grid 3 --threads 1 inout:%t.npy 2>&1 | FileCheck %s
; RUN: %npy is %t.npy "[5]"
; RUN: skerry run %s --kernel atomic --grid 30 --block 40 inout:%t.npy
; RUN: %npy is %t.npy "[1205]"
; RUN: not skerry run %s --kernel narrow --grid 2 --block 8 inout:%t.npy 2>&1 | FileCheck %s --check-prefix NARROW
; RUN: skerry run %s --kernel narrow --grid 1 --block 8 inout:%t.npy
; RUN: skerry run %s --kernel same_value --grid 4 --block 64 inout:%t.npy
; RUN: %npy is %t.npy "[7]"

define ptx_kernel void @plain(ptr %count) {
  ; CHECK: .ll:[[@LINE+1]]:{{.*}} error: data race on global memory at offset 0 of {{.*}}: thread (0,0,0) of work-group (1,0,0) reads here
  %old = load i32, ptr %count
  %new = add i32 %old, 1
  ; CHECK: .ll:[[@LINE+1]]:{{.*}} note: thread (0,0,0) of work-group (0,0,0) wrote it here
  store i32 %new, ptr %count
  ret void
}

define ptx_kernel void @atomic(ptr %count) {
  %old = atomicrmw add ptr %count, i32 1 monotonic
  ret void
}

define ptx_kernel void @narrow(ptr %count) {
  ; NARROW: .ll:[[@LINE+1]]:{{.*}} error: data race on global memory
  %old = atomicrmw add ptr %count, i32 1 syncscope("block") monotonic
  ret void
}

define ptx_kernel void @same_value(ptr %count) {
  store i32 7, ptr %count
  ret void
}
