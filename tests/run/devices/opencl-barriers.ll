; A value that was read from shared memory keeps it over barriers, which PoCL 7.1 gets wrong unless it is told otherwise.
; REQUIRES: opencl
; RUN: env POCL_KERNEL_CACHE=0 skerry run %s --on opencl --block 64 out:%t.npy:i32:64
; RUN: %npy is %t.npy 'arange(64) ^ 1'

target triple = "spir64"

@cells = internal addrspace(3) global [64 x i32] undef

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent

define spir_kernel void @keep(ptr addrspace(1) %out) {
  %self = call spir_func i64 @_Z12get_local_idj(i32 0)
  %number = trunc i64 %self to i32
  %own = getelementptr i32, ptr addrspace(3) @cells, i64 %self
  %other = xor i64 %self, 1
  %theirs = getelementptr i32, ptr addrspace(3) @cells, i64 %other
  store i32 %number, ptr addrspace(3) %own
  call spir_func void @_Z7barrierj(i32 1)
  %kept = load i32, ptr addrspace(3) %theirs
  call spir_func void @_Z7barrierj(i32 1)
  store i32 0, ptr addrspace(3) %own
  call spir_func void @_Z7barrierj(i32 1)
  %zero = load i32, ptr addrspace(3) %theirs
  %sum = add i32 %kept, %zero
  %place = getelementptr i32, ptr addrspace(1) %out, i64 %self
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
