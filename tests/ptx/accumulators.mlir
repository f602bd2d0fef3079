// The accumulators of a wgmma stay in one set of registers, around the loop and after it. If they were copied while it
// runs, ptxas would run each wgmma to its end before the next, and say so.
// RUN: skerry compile %s --target sm_90 --no-line-info -o %t.ptx && FileCheck %s < %t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90a %t.ptx -o %t.o 2>&1 | count 0 %}

// CHECK: $L{{[0-9]+}}:
// CHECK-NOT: mov.b32
// CHECK: wgmma.mma_async.{{.*}} {[[REGISTERS:[^}]*]]},
// CHECK-NOT: mov.b32
// CHECK: // [[REGISTERS]]
!four = !llvm.struct<(f32, f32, f32, f32)>
llvm.func @accumulate(%out: !llvm.ptr<1>, %a: i64, %b: i64, %count: i32) attributes {nvvm.kernel} {
  %zero = llvm.mlir.zero : !four
  %first = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^test(%zero, %first : !four, i32)
^test(%sums: !four, %i: i32):
  %0 = llvm.extractvalue %sums[0] : !four
  %1 = llvm.extractvalue %sums[1] : !four
  %2 = llvm.extractvalue %sums[2] : !four
  %3 = llvm.extractvalue %sums[3] : !four
  %more = llvm.icmp "slt" %i, %count : i32
  llvm.cond_br %more, ^body, ^end
^body:
  nvvm.wgmma.fence.aligned
  %next = llvm.inline_asm has_side_effects
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {$0, $1, $2, $3}, $8, $9, 1, 1, 1, 0, 0;",
      "=f,=f,=f,=f,0,1,2,3,l,l" %0, %1, %2, %3, %a, %b : (f32, f32, f32, f32, i64, i64) -> !four
  nvvm.wgmma.commit.group.sync.aligned
  %j = llvm.add %i, %one : i32
  llvm.br ^test(%next, %j : !four, i32)
^end:
  %done = llvm.inline_asm has_side_effects "// $0, $1, $2, $3\0Awgmma.wait_group.sync.aligned 0;",
      "=f,=f,=f,=f,0,1,2,3" %0, %1, %2, %3 : (f32, f32, f32, f32) -> !four
  llvm.store %done, %out : !four, !llvm.ptr<1>
  llvm.return
}
