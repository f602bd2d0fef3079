; RUN: not skerry run %s --kernel global out:%t.npy:i32:4 i64:16 2>&1 | FileCheck %s --check-prefix PAST
; RUN: not skerry run %s --kernel global out:%t.npy:i32:4 i64:-4 --no-check 2>&1 | FileCheck %s --check-prefix BEFORE
; RUN: not skerry run %s --kernel global out:%t.npy:i32:4 i64:6 2>&1 | FileCheck %s --check-prefix ALIGN
; RUN: not skerry run %s --kernel global null i64:0 2>&1 | FileCheck %s --check-prefix NULL
; RUN: skerry run %s --kernel global out:%t.npy:i32:4 i64:12
; RUN: %npy is %t.npy "[0, 0, 0, 1]"
; RUN: not skerry run %s --kernel shared --shared-bytes 16 i64:4 2>&1 | FileCheck %s --check-prefix SHARED
; RUN: skerry run %s --kernel shared --shared-bytes 20 i64:4
; RUN: not skerry run %s --kernel local i64:3 2>&1 | FileCheck %s --check-prefix LOCAL
; RUN: skerry run %s --kernel local i64:2
; RUN: not skerry run %s --kernel constant 2>&1 | FileCheck %s --check-prefix CONSTANT

@dynamic = external addrspace(3) global [0 x i32]
@table = addrspace(4) constant i32 3

define ptx_kernel void @global(ptr %out, i64 %offset) {
  %at = getelementptr i8, ptr %out, i64 %offset
  ; PAST: .ll:[[@LINE+4]]:{{.*}} error: out-of-bounds write of 4 bytes at offset 16 of {{.*}}.npy (16 bytes), in thread (0,0,0)
  ; BEFORE: .ll:[[@LINE+3]]:{{.*}} error: out-of-bounds write of 4 bytes at offset -4
  ; ALIGN: .ll:[[@LINE+2]]:{{.*}} error: misaligned write at offset 6 {{.*}} multiple of 4
  ; NULL: .ll:[[@LINE+1]]:{{.*}} error: out-of-bounds write of 4 bytes at the null address
  store i32 1, ptr %at, align 4
  ret void
}

define ptx_kernel void @shared(i64 %index) {
  %at = getelementptr i32, ptr addrspacecast (ptr addrspace(3) @dynamic to ptr), i64 %index
  ; SHARED: .ll:[[@LINE+1]]:{{.*}} error: out-of-bounds write of 4 bytes at offset 16 of dynamic shared memory
  store i32 1, ptr %at
  ret void
}

define ptx_kernel void @local(i64 %index) {
  %first = alloca [3 x i32]
  %second = alloca [3 x i32]
  %at = getelementptr i32, ptr %first, i64 %index
  ; LOCAL: .ll:[[@LINE+1]]:{{.*}} error: out-of-bounds read of 4 bytes at local address
  %value = load i32, ptr %at
  ret void
}

define ptx_kernel void @constant() {
  ; CONSTANT: .ll:[[@LINE+1]]:{{.*}} error: write to constant memory at offset 0 of @table
  store i32 1, ptr addrspacecast (ptr addrspace(4) @table to ptr)
  ret void
}
