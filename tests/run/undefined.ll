; Each kernel is at fault with i32:1, and clean with i32:0.
; RUN: not skerry run %s --kernel branch out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix BRANCH
; RUN: skerry run %s --kernel branch out:%t.npy:i32:2 i32:0
; RUN: not skerry run %s --kernel address out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix ADDRESS
; RUN: skerry run %s --kernel address out:%t.npy:i32:2 i32:0
; RUN: not skerry run %s --kernel copied out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix STORE
; RUN: skerry run %s --kernel copied out:%t.npy:i32:2 i32:0
; RUN: %npy is %t.npy "[9, 0]"
; RUN: not skerry run %s --kernel overflow out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix POISON
; RUN: skerry run %s --kernel overflow out:%t.npy:i32:2 i32:0
; RUN: not skerry run %s --kernel shift out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix SHIFT
; RUN: skerry run %s --kernel shift out:%t.npy:i32:2 i32:0
; RUN: not skerry run %s --kernel divide out:%t.npy:i32:2 i32:1 2>&1 | FileCheck %s --check-prefix DIVIDE
; RUN: skerry run %s --kernel divide out:%t.npy:i32:2 i32:0

@pair = internal addrspace(3) global [2 x i32] undef

define ptx_kernel void @branch(ptr %out, i32 %index) {
  store i32 0, ptr addrspace(3) @pair
  %at = getelementptr i32, ptr addrspace(3) @pair, i32 %index
  %value = load i32, ptr addrspace(3) %at
  %zero = icmp eq i32 %value, 0
  ; BRANCH: .ll:[[@LINE+2]]:{{.*}} error: an uninitialised value reaches a branch
  ; BRANCH: .ll:[[@LINE-3]]:{{.*}} note: it comes from this 'llvm.load'
  br i1 %zero, label %yes, label %no
yes:
  ret void
no:
  ret void
}

define ptx_kernel void @address(ptr %out, i32 %index) {
  %local = alloca [2 x i32]
  store i32 1, ptr %local
  %at = getelementptr i32, ptr %local, i32 %index
  %value = load i32, ptr %at
  %target = getelementptr i32, ptr %out, i32 %value
  ; ADDRESS: .ll:[[@LINE+1]]:{{.*}} error: an uninitialised value reaches an address
  store i32 1, ptr %target
  ret void
}

; Half of the word is defined. Copying all of it is no fault; storing the other half to global memory is.
define ptx_kernel void @copied(ptr %out, i32 %index) {
  %local = alloca i64
  store i32 9, ptr %local
  call void @llvm.memcpy.p3.p0.i64(ptr addrspace(3) @pair, ptr %local, i64 8, i1 false)
  %both = load i64, ptr addrspace(3) @pair, align 4
  %halves = bitcast i64 %both to <2 x i32>
  %half = extractelement <2 x i32> %halves, i32 %index
  ; STORE: .ll:[[@LINE+1]]:{{.*}} error: an uninitialised value reaches a store to global memory
  store i32 %half, ptr %out
  ret void
}

define ptx_kernel void @overflow(ptr %out, i32 %step) {
  %sum = add nsw i32 2147483647, %step
  %negative = icmp slt i32 %sum, 0
  ; POISON: .ll:[[@LINE+2]]:{{.*}} error: poison reaches a branch
  ; POISON: .ll:[[@LINE-3]]:{{.*}} note: it comes from this 'llvm.add'
  br i1 %negative, label %yes, label %no
yes:
  ret void
no:
  ret void
}

; Poison that a select does not pick is harmless.
define ptx_kernel void @shift(ptr %out, i32 %pick) {
  %far = lshr i32 1, 32
  %picked = trunc i32 %pick to i1
  %index = select i1 %picked, i32 %far, i32 1
  %at = getelementptr i32, ptr %out, i32 %index
  ; SHIFT: .ll:[[@LINE+1]]:{{.*}} error: poison reaches an address
  store i32 1, ptr %at
  ret void
}

define ptx_kernel void @divide(ptr %out, i32 %less) {
  %divisor = sub i32 1, %less
  ; DIVIDE: .ll:[[@LINE+1]]:{{.*}} error: division by zero
  %quotient = udiv i32 7, %divisor
  ret void
}
