; OpenCL's printf becomes NVIDIA's vprintf.
; RUN: skerry compile %s --target sm_90 -o %t.ptx && FileCheck %s --check-prefix=PTX --implicit-check-not=' printf' < %t.ptx
; RUN: skerry run %t.ptx i32:7 | FileCheck %s
; PTX: vprintf
; CHECK: 7 0.50 word

target triple = "spir64"

@format = private addrspace(2) constant [12 x i8] c"%d %.2f %s\0A\00"
@word = private addrspace(2) constant [5 x i8] c"word\00"

declare spir_func i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @show(i32 %n) {
  %status = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 %n, double 0.5, ptr addrspace(2) @word)
  ret void
}
