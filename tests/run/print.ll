; RUN: not skerry run %s --grid 3 2>%t.errors | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix ASSERT < %t.errors
; RUN: skerry compile %s --target sm_80 | skerry run - --grid 2 | FileCheck %s --match-full-lines
; CHECK: group  0: 1.50 -7 0xff 100% %n
; CHECK-NEXT: group  1: 1.50 -7 0xff 100% %n

@format = constant [33 x i8] c"%s %2d: %.2f %lld %#x 100%% %n\0A\00\00"
@word = constant [6 x i8] c"group\00"
@claim = constant [6 x i8] c"g < 2\00"
@file = constant [5 x i8] c"k.cu\00"
%arguments = type { ptr, i32, double, i64, i32 }

declare i32 @vprintf(ptr, ptr)
declare void @__assertfail(ptr, ptr, i32, ptr, i64)

define ptx_kernel void @talk() {
  %buffer = alloca %arguments
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %filled = insertvalue %arguments { ptr @word, i32 0, double 1.5, i64 -7, i32 255 }, i32 %group, 1
  store %arguments %filled, ptr %buffer
  %count = call i32 @vprintf(ptr @format, ptr %buffer)
  %holds = icmp ult i32 %group, 2
  br i1 %holds, label %done, label %failed
failed:
  ; ASSERT: .ll:[[@LINE+1]]:{{.*}} error: the assertion `g < 2` fails at k.cu:12, in thread (0,0,0) of work-group (2,0,0)
  call void @__assertfail(ptr @claim, ptr @file, i32 12, ptr @word, i64 1)
  unreachable
done:
  ret void
}
