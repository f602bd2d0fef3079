// RUN: skerry opt %s --convert-nvvm-to-llvm --split-input-file --verify-diagnostics | FileCheck %s

// The predicate is numbered after the result and the inputs.
// CHECK-LABEL: @guarded
// CHECK: "@$2 mov.u32 $0, %laneid; // $1", "=r,f,b" %arg0, %arg1
llvm.func @guarded(%x: f32, %p: i1) -> i32 {
  %0 = nvvm.inline_ptx "mov.u32 {$w0}, %laneid; // {$r0}" ro(%x : f32), predicate = %p -> i32
  llvm.return %0 : i32
}

// Only the uses that an update dominates see it, and a second update starts from the first.
// CHECK-LABEL: @updated
// CHECK: %[[FIRST:.*]] = llvm.inline_asm {{.*}} "add.s64 $0, $0, $1;", "=l,l,0" %arg1, %arg0
// CHECK: %[[SECOND:.*]] = llvm.inline_asm {{.*}} "neg.s64 $0, $0;", "=l,0" %[[FIRST]]
// CHECK: llvm.return %[[SECOND]]
// CHECK: llvm.return %[[FIRST]]
// CHECK: llvm.return %arg0
llvm.func @updated(%sum: i64, %step: i64, %p: i1) -> i64 {
  llvm.cond_br %p, ^add, ^skip
^add:
  nvvm.inline_ptx "add.s64 {$rw0}, {$rw0}, {$r0};" ro(%step : i64) rw(%sum : i64)
  llvm.cond_br %p, ^negate, ^added
^negate:
  nvvm.inline_ptx "neg.s64 {$rw0}, {$rw0};" rw(%sum : i64)
  llvm.return %sum : i64
^added:
  llvm.return %sum : i64
^skip:
  llvm.return %sum : i64
}

// -----

llvm.func @missing(%x: i32) {
  // expected-error @+1 {{has no value for {$r1}}}
  nvvm.inline_ptx "nanosleep.u32 {$r1};" ro(%x : i32)
  llvm.return
}

// -----

llvm.func @odd(%x: i24) {
  // expected-error @+1 {{no PTX register holds}}
  nvvm.inline_ptx "nanosleep.u32 {$r0};" ro(%x : i24)
  llvm.return
}
