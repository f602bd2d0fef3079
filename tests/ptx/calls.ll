; The calling convention: parameters of every shape, byval, indirect and variadic calls, recursion, printf and assert.
; RUN: skerry compile %s --target sm_90 -O0 -o %t.ptx && FileCheck %s < %t.ptx
; RUN: %if ptxas %{ ptxas -c -arch=sm_90 %t.ptx -o %t.o %}
; RUN: %if ptxas %{ skerry compile %s --target sm_90 -o %t.ptx && ptxas -c -arch=sm_90 %t.ptx -o %t.o %}

%Mixed = type { i8, i32, double }
%Packed = type <{ i8, i64, i1, half }>

@format = private constant [4 x i8] c"%d\0A\00"

; CHECK: .extern .func (.param .b32 $result) vprintf(
; CHECK-NEXT: .param .b64 vprintf_param_0,
; CHECK-NEXT: .param .b64 vprintf_param_1
declare i32 @printf(ptr, ...)
declare void @__assertfail(ptr, ptr, i32, ptr, i64) noreturn

; CHECK: .extern .func (.param .align 1 .b8 $result[12]) shapes(
; CHECK-NEXT: .param .b32 shapes_param_0,
; CHECK-NEXT: .param .b32 shapes_param_1,
; CHECK-NEXT: .param .align 2 .b8 shapes_param_2[2],
; CHECK-NEXT: .param .align 16 .b8 shapes_param_3[16],
; CHECK-NEXT: .param .align 16 .b8 shapes_param_4[16],
; CHECK-NEXT: .param .align 8 .b8 shapes_param_5[16]
declare %Packed @shapes(i1, i8 signext, half, i128, <3 x float>, ptr byval(%Mixed) align 8)

; A parameter that is only read needs no copy, even with a variable index.
; CHECK-LABEL: .entry reads(
; CHECK-NEXT: .param .align 4 .b8 reads_param_0[64],
; CHECK-NEXT: .param .u8 reads_param_1,
; CHECK-NEXT: .param .u64 .ptr .global .align 16 reads_param_2
; CHECK-NOT: .local
; CHECK: ld.param.b32 %r{{[0-9]+}}, [reads_param_0+12];
; CHECK: ld.param.b32 %r{{[0-9]+}}, [%rd{{[0-9]+}}];
define ptx_kernel void @reads(ptr byval([16 x i32]) %table, i8 %index, ptr addrspace(1) align 16 %out) {
  %third = getelementptr i32, ptr %table, i32 3
  %a = load i32, ptr %third
  %any = getelementptr i32, ptr %table, i8 %index
  %b = load i32, ptr %any
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: .entry writes(
; CHECK: .local .align 8 .b8 $local0[16];
; CHECK: cvt.s32.s8
; CHECK: call.uni ($returned), shapes, ($argument0, $argument1, $argument2, $argument3, $argument4, $argument5);
define ptx_kernel void @writes(ptr byval(%Mixed) align 8 %mixed, i8 %x, ptr %out) {
  store i8 %x, ptr %mixed
  %packed = call %Packed @shapes(i1 true, i8 signext %x, half 1.0, i128 -5, <3 x float> zeroinitializer, ptr byval(%Mixed) align 8 %mixed)
  store %Packed %packed, ptr %out, align 1
  ret void
}

; CHECK-LABEL: .entry constant(
; CHECK-NOT: .local
; CHECK: cvta.param.u64
; CHECK: $prototype: .callprototype (.param .b32 _) _ (.param .b64 _);
; CHECK: call ($returned), %rd{{[0-9]+}}, ($argument0), $prototype;
define ptx_kernel void @constant(ptr byval(%Mixed) align 64 "nvvm.grid_constant" %mixed, ptr %function) {
  %ignored = call i32 %function(ptr %mixed)
  call void %function()
  ret void
}

; CHECK-LABEL: .func (.param .b64 $result) second(
; CHECK: ld.param.b64 %rd{{[0-9]+}}, [second_param_1];
define double @second(i32 %count, ...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, double
  call void @llvm.va_end(ptr %list)
  ret double %second
}

; CHECK-LABEL: .entry variadic(
; CHECK-DAG: st.local.b32 [$local[[#]]], 1;
; CHECK-DAG: st.local.b64 [$local[[#]]+8], 4611686018427387904;
; CHECK: call.uni ($returned), vprintf, ($argument0, $argument1);
; CHECK: call.uni __assertfail,
define ptx_kernel void @variadic() {
  %x = call double (i32, ...) @second(i32 2, i32 1, double 2.0)
  %n = call i32 @factorial(i32 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %n, double %x)
  call void @__assertfail(ptr @format, ptr @format, i32 1, ptr @format, i64 1)
  unreachable
}

; CHECK-LABEL: .func (.param .b32 $result) factorial(
; CHECK: stacksave.u64
; CHECK: alloca.u64 %rd{{[0-9]+}}, %rd{{[0-9]+}}, 16;
; CHECK: call.uni ($returned), factorial, ($argument0);
; CHECK: stackrestore.u64
define internal i32 @factorial(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %one, label %more
one:
  ret i32 1
more:
  %stack = call ptr @llvm.stacksave()
  %space = alloca i32, i32 %n, align 16
  store volatile i32 %n, ptr %space
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  call void @llvm.stackrestore(ptr %stack)
  %product = mul i32 %rest, %n
  ret i32 %product
}
