; PTX that ptxas accepts and the CPU executor runs as meant may still do something else on a chip.
; RUN: skerry compile %s --target sm_90 -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: %if ptxas %{ ptxas -c -arch sm_90 %t.ptx -o %t.o %}

; The arguments of a call are aligned to 128 at most, and to what `alignstack` says.
; CHECK:      .extern .func outside(
; CHECK-NEXT: .param .align 128 .b8 outside_param_0[256],
; CHECK-NEXT: .param .align 16 .b8 outside_param_1[8]
declare void @outside(<32 x double>, { float, float } alignstack(16))

; CHECK: .visible .global .attribute(.managed) .align 4 .b8 managed[4];
; CHECK: .visible .global .align 4 .b8 unmanaged[4];
@managed = addrspace(1) global i32 0
@unmanaged = addrspace(1) global i32 0
!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @managed, !"managed", i32 1}

; As MLIR lowers gpu.dynamic_shared_memory. A definition would get a byte among the static variables.
; CHECK: .extern .shared .align 16 .b8 dynamic[];
; CHECK: .extern .shared .align 4 .b8 other[];
@dynamic = internal addrspace(3) global [0 x i8] undef, align 16
@other = internal addrspace(3) global [0 x i32] undef

; CHECK-LABEL: .entry one_memory(
; CHECK:       st.shared.b32 [other], 2;
; CHECK:       ld.shared.b32 {{%r[0-9]+}}, [dynamic];
define ptx_kernel void @one_memory(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(3) @dynamic
  store i32 2, ptr addrspace(3) @other
  %second = load i32, ptr addrspace(3) @dynamic
  store i32 %second, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: .entry aligned(
; CHECK:       .param .align 16 .b8 aligned_param_1[8]
; CHECK:       .param .align 128 .b8 $argument0[256];
; CHECK-NEXT:  .param .align 16 .b8 $argument1[8];
define ptx_kernel void @aligned(i8 %first, { float, float } alignstack(16) %pair) {
  call void @outside(<32 x double> zeroinitializer, { float, float } alignstack(16) %pair)
  ret void
}

; With `sub.s16`, ptxas gives 32768 for -32768.
; CHECK-LABEL: negated_short(
; CHECK:       sub.u16
define i32 @negated_short(i16 %x) {
  %negated = sub i16 0, %x
  %wide = sext i16 %negated to i32
  ret i32 %wide
}

; With `abs`, ptxas gives 0 for the least integer too.
; CHECK-LABEL: is_least(
; CHECK-NOT:   abs
; CHECK:       max.s64
define i1 @is_least(i64 %x) {
  %magnitude = call i64 @llvm.abs(i64 %x, i1 false)
  %is = icmp slt i64 %magnitude, 0
  ret i1 %is
}

; CHECK-LABEL: never_least(
; CHECK:       abs.s32
define i32 @never_least(i32 %x) {
  %magnitude = call i32 @llvm.abs(i32 %x, i1 true)
  ret i32 %magnitude
}

; With `mov.b32 {low, high}`, ptxas gives what was loaded.
; CHECK-LABEL: upper_half(
; CHECK-NOT:   mov.b32 {
; CHECK:       shr.u32 {{.*}}, 16;
define half @upper_half(ptr %in) {
  %short = load i16, ptr %in
  %word = sext i16 %short to i32
  %pair = bitcast i32 %word to <2 x half>
  %upper = extractelement <2 x half> %pair, i32 1
  ret half %upper
}

; `neg` and `abs` do not keep a NaN's sign and payload.
; CHECK-LABEL: bits_are_seen(
; CHECK-DAG:   xor.b32 {{.*}}, -2147483648;
; CHECK-DAG:   and.b64 {{.*}}, 9223372036854775807;
; CHECK-DAG:   xor.b32 {{.*}}, -2147450880;
; CHECK-DAG:   and.b16 {{.*}}, 32767;
define void @bits_are_seen(ptr %out, i1 %which, float %x, double %y, <2 x half> %pair, bfloat %z) {
  %negated = fneg float %x
  %chosen = select i1 %which, float %negated, float 1.0
  store volatile float %chosen, ptr %out
  %magnitude = call double @llvm.fabs(double %y)
  store volatile double %magnitude, ptr %out
  %both = fneg <2 x half> %pair
  store volatile <2 x half> %both, ptr %out
  %small = call bfloat @llvm.fabs(bfloat %z)
  store volatile bfloat %small, ptr %out
  ret void
}

; CHECK-LABEL: sign_is_seen(
; CHECK:       xor.b32
define float @sign_is_seen(float %x, float %y) {
  %negated = fneg float %y
  %signed = call float @llvm.copysign(float %x, float %negated)
  ret float %signed
}

; CHECK-LABEL: only_numbers(
; CHECK-DAG:   neg.f32
; CHECK-DAG:   abs.f32
define float @only_numbers(i1 %which, float %x, float %y) {
  %negated = fneg float %x
  %chosen = select i1 %which, float %negated, float 1.0
  %magnitude = call float @llvm.fabs(float %y)
  %product = fmul float %chosen, %magnitude
  ret float %product
}
