; RUN: skerry compile %s --target sm_90 | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: skerry compile %s --target sm_90 --relaxed-atomics | FileCheck %s --check-prefixes=CHECK,RELAXED

; KEPT: fence.sc.sys
; KEPT-NEXT: atom.acquire.sys.global.add.u32
; RELAXED-NOT: fence
; RELAXED: atom.relaxed.sys.global.add.u32
; The orderings that a program can only have asked for stay.
; CHECK: atom.release.sys.global.xor.b32
; CHECK: fence.sc.sys
; CHECK-NEXT: atom.acquire.sys.global.cas.b32
define ptx_kernel void @count(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst
  %flipped = atomicrmw xor ptr addrspace(1) %p, i32 %old release
  %pair = cmpxchg ptr addrspace(1) %p, i32 %old, i32 %flipped seq_cst seq_cst
  ret void
}
