; Only the functions that are called come in, as internal ones, with the arms that reflection rules out left behind.
; REQUIRES: libdevice
; RUN: skerry compile %s --target sm_80 -O0 | FileCheck %s --implicit-check-not=__nvvm_reflect --implicit-check-not=__nv_cosf --implicit-check-not=approx.ftz
; RUN: sed 's/reflect-ftz", i32 0/reflect-ftz", i32 1/' %s > %t.ll
; RUN: skerry compile %t.ll --target sm_80 | FileCheck %s --check-prefix=FTZ
; RUN: not skerry compile %s --target sm_80 --libdevice %t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
; RUN: sed 's/float @__nv_rsqrtf(float/float @__nv_rsqrt(float/' %s > %t.ll
; RUN: not skerry compile %t.ll --target sm_80 2>&1 | FileCheck %s --check-prefix=TYPE

; CHECK-DAG: rsqrt.approx.f32
; CHECK-DAG: 800
; FTZ: rsqrt.approx.ftz.f32

; The library has a private variable of the same name.
@.str = private constant [12 x i8] c"__CUDA_ARCH\00"

define ptx_kernel void @k(ptr %out, float %x) {
  %y = call float @__nv_rsqrtf(float %x)
  store volatile float %y, ptr %out
  %chip = call i32 @__nvvm_reflect(ptr @.str)
  store volatile i32 %chip, ptr %out
  ret void
}

; MISSING: libdevice.ll:[[@LINE+3]]:1: error: cannot find CUDA's libdevice
; MISSING-NEXT: .missing
; TYPE: .ll:[[@LINE+1]]:1: error: {{.*}} defines __nv_rsqrt as !llvm.func<f64 (f64)>
declare float @__nv_rsqrtf(float)
declare i32 @__nvvm_reflect(ptr)

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
