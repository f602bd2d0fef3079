; LLVM cannot select a conversion from bfloat to i1, so it goes through a word.
; RUN: skerry compile %s --target gfx942 --emit asm | FileCheck %s
; RUN: skerry compile %s --target gfx1100 -O3 --emit asm | FileCheck %s

; CHECK-LABEL: single:
; CHECK: v_cvt_u32_f32
define i1 @single(bfloat %x) {
  %bit = fptoui bfloat %x to i1
  ret i1 %bit
}

; CHECK-LABEL: pair:
; CHECK: v_cvt_i32_f32
; CHECK: v_cvt_i32_f32
define <2 x i1> @pair(<2 x bfloat> %x) {
  %bits = fptosi <2 x bfloat> %x to <2 x i1>
  ret <2 x i1> %bits
}
