; What a module only declares has an address, and it is a fault only to use what lies there.
; RUN: skerry run %s --kernel read out:%t.npy:i32:1 i1:false && %npy is %t.npy '[5]'
; RUN: skerry run %s --kernel call out:%t.npy:i32:1 i64:0 && %npy is %t.npy '[7]'
; RUN: not skerry run %s --kernel read out:%t.npy:i32:1 i1:true 2>&1 | FileCheck %s --check-prefix READ
; RUN: not skerry run %s --kernel call out:%t.npy:i32:1 i64:1 2>&1 | FileCheck %s --check-prefix CALL
; RUN: skerry compile %s --target sm_90 -o %t.ptx
; RUN: skerry run %t.ptx --kernel read out:%t.npy:i32:1 u8:0 && %npy is %t.npy '[5]'

@elsewhere = external addrspace(1) global i32
@here = addrspace(1) global i32 5
@table = addrspace(1) constant [2 x ptr] [ptr @seven, ptr @abstract]

declare i32 @abstract()

define i32 @seven() {
  ret i32 7
}

define ptx_kernel void @read(ptr %out, i1 %outside) {
  %at = select i1 %outside, ptr addrspace(1) @elsewhere, ptr addrspace(1) @here
  ; READ: .ll:[[@LINE+1]]:{{.*}} error: out-of-bounds read of 4 bytes at offset 0 of the undefined @elsewhere
  %value = load volatile i32, ptr addrspace(1) %at
  store i32 %value, ptr %out
  ret void
}

define ptx_kernel void @call(ptr %out, i64 %index) {
  %at = getelementptr ptr, ptr addrspace(1) @table, i64 %index
  %function = load ptr, ptr addrspace(1) %at
  ; CALL: .ll:[[@LINE+1]]:{{.*}} error: the function that is called has no body
  %value = call i32 %function()
  store i32 %value, ptr %out
  ret void
}
