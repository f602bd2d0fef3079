; Math that no exact instruction does comes from libdevice, unless the flags accept an approximation.
; REQUIRES: libdevice
; RUN: skerry compile %s --target sm_80 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %if ptxas %{ ptxas -O0 -arch=sm_80 %t.ptx -o %t.o %}

; CHECK-LABEL: approximate(
; CHECK: sin.approx.f32
; CHECK: mul.rn.f32 {{.*}}, 0f3FB8AA3B;
; CHECK: ex2.approx.f32
; CHECK: lg2.approx.f32
; CHECK-NEXT: {{(.loc.*[[:space:]]+)?}}mul.rn.f32 {{.*}}, 0f3F317218;
define float @approximate(float %x) {
  %a = call afn float @llvm.sin(float %x)
  %b = call afn float @llvm.exp(float %a)
  %c = call afn float @llvm.log(float %b)
  ret float %c
}

; CHECK-LABEL: exact(
; CHECK-NOT: cos.approx
define <2 x half> @exact(<2 x half> %x, double %y, ptr %out) {
  %a = call <2 x half> @llvm.cos(<2 x half> %x)
  %b = frem <2 x half> %a, %x
  %c = call <2 x half> @llvm.powi(<2 x half> %b, i32 3)
  %parts = call { double, i32 } @llvm.frexp.f64.i32(double %y)
  %fraction = extractvalue { double, i32 } %parts, 0
  %exponent = extractvalue { double, i32 } %parts, 1
  %whole = call double @llvm.ldexp(double %fraction, i32 %exponent)
  %both = call { double, double } @llvm.sincos(double %whole)
  %sine = extractvalue { double, double } %both, 0
  %power = call double @llvm.pow(double %sine, double %y)
  store double %power, ptr %out
  ret <2 x half> %c
}
